"""Whole contests of every shape, with absences, withdrawals and voids at random moments."""

import csv
import io
from itertools import groupby

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.contest.driving import plan_for, random_result
from tests.contest.recount import COUNTED, RANKED_ON, recount
from turnhall.contest.contest import Contest
from turnhall.contest.model import Drawn, Played, Step, Voided, Withdrawn
from turnhall.contest.reports import match_rows, standing_rows, to_csv
from turnhall.contest.scorebook import Scorebook
from turnhall.contest.standings import ranked, standings
from turnhall.engine.rng import Rng

each_format = pytest.mark.parametrize("format", RANKED_ON)


@st.composite
def shapes(draw):
    seats = draw(st.sampled_from([2, 2, 2, 3, 4, 5, 6]))
    min_seats = draw(st.integers(1, seats))
    return {
        "seats": seats,
        "min_seats": min_seats,
        "entrants": draw(st.integers(max(2, min_seats), 14)),
        "best_of": draw(st.integers(1, 4)),
        "rounds": draw(st.none() | st.integers(1, 9)),
        "seed": str(draw(st.integers())),
    }


def mishap(contest, rng):
    entrant = rng.below(contest.entrants)
    if rng.below(3) == 0 and entrant not in contest.disqualified:
        return Withdrawn(entrant, entrant in contest.withdrawn or rng.below(2) == 0)
    voidable = [
        Voided(pairing.id, leg)
        for pairing in contest.pairings
        for leg in pairing.legs
        if contest.plan.format != "knockout" or pairing.round == contest.rounds_drawn
    ]
    return rng.choice(voidable) if voidable else None


def stormy(format, entrants, rounds, **shape):
    """A finished contest, and its steps."""
    contest = Contest(plan_for(format, rounds=rounds if format == "swiss" else None, **shape), entrants)
    rng = Rng(f"storm {shape}")
    never_come = {entrant for entrant in range(entrants) if rng.below(8) == 0}
    mishaps, steps = rng.below(10), []
    while mishaps or not contest.finished:
        assert len(steps) < 1000
        assert [contest.finished, contest.needs_draw, bool(contest.open_pairings())].count(True) == 1
        if mishaps and (contest.finished or rng.below(8) == 0):
            mishaps -= 1
            step = mishap(contest, rng)
        elif contest.needs_draw:
            step = contest.draw()
        else:
            fixture = contest.fixture(rng.choice(contest.open_pairings()))
            step = random_result(fixture, rng, {*never_come, *contest.withdrawn, rng.below(2 * entrants)})
        if step:
            contest.apply(step)
            steps.append(step)
    return contest, steps


def read(text):
    return list(csv.DictReader(io.StringIO(text.decode("utf-8-sig"), newline="")))


@each_format
@given(shapes())
def test_every_contest_finishes_and_comes_back_from_its_steps(format, shape):
    contest, steps = stormy(format, **shape)
    played = [pairing for pairing in contest.pairings if len(pairing.entrants) > 1]
    assert all(pairing.legs and contest.fixture(pairing.id) is None for pairing in played)
    assert contest.progress() == (len(played), len(played))
    table = standings(contest)
    assert [contest.pairings_won(row.entrant) for row in table] == [row.wins for row in table]
    stored = msgspec.json.decode(msgspec.json.encode(steps), type=list[Step])
    assert Contest(contest.plan, contest.entrants, stored).pairings == contest.pairings


@each_format
@given(shapes())
def test_standings_equal_a_recount_from_the_export(format, shape):
    contest, _ = stormy(format, **shape)
    people = [{"name": f"bot {entrant}"} for entrant in range(contest.entrants)]
    table = read(to_csv(standing_rows(standings(contest), people)))
    matches = read(to_csv(match_rows(contest, people, str)))
    expected = recount(matches, format, {row["name"]: row["status"] for row in table})
    columns = (*COUNTED, *RANKED_ON[format])
    for row in table:
        figures = {column: float(expected[row["name"]][column]) for column in columns}
        assert {column: float(row[column]) for column in columns} == pytest.approx(figures, abs=1e-4)
        earned = {seat["pairing"]: seat["pairing_points"] for seat in matches if seat["name"] == row["name"]}
        assert sum(map(float, earned.values())) == pytest.approx(figures["points"], abs=2e-3)
    assert [int(row["rank"]) for row in table] == sorted(int(row["rank"]) for row in table)


@each_format
@given(shapes())
def test_standings_do_not_depend_on_the_order_of_results(format, shape):
    contest, steps = stormy(format, **shape)
    rng, reordered = Rng("another order"), []
    for is_draw, run in groupby(steps, key=lambda step: isinstance(step, Drawn)):
        # The steps of one series, or about one entrant, keep their order among themselves.
        queues = {}
        for step in run:
            owner = step.pairing if isinstance(step, Played | Voided) else (is_draw or -1 - step.entrant)
            queues.setdefault(owner, []).append(step)
        turns = rng.shuffled(queue for queue in queues.values() for _ in queue)
        reordered += [queue.pop(0) for queue in turns]
    assert standings(Contest(contest.plan, contest.entrants, reordered)) == standings(contest)


@each_format
@given(shapes())
def test_a_scorebook_that_is_kept_up_ranks_as_a_fresh_count_does(format, shape):
    contest, steps = stormy(format, **shape)
    book, rng = Scorebook(Contest(contest.plan, contest.entrants)), Rng("pauses")
    while steps:
        some = 1 + rng.below(12)
        book.apply(steps[:some])
        del steps[:some]
        assert ranked(book) == standings(book.contest)
    assert book.contest.pairings == contest.pairings
