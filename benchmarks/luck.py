"""Checks by simulation that rank ranges, tiers and the sequential test err no more often than they claim.

Run `python -m benchmarks.luck [--runs N] [PART...]`. The figures are in docs/reference/tournament-formats.md.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from random import Random
from statistics import mean
from typing import Any

from tests.contest.luck import played_out
from turnhall.contest.scorebook import Scorebook
from turnhall.contest.sequential import BUDGET, SequentialTest
from turnhall.contest.standings import ranked, standings

SURE: dict[str, Any] = {"budget": True}
GAUNTLET: dict[str, Any] = {"format": "gauntlet", "baselines": 2, "best_of": 60}
SHAPES: dict[str, dict[str, Any]] = {
    "round robin": {},
    "round robin, best of 9": {"best_of": 9},
    "round robin, best of 9, tables of 4": {"best_of": 9, "seats": 4},
    "swiss": {"format": "swiss"},
    "swiss, best of 25": {"format": "swiss", "best_of": 25},
    "knockout, best of 25": {"format": "knockout", "best_of": 25},
    "gauntlet": GAUNTLET,
    "gauntlet, tables of 4": GAUNTLET | {"seats": 4},
    "until-sure round robin": SURE,
    "until-sure, draws and walkovers": SURE | {"draws": 0.3, "absence": 0.1},
    "until-sure, tables of 4": SURE | {"seats": 4},
    "until-sure, disqualification": SURE | {"disqualify": 1},
    "until-sure swiss": SURE | {"format": "swiss"},
    "until-sure gauntlet": SURE | GAUNTLET,
}


def graded(entrants: int, span: float) -> list[float]:
    return [span * (0.5 - one / (entrants - 1)) for one in range(entrants)]


def trial(strengths: list[float], runs: int, format: str = "round-robin", **shape: Any) -> str:
    """Entrant 0 is truly first, and so on. The worst entrant's coverage is what the ranges promise."""
    missed, tiers, widths, errors, matches = Counter[int](), [], [], [], []
    baselines = [-1.0, 1.0][: shape.get("baselines", 0)]
    for seed in range(runs):
        contest = played_out(format, strengths + baselines, seed, **shape)
        rows = [row for row in standings(contest) if contest.came(row.entrant) and not row.status]
        truth = {one: rank for rank, one in enumerate(sorted(row.entrant for row in rows), 1)}
        for row in rows:
            missed[row.entrant] += not row.rank_low <= truth[row.entrant] <= row.rank_high
            widths.append(row.rank_high - row.rank_low + 1)
            errors.append(abs(row.rank - truth[row.entrant]))
        tiers.append(rows[-1].tier)
        matches.append(contest.matches_used)
    return (
        f"covered {1 - mean(missed.values()) / runs:6.1%}, worst {1 - max(missed.values()) / runs:6.1%}, "
        f"one tier {tiers.count(1) / runs:6.1%}, tiers {mean(tiers):4.1f}, width {mean(widths):4.1f}, "
        f"off by {mean(errors):4.1f}, matches {mean(matches):.0f}"
    )


def ranges(runs: int) -> None:
    """Equals are the hardest case, since then any rank may be the true one."""
    for entrants, span, share in [(2, 0, 1), (4, 0, 1), (12, 0, 1), (12, 1, 1), (60, 0, 0.1), (60, 4, 0.1)]:
        print(f"{entrants} entrants, whose log-odds span {span}")
        for name, shape in SHAPES.items():
            if entrants > 2 or "disqualify" not in shape:
                print(f"  {name:36}", trial(graded(entrants, span), int(runs * share) or 1, **shape))


def grades(runs: int) -> None:
    """The best of this class beats the worst 98 times in 100."""
    for each in (20, 60, 120, 240, 1_000, 2_000):
        shape: dict[str, Any] = {**GAUNTLET, "best_of": each // 2}
        print(f"gauntlet, {each:5} matches each:", trial(graded(60, 4), runs // 40 or 1, **shape))


def sequential(runs: int) -> None:
    rng = Random(0)
    for share, draws in [
        (0.5, 0),
        (0.5, 0.5),
        (0.52, 0),
        (0.55, 0),
        (0.55, 0.5),
        (0.6, 0),
        (0.75, 0),
        (1, 0),
    ]:
        verdicts, lengths = Counter[str](), []
        for _ in range(runs * 5):
            test, played = SequentialTest(BUDGET), 0
            while test.verdict == "undecided" and played < BUDGET:
                weights = share - draws / 2, draws, 1 - share - draws / 2
                test.add(sum(rng.choices((1, 0.5, 0), weights, k=2)), 2)
                played += 2
            verdicts[test.verdict] += 1
            lengths.append(played)
        found = ", ".join(f"{name} {count / len(lengths):.1%}" for name, count in sorted(verdicts.items()))
        print(f"share {share}, draws {draws}: {found}; {mean(lengths):.0f} matches")


def speed(_runs: int) -> None:
    sizes = [(60, "round-robin", SURE), (600, "swiss", SURE), (1024, "swiss", {}), (1024, "round-robin", {})]
    for entrants, format, shape in [*sizes, (1024, "gauntlet", {"baselines": 2, "best_of": 60})]:
        book = Scorebook(played_out(format, graded(entrants, 4), **shape))
        began = time.process_time()
        ranked(book)
        spent = time.process_time() - began
        print(f"{format} of {entrants}, {book.contest.matches_used} legs: ranked in {spent * 1e3:.0f} ms")


PARTS: dict[str, Callable[[int], None]] = {
    part.__name__: part for part in (ranges, grades, sequential, speed)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--runs", type=int, default=400)
    given = parser.parse_args()
    for part in given.parts or PARTS:
        PARTS[part](given.runs)
