"""Nobody places through a disqualification or a bye that they did not earn."""

from collections import Counter
from functools import cache
from itertools import combinations

import pytest

from tests.contest.driving import drawn, finish, lowest_number_wins, plan_for, play_round, random_result
from turnhall.client.tournament import LocalTournament
from turnhall.contest.contest import Contest
from turnhall.contest.model import Withdrawn
from turnhall.contest.standings import standings
from turnhall.engine.rng import Rng
from turnhall.games.memory import Memory


def order_without(contest, left_out):
    """For each two entrants, which is ahead."""
    ranks = {row.entrant: row.rank for row in standings(contest) if row.entrant not in left_out}
    return {(a, b): (ranks[a] > ranks[b]) - (ranks[a] < ranks[b]) for a, b in combinations(sorted(ranks), 2)}


def test_disqualifying_the_champion_of_eight_moves_everybody_up_one():
    contest = finish(Contest(plan_for("knockout"), 8), lowest_number_wins)
    before = [row.entrant for row in standings(contest)]
    contest.apply(Withdrawn(0, disqualified=True))
    assert [row.entrant for row in standings(contest)] == [*before[1:], 0]
    assert [row.rank for row in standings(contest)] == [1, 2, 2, 4, 4, 4, 4, 8]
    assert standings(contest)[-1].points == 0


@pytest.mark.parametrize("seats", [2, 3, 5])
def test_no_disqualification_after_a_knockout_changes_the_order_of_the_others(seats):
    for seed in range(40):
        rng = Rng(f"knockout {seed}")
        entrants, absent = 3 + rng.below(12), {rng.below(20)}
        contest = Contest(plan_for("knockout", seats, best_of=1 + rng.below(3), seed=str(seed)), entrants)
        finish(contest, lambda fixture, rng=rng, absent=absent: random_result(fixture, rng, absent))
        struck = set()
        for entrant in dict.fromkeys([standings(contest)[0].entrant, rng.below(entrants)]):
            struck.add(entrant)
            before = order_without(contest, struck)
            contest.apply(Withdrawn(entrant, disqualified=True))
            assert order_without(contest, struck) == before, seed


def test_a_disqualification_gives_nothing_to_those_who_are_out_already():
    contest = drawn("knockout", 8)
    play_round(contest, lowest_number_wins)
    beaten = next(max(pairing.entrants) for pairing in contest.pairings if 0 in pairing.entrants)
    contest.apply(contest.draw())
    contest.apply(Withdrawn(0, disqualified=True))
    assert next((row.reached, row.wins) for row in standings(finish(contest)) if row.entrant == beaten) == (
        1,
        0,
    )


@pytest.mark.parametrize("format", ["round-robin", "swiss", "knockout"])
@pytest.mark.parametrize(("entrants", "seats"), [(3, 2), (5, 2), (6, 2), (4, 3), (7, 3)])
def test_an_entrant_who_never_came_is_last_with_no_points(format, entrants, seats):
    for seed in range(12):
        rng = Rng(f"absent {seed}")
        contest = Contest(plan_for(format, seats, min_seats=seats, seed=str(seed)), entrants)
        finish(contest, lambda fixture, rng=rng: random_result(fixture, rng, {0}))
        last = standings(contest)[-1]
        assert (last.entrant, last.rank, last.points) == (0, entrants, 0), seed


def test_a_bye_and_a_withdrawal_earn_nothing():
    contest = drawn("swiss", 3)
    (idle,) = contest.pairings[-1].entrants
    contest.apply(Withdrawn(idle))
    last = standings(finish(contest))[-1]
    assert (last.entrant, last.rank, last.points) == (idle, 3, 0)


def test_a_bot_that_cannot_start_does_not_place_through_a_bye():
    bots, byes = ["exec:false", "house:random", "house:random"], 0
    for seed in "123456":
        event = LocalTournament(Memory, bots, "knockout", seed, options={"side": 4})
        event.play()
        last = event.standings()[-1]
        assert (last["name"], last["rank"], last["points"]) == ("exec:false", 3, 0)
        byes += last["byes"]
    assert byes


def fewest_repeats(entrants, met):
    @cache
    def among(waiting):
        if not waiting:
            return 0
        first, *rest = waiting
        return min(met[first, other] + among(tuple(one for one in rest if one != other)) for other in rest)

    return among(tuple(sorted(entrants)))


def check_the_bye(contest, tables):
    """No entrant with fewer points could have had it without a second bye or a further repeat."""
    earlier = [tuple(sorted(pairing.entrants)) for pairing in contest.pairings]
    met, points = Counter(earlier), {row.entrant: row.points for row in standings(contest)}
    field = {entrant for table in tables for entrant in table}
    repeats = sum(met[tuple(sorted(table))] for table in tables if len(table) == 2)
    for (idle,) in (table for table in tables if len(table) == 1):
        assert met[idle,] == min(met[entrant,] for entrant in field)
        for lower in field:
            if points[lower] < points[idle] and met[lower,] == met[idle,]:
                assert fewest_repeats(field - {lower}, met) > repeats


@pytest.mark.parametrize("entrants", [3, 5, 6, 7, 9, 10])
@pytest.mark.parametrize("long", [False, True])
def test_a_swiss_bye_goes_to_the_lowest_whenever_the_rest_can_be_paired(entrants, long):
    for seed in range(25):
        rng, rounds = Rng(f"swiss {seed}"), entrants if long else (entrants + 1) // 2
        contest = Contest(plan_for("swiss", rounds=rounds, seed=str(seed)), entrants)
        while not contest.finished:
            if contest.rounds_drawn == 2 and entrants % 2 == 0:
                contest.apply(Withdrawn(0))
            draw = contest.draw()
            check_the_bye(contest, draw.rounds[0])
            contest.apply(draw)
            play_round(contest, lambda fixture, rng=rng: random_result(fixture, rng))


def test_the_bye_of_a_local_swiss_goes_to_the_entrant_with_no_points():
    event = LocalTournament(Memory, ["house:random"] * 5, "swiss", "2", options={"side": 6})
    event.play()
    rows = event.matches()
    (idle,) = (row["name"] for row in rows if (row["round"], row["ending"]) == (2, "bye"))
    assert [row["pairing_points"] for row in rows if (row["round"], row["name"]) == (1, idle)] == [0]
