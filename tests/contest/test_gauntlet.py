"""Every entrant plays the same deals against the same baselines."""

from collections import Counter, defaultdict

import pytest

from tests.contest.driving import finish, lowest_number_wins, play_round
from tests.contest.luck import by_strength, contest_of, played_out
from turnhall.contest.batches import batches
from turnhall.contest.contest import walkover
from turnhall.contest.gauntlet import default_deals
from turnhall.contest.model import Drawn, Played, Voided, Withdrawn
from turnhall.contest.pairing_rows import Pairings
from turnhall.contest.reports import match_rows
from turnhall.contest.standings import champions, standings
from turnhall.engine.errors import Refused
from turnhall.engine.rng import Rng


def gauntlet(entrants, baselines=2, **shape):
    contest = contest_of("gauntlet", entrants + baselines, baselines=baselines, **shape)
    contest.apply(contest.draw())
    return contest


@pytest.mark.parametrize("seats", [2, 3, 5])
@pytest.mark.parametrize("budget", [None, 400])
def test_all_have_the_same_deals_and_seats_and_nobody_has_one_twice(seats, budget):
    contest, met = gauntlet(3, seats=seats, best_of=seats * 2, budget=budget), defaultdict(list)
    play = by_strength([3, 0, 0, 0, 1], 1)

    def result(fixture):
        entrant, baseline = contest.pairings[fixture.pairing].entrants
        assert Counter(fixture.seating) == {entrant: 1, baseline: seats - 1}
        met[entrant].append((contest.deal(fixture), baseline, fixture.seating.index(entrant)))
        return play(fixture)

    finish(contest, result)
    assert met[0] == met[1] == met[2]
    assert len({deal for deal, _, _ in met[0]}) == len(met[0])
    assert len(set(Counter(leg[1:] for leg in met[0]).values())) == 1
    assert len(met[0]) > 4 * seats if budget else len(met[0]) == 4 * seats
    assert sorted(row.entrant for row in standings(contest)) == [0, 1, 2]


def test_a_share_does_not_depend_on_the_classmates():
    def share(entrants, own):
        contest = gauntlet(entrants, best_of=20)

        def result(fixture):
            is_own = own in fixture.seating
            ranks = Rng(contest.deal(fixture) if is_own else str(fixture)).shuffled([1, 2])
            return Played(fixture.pairing, fixture.leg, fixture.seating, tuple(ranks))

        return next(row.share for row in standings(finish(contest, result)) if row.entrant == own)

    assert 0 < share(1, 0) == share(7, 4) < 1


def test_every_deal_is_played_even_when_the_series_is_decided():
    contest = gauntlet(1, best_of=9)
    assert [fixture.leg for fixture in contest.fixtures(0)] == [*range(9)]
    (row,) = standings(finish(contest, lowest_number_wins))
    assert (row.legs, row.share, champions(contest, [row])) == (18, 1, [0])


def test_at_a_larger_table_the_share_is_that_of_the_baselines_seats_beaten():
    contest = gauntlet(1, 1, seats=4)
    contest.apply(Played(0, 0, (0, 1, 1, 1), (2, 4, 1, 2)))
    assert standings(contest)[0].share == 0.5
    assert next(iter(Pairings(contest))).legs[0].ranks == [2, 1]
    rows = match_rows(contest, [{"name": "bot"}, {"name": "house"}], str)
    assert [(row["name"], row["leg_points"]) for row in rows] == [
        ("bot", 0.5),
        ("house", 0),
        ("house", 1),
        ("house", 0.5),
    ]


def test_a_voided_leg_gets_a_new_deal_each_time():
    contest, deals = gauntlet(1, 1), []
    for _ in range(3):
        deals.append(contest.deal(contest.fixture(0)))
        play_round(contest, lowest_number_wins)
        contest.apply(Voided(0, 0))
    assert len(set(deals)) == 3


def test_the_absent_and_the_disqualified_get_nothing_and_move_nobody_else():
    contest = gauntlet(3, best_of=4)
    finish(contest, lambda due: walkover(due, [0]) if 0 in due.seating else lowest_number_wins(due))
    contest.apply(Withdrawn(1, disqualified=True))
    assert [(row.entrant, row.share, row.tier) for row in standings(contest)] == [
        (2, 1, 1),
        (0, 0, 2),
        (1, 0, 3),
    ]
    with pytest.raises(Refused, match="a baseline cannot be taken out"):
        contest.apply(Withdrawn(3))


def test_a_batch_has_one_entrant_and_one_baseline():
    contest = gauntlet(3, best_of=2, budget=500)
    play_round(contest, lowest_number_wins)
    contest.apply(contest.draw())
    cut = batches(contest)
    assert sorted(pairing for batch in cut for pairing in batch) == contest.open_pairings()
    assert [len({tuple(contest.pairings[one].entrants) for one in batch}) for batch in cut] == [1] * 6


@pytest.mark.parametrize("tables", [[[0, 1]], [[2, 0]], [[0, 2], [0, 2]], [[0, 2], [1, 3]], [[0, 2, 2]], []])
def test_a_draw_must_set_entrants_against_one_baseline(tables):
    with pytest.raises(Refused, match="does not fit"):
        contest_of("gauntlet", 4, baselines=2).apply(Drawn([tables]))


@pytest.mark.parametrize(
    ("format", "baselines", "why"),
    [
        ("gauntlet", 0, "one baseline"),
        ("gauntlet", 2, "one entrant besides"),
        ("swiss", 1, "only a gauntlet"),
    ],
)
def test_baselines_must_suit_the_format(format, baselines, why):
    with pytest.raises(Refused, match=why):
        played_out(format, [0, 0], baselines=baselines)


def test_the_default_deals_give_each_seat_equally_often():
    assert [default_deals(seats) for seats in (2, 5, 7, 16)] == [60, 60, 63, 64]
