"""Contests that play on where the order is in doubt, and the sequential test between two bots."""

from collections import Counter
from random import Random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.contest.driving import drawn, finish, play, play_round, random_result
from tests.contest.luck import by_strength, contest_of, played_out
from tests.contest.test_properties import mishap, shapes
from turnhall.contest import until_sure
from turnhall.contest.batches import batches
from turnhall.contest.budget import least_budget
from turnhall.contest.contest import Contest
from turnhall.contest.model import Drawn, Step, Withdrawn
from turnhall.contest.scorebook import Scorebook
from turnhall.contest.sequential import BUDGET, SequentialTest
from turnhall.contest.standings import ranked, standings
from turnhall.engine.errors import Refused
from turnhall.engine.rng import Rng


@pytest.mark.parametrize("format", ["round-robin", "swiss", "gauntlet"])
@settings(max_examples=25)
@given(shapes(), st.integers(0, 80))
def test_every_contest_ends_within_its_budget_and_comes_back_without_statistics(format, shape, spare):
    baselines = 2 * (format == "gauntlet")
    entrants, rng, steps = shape.pop("entrants") + baselines, Rng(shape["seed"]), []
    shape |= {"baselines": baselines, "rounds": shape["rounds"] if format == "swiss" else None}
    budget = least_budget(contest_of(format, entrants, **shape).plan, entrants) + spare
    book = Scorebook(contest := contest_of(format, entrants, budget=budget, **shape))
    while not contest.finished:
        if contest.needs_draw:
            step = contest.draw()
        elif rng.below(20):
            fixture = rng.choice(contest.fixtures(rng.choice(contest.open_pairings())))
            step = random_result(fixture, rng, {*contest.withdrawn, rng.below(4 * entrants)})
        else:
            step = mishap(contest, rng)
        if step and not (isinstance(step, Withdrawn) and step.entrant in contest.baselines):
            book.apply([step])
            steps.append(step)
    assert contest.stop
    assert contest.matches_used == sum(len(pairing.legs) for pairing in contest.pairings) <= budget
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(until_sure, "draw")
        again = Contest(
            contest.plan, entrants, msgspec.json.decode(msgspec.json.encode(steps), type=list[Step])
        )
    assert (again.stop, again.pairings, standings(again)) == (contest.stop, contest.pairings, ranked(book))


@pytest.mark.parametrize("shape", [{"format": "round-robin"}, {"format": "swiss", "seats": 3}])
def test_bots_without_luck_are_settled_in_their_order(shape):
    contest = played_out(strengths=[5, 4, 3, 2, 1], luck=0, budget=True, **shape)
    assert (contest.stop, contest.matches_used < contest.plan.budget) == ("settled", True)
    places = [(row.entrant + 1, row.rank_low, row.rank_high, row.tier) for row in standings(contest)]
    assert places == [(rank,) * 4 for rank in range(1, 6)]


def test_close_rivals_play_on_alone_and_are_not_punished_for_it():
    contest = played_out("round-robin", [20, 20, 10, 0, -10], budget=3000)
    rows = standings(contest)
    assert (contest.stop, contest.matches_used) == ("budget", 3000)
    assert [row.tier for row in rows] == [1, 1, 2, 3, 4]
    assert [row.entrant for row in rows[2:]] == [2, 3, 4]
    assert rows[1].legs > 10 * rows[2].legs
    assert rows[1].share < 0.6 < 0.8 < rows[1].strength
    first_seats = Counter(
        pairing.entrants[0] for pairing in contest.pairings if {*pairing.entrants} == {0, 1}
    )
    assert abs(first_seats[0] - first_seats[1]) < 10


def test_extra_rounds_come_in_batches_of_few_entrants():
    contest = contest_of("round-robin", 40, budget=True)
    contest.apply(contest.draw())
    play_round(contest, by_strength([0] * 40, 1))
    contest.apply(contest.draw())
    cut = batches(contest)
    assert sorted(pairing for batch in cut for pairing in batch) == contest.open_pairings()
    starts = sum(
        len({one for pairing in batch for one in contest.pairings[pairing].entrants}) for batch in cut
    )
    assert (starts, len(cut)) == (40, 4)


def test_it_ends_when_those_in_doubt_have_withdrawn():
    contest = contest_of("round-robin", 2, budget=100)
    contest.apply(contest.draw())
    play(contest, 0, 1, 2)
    contest.apply(Withdrawn(0))
    assert finish(contest).stop == "withdrawals"


@pytest.mark.parametrize(
    ("format", "budget", "why"), [("knockout", 99, "a knockout cannot"), ("round-robin", 5, "own 6 matches")]
)
def test_a_budget_must_suit_the_format(format, budget, why):
    with pytest.raises(Refused, match=why):
        contest_of(format, 4, budget=budget)


def test_the_formats_own_rounds_cannot_be_stopped():
    with pytest.raises(Refused, match="only extra rounds"):
        contest_of("swiss", 4, budget=99).apply(Drawn([], stop="settled"))


def test_fixtures_are_the_legs_that_no_result_could_spare():
    contest = drawn("round-robin", 2, best_of=7)
    assert [fixture.leg for fixture in contest.fixtures(0)] == [0, 1, 2, 3]
    for ranks, due in [((1, 2), [1, 2, 3]), ((2, 1), [2, 3, 4]), ((1, 1), [3, 4, 5]), ((1, 2), [4, 5])]:
        play(contest, 0, *ranks)
        assert [fixture.leg for fixture in contest.fixtures(0)] == due
    assert finish(contest).fixtures(0) == []


def verdicts(share, runs=200):
    rng, found = Random(1), Counter()
    for _ in range(runs):
        test = SequentialTest(BUDGET)
        while test.verdict == "undecided":
            test.add((rng.random() < share) + (rng.random() < share), 2)
        found[test.verdict] += 1 / runs
    return found


def test_the_sequential_test_errs_about_as_rarely_as_it_claims():
    assert verdicts(0.5)["even"] > 0.92
    assert verdicts(0.55)["first"] > 0.92
    assert verdicts(0.3)["second"] > 0.99
