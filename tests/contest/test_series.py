import copy

import pytest

from tests.contest.driving import drawn, finish, lowest_number_wins, plan_for, play
from turnhall.contest.contest import Contest, walkover
from turnhall.contest.model import Drawn, Played, Voided, Withdrawn
from turnhall.contest.plan_checks import check_plan
from turnhall.contest.standings import standings
from turnhall.engine.errors import Code, Refused

FIRST, SECOND, LEVEL = (1, 2), (2, 1), (1, 1)


def points(contest):
    """In the order of the first pairing's entrants."""
    by_entrant = {row.entrant: row.points for row in standings(contest)}
    return [by_entrant[entrant] for entrant in contest.pairings[0].entrants]


@pytest.mark.parametrize(
    ("best_of", "legs", "leg_wins", "expected"),
    [
        (1, [LEVEL], [0, 0], [0.5, 0.5]),
        (3, [FIRST, FIRST], [2, 0], [1, 0]),
        (3, [FIRST, LEVEL, SECOND], [1, 1], [0.5, 0.5]),
        (4, [FIRST, FIRST, SECOND, SECOND], [2, 2], [0.5, 0.5]),
        (4, [SECOND, LEVEL, SECOND], [0, 2], [0, 1]),
        (10, [FIRST] * 6, [6, 0], [1, 0]),
    ],
)
def test_a_series_between_two_stops_as_soon_as_it_is_decided(best_of, legs, leg_wins, expected):
    contest = drawn("round-robin", 2, best_of=best_of)
    for ranks in legs:
        assert not contest.finished
        assert contest.winners(0) == []
        play(contest, 0, *ranks)
    assert contest.finished
    assert (contest.leg_wins(0), points(contest)) == (leg_wins, expected)


def test_a_larger_table_plays_every_leg_and_rotates_its_seats():
    contest = finish(drawn("round-robin", 3, 3, best_of=6), lowest_number_wins)
    seats = [(seat, one) for leg in contest.pairings[0].legs.values() for seat, one in enumerate(leg.seating)]
    assert sorted(seats) == sorted(2 * [(seat, one) for seat in range(3) for one in range(3)])


def test_a_team_shares_its_win():
    contest = drawn("round-robin", 5, 5)
    play(contest, 0, 1, 1, 1, 4, 4)
    assert points(contest) == [0.75, 0.75, 0.75, 0.125, 0.125]
    assert contest.winners(0) == contest.pairings[0].entrants[:3]


def test_an_aborted_leg_is_a_draw():
    contest = drawn("round-robin", 2)
    play(contest, 0, *FIRST, ending="aborted")
    assert points(contest) == [0.5, 0.5]


def test_the_absent_get_nothing_whatever_their_rank():
    contest = drawn("round-robin", 4, 4)
    play(contest, 0, 1, 1, 3, 4, absent=contest.pairings[0].entrants[:2])
    assert points(contest) == [0, 0, 1, 0.6667]


def test_a_walkover_with_both_absent_is_a_loss_for_both():
    contest = finish(drawn("round-robin", 2), lambda fixture: walkover(fixture, {0, 1}))
    assert [(row.points, row.losses) for row in standings(contest)] == [(0, 1), (0, 1)]


def test_withdrawal_keeps_results_and_disqualification_hands_them_over():
    contest = finish(Contest(plan_for("round-robin"), 3), lowest_number_wins)
    contest.apply(Withdrawn(0))
    table = [(row.entrant, row.points, row.status) for row in standings(contest)]
    assert table == [(0, 2, "withdrawn"), (1, 1, ""), (2, 0, "")]
    contest.apply(Withdrawn(0, disqualified=True))
    table = [(row.entrant, row.points, row.status) for row in standings(contest)]
    assert table == [(1, 2, ""), (2, 1, ""), (0, 0, "disqualified")]


def test_a_void_reopens_a_finished_contest():
    contest = finish(drawn("round-robin", 2, best_of=3), lowest_number_wins)
    contest.apply(Voided(0, 0))
    assert (contest.finished, contest.pairings_won(0), contest.progress()) == (False, 0, (0, 1))
    assert contest.fixture(0).leg == 0


def test_a_voided_leg_is_not_replayed_if_the_series_can_do_without():
    contest = drawn("round-robin", 2, best_of=3)
    for ranks in (FIRST, SECOND, FIRST):
        play(contest, 0, *ranks)
    contest.apply(Voided(0, 1))
    assert contest.finished


def test_a_running_leg_still_counts_when_an_earlier_one_is_voided():
    contest = drawn("round-robin", 2, best_of=3)
    play(contest, 0, *FIRST)
    running = contest.fixture(0)
    contest.apply(Voided(0, 0))
    contest.apply(lowest_number_wins(running))
    play(contest, 0, *LEVEL)
    assert contest.fixture(0).leg == 2


def test_the_interval_of_a_share_is_wilsons():
    contest = drawn("round-robin", 2, best_of=15)
    for ranks in [SECOND] * 2 + [FIRST] * 8:
        play(contest, 0, *ranks)
    best = standings(contest)[0]
    assert (best.share_low, best.share, best.share_high) == (0.4902, 0.8, 0.9433)


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (Played(0, 0, [0, 1], [1, 2]), "has a result already"),
        (Played(0, 3, [0, 1], [1, 2]), "is not due"),
        (Played(-1, 1, [0, 1], [1, 2]), "no pairing -1"),
        (Played(0, 1, [0, 0], [1, 2]), "is between entrants"),
        (Played(0, 1, [0, 1], [1]), "each of its 2 seats"),
        (Voided(0, 1), "no result to void"),
        (Withdrawn(2), "no entrant 2"),
        (Withdrawn(1), "withdrawn already"),
        (Drawn([[[0, 1]]]), "still open"),
    ],
)
def test_a_step_that_does_not_fit_changes_nothing(step, reason):
    contest = drawn("round-robin", 2, best_of=3)
    play(contest, 0, *FIRST)
    contest.apply(Withdrawn(1))
    before = copy.deepcopy(vars(contest))
    with pytest.raises(Refused, match=reason) as refusal:
        contest.apply(step)
    assert refusal.value.code == Code.NOT_ALLOWED
    assert vars(contest) == before


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        (plan_for("league"), "one of round-robin, swiss, knockout"),
        (plan_for("swiss", 1, min_seats=1), "at least 2 seats"),
        (plan_for("swiss", best_of=0), "1 to 1000 legs"),
        (plan_for("swiss", rounds=0), "1 to 100 rounds"),
        (plan_for("knockout", rounds=3), "only a swiss"),
        (plan_for("swiss", 6, min_seats=5), "at least 5 entrants, not 4"),
    ],
)
def test_a_bad_plan_is_told_what_is_allowed(plan, reason):
    with pytest.raises(Refused, match=reason) as refusal:
        check_plan(plan, 4)
    assert refusal.value.code == Code.BAD_OPTIONS
