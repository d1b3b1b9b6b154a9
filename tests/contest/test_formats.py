from collections import Counter
from itertools import combinations

import pytest

from tests.contest.driving import drawn, finish, lowest_number_wins, plan_for, play, play_round
from turnhall.contest import swiss
from turnhall.contest.contest import Contest, walkover
from turnhall.contest.model import Voided, Withdrawn
from turnhall.contest.standings import standings
from turnhall.engine.errors import Refused
from turnhall.engine.rng import Rng


def tables(contest, round=None):
    return [pairing.entrants for pairing in contest.pairings if round in (None, pairing.round)]


def meetings(tables):
    return Counter(pair for table in tables for pair in combinations(sorted(table), 2))


def byes(contest):
    return [table[0] for table in tables(contest) if len(table) == 1]


def unevenness(counts, entrants):
    return max(counts[one] for one in range(entrants)) - min(counts[one] for one in range(entrants))


@pytest.mark.parametrize("entrants", [2, 3, 4, 5, 8, 9, 60])
def test_a_round_robin_pairs_everybody_once_and_shares_the_first_seat(entrants):
    contest = drawn("round-robin", entrants)
    assert meetings(tables(contest)) == Counter(combinations(range(entrants), 2))
    assert contest.rounds_drawn == entrants - 1 + entrants % 2
    assert not byes(contest)
    assert unevenness(Counter(table[0] for table in tables(contest)), entrants) == 1 - entrants % 2


@pytest.mark.parametrize("seats", [3, 4, 5, 8])
def test_at_larger_tables_all_meet_and_play_equally_often(seats):
    for entrants in [*range(seats, 20), 60]:
        seated = tables(drawn("round-robin", entrants, seats))
        assert {len(table) for table in seated} == {seats}
        assert set(meetings(seated)) == set(combinations(range(entrants), 2))
        played = Counter(entrant for table in seated for entrant in table)
        assert unevenness(played, entrants) <= (entrants % seats > 0)


def test_an_extra_table_is_no_advantage_in_a_round_robin():
    contest = drawn("round-robin", 7, 5)
    for pairing in contest.open_pairings():
        play(contest, pairing, 1, 1, 1, 1, 1)
    table = standings(contest)
    assert len({row.points for row in table}) == 2
    assert {(row.rank, row.average) for row in table} == {(1, 0.5)}


@pytest.mark.parametrize("format", ["round-robin", "swiss", "knockout"])
def test_a_small_field_plays_at_one_smaller_table(format):
    assert [sorted(table) for table in tables(drawn(format, 3, 5, min_seats=3))] == [[0, 1, 2]]


@pytest.mark.parametrize("format", ["round-robin", "swiss", "knockout"])
def test_the_draw_follows_from_the_seed(format):
    first, again, other = (tables(drawn(format, 12, seed=seed)) for seed in "aab")
    assert first == again != other


@pytest.mark.parametrize("entrants", range(2, 13))
def test_a_swiss_has_no_repeat_or_second_bye_until_all_have_met(entrants):
    for rounds in range(1, entrants + entrants % 2):
        for seed in "abc":
            contest = finish(Contest(plan_for("swiss", rounds=rounds, seed=seed), entrants))
            assert contest.rounds_drawn == rounds
            assert set(meetings(tables(contest)).values()) == {1}
            assert len(set(byes(contest))) == rounds * (entrants % 2)


def test_a_swiss_plays_more_rounds_than_there_are_opponents():
    contest = finish(Contest(plan_for("swiss", rounds=6), 4))
    assert meetings(tables(contest)) == Counter(2 * list(combinations(range(4), 2)))


def test_a_swiss_round_has_the_fewest_repeats_that_it_can():
    def fewest(waiting, met):
        if not waiting:
            return 0
        first, *rest = waiting
        return min(met[first, other] + fewest([one for one in rest if one != other], met) for other in rest)

    rng, field = Rng("histories"), list(range(8))
    for _ in range(60):
        earlier = [list(pair) for pair in combinations(field, 2) if rng.below(3)]
        points = {entrant: rng.below(3) for entrant in field}
        met, history = meetings(earlier), swiss.History(len(field))
        history.add(earlier)
        pairs = swiss.draw(plan_for("swiss"), field, points, history, rng)
        assert sum(met[pair] for pair in meetings(pairs)) == fewest(field, met)


def test_a_swiss_pairs_like_with_like_and_finds_one_winner():
    contest = Contest(plan_for("swiss"), 32)
    assert contest.progress() == (0, 80)
    finish(contest, lowest_number_wins)
    first_winners = {min(table) for table in tables(contest, 1)}
    assert all((one in first_winners) == (other in first_winners) for one, other in tables(contest, 2))
    assert [row.entrant for row in standings(contest) if row.points == 5] == [0]


@pytest.mark.parametrize(("entrants", "seats"), [(5, 2), (7, 3), (13, 5)])
def test_nobody_has_a_second_bye_before_all_have_had_one(entrants, seats):
    contest = finish(Contest(plan_for("swiss", seats, min_seats=seats, rounds=12), entrants))
    sat_out = Counter()
    for round in range(1, 13):
        sat_out.update(table[0] for table in tables(contest, round) if len(table) == 1)
        assert unevenness(sat_out, entrants) <= 1
    assert sat_out.total() == 12 * (entrants % seats)


def test_a_swiss_at_larger_tables_avoids_repeats():
    contest = finish(Contest(plan_for("swiss", 4, rounds=4), 40))
    assert set(meetings(tables(contest)).values()) == {1}


def test_a_swiss_leaves_out_the_withdrawn_and_ends_when_too_few_remain():
    contest = drawn("swiss", 4, rounds=3)
    play_round(contest, lowest_number_wins)
    stale = contest.draw()
    contest.apply(Withdrawn(0))
    with pytest.raises(Refused, match="does not fit"):
        contest.apply(stale)
    contest.apply(contest.draw())
    assert sorted(entrant for table in tables(contest, 2) for entrant in table) == [1, 2, 3]
    play_round(contest, lowest_number_wins)
    contest.apply(Withdrawn(1))
    assert contest.needs_draw
    contest.apply(Withdrawn(2))
    assert contest.finished


@pytest.mark.parametrize("seats", range(2, 9))
def test_a_knockout_has_byes_in_the_first_round_only_and_the_best_wins(seats):
    for min_seats in range(2, seats + 1):
        for entrants in [*range(min_seats, 34), 61]:
            contest = Contest(plan_for("knockout", seats, min_seats=min_seats), entrants)
            _, expected = contest.progress()
            finish(contest, lowest_number_wins)
            for pairing in contest.pairings:
                assert min_seats <= len(pairing.entrants) <= seats or (pairing.round, pairing.is_bye) == (
                    1,
                    True,
                )
            assert len(contest.pairings) - len(byes(contest)) == expected
            assert [row.entrant for row in standings(contest) if row.rank == 1] == [0]


def test_larger_knockout_tables_send_on_their_best():
    contest = finish(Contest(plan_for("knockout", 4), 8), lowest_number_wins)
    best = [entrant for table in tables(contest, 1) for entrant in sorted(table)[:2]]
    assert [sorted(table) for table in tables(contest, 2)] == [sorted(best)]
    assert [row.entrant for row in standings(contest)[:4]] == sorted(best)


def test_a_knockout_ranks_by_how_far_entrants_got():
    table = standings(finish(Contest(plan_for("knockout"), 8), lowest_number_wins))
    assert [row.reached for row in table] == [4, 3, 2, 2, 1, 1, 1, 1]
    assert [row.rank for row in table] == [1, 2, 3, 3, 5, 5, 5, 5]


def test_a_level_knockout_series_gets_three_extra_legs_and_then_goes_by_the_draw():
    contest = drawn("knockout", 2)
    for _ in range(4):
        play(contest, 0, 1, 1)
    assert contest.finished
    assert contest.winners(0) == contest.pairings[0].entrants[:1]


def test_voiding_a_leg_strikes_out_the_extra_legs_that_it_caused():
    contest = drawn("knockout", 2, best_of=2)
    for ranks in [(1, 2), (2, 1), (1, 1), (2, 1)]:
        play(contest, 0, *ranks)
    assert contest.winners(0) == contest.pairings[0].entrants[1:]
    contest.apply(Voided(0, 1))
    assert list(contest.pairings[0].legs) == [0]
    play(contest, 0, 1, 2)
    assert contest.winners(0) == contest.pairings[0].entrants[:1]


def test_a_knockout_result_cannot_be_voided_once_the_next_round_is_drawn():
    contest = drawn("knockout", 4)
    play_round(contest, lowest_number_wins)
    contest.apply(contest.draw())
    with pytest.raises(Refused, match="round 2 has been drawn"):
        contest.apply(Voided(0, 0))


def test_two_absentees_neither_hold_up_a_knockout_nor_gain_by_it():
    contest = drawn("knockout", 4)
    absent = contest.pairings[0].entrants
    finish(
        contest,
        lambda due: walkover(due, absent) if set(absent) & set(due.seating) else lowest_number_wins(due),
    )
    assert len(contest.pairings[0].legs) == 1
    assert contest.winners(0) == []
    assert {(row.reached, row.points) for row in standings(contest) if row.entrant in absent} == {(1, 0)}


def test_the_opponent_of_a_disqualified_winner_goes_on():
    contest = drawn("knockout", 4)
    play_round(contest, lowest_number_wins)
    beaten = next(max(table) for table in tables(contest) if 0 in table)
    contest.apply(Withdrawn(0, disqualified=True))
    assert beaten in contest.draw().rounds[0][0]
