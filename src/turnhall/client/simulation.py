"""Many offline matches between the same bots, with the seats rotated, on every core."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import msgspec

from turnhall.catalog import load_game
from turnhall.contest.contest import check_table, contest_options
from turnhall.contest.meetings import Meetings
from turnhall.contest.rank_ranges import Placing, placings
from turnhall.contest.sequential import SequentialTest
from turnhall.contest.series import point_unit, share_out
from turnhall.contest.strengths import bradley_terry, wilson_interval
from turnhall.engine.rng import Rng
from turnhall.runner.entrants import Settings, prepare
from turnhall.runner.errors import BotNotLoaded
from turnhall.runner.match import MatchPlan, MatchRecord
from turnhall.runner.program import Broken
from turnhall.runner.workers import Batch, Event, play_batches

log = logging.getLogger(__name__)

_ALONE_SECONDS = 0.3
"""About what it costs to start other processes. A simulation that is over by then needs none."""
_CHUNK_SECONDS = 0.1


@dataclass(frozen=True)
class Job:
    """What is to be simulated."""

    game: str
    specs: tuple[str, ...]
    seed: str
    options: Mapping[str, Any]
    """Laid over the game's contest options."""
    save_to: Path | None = None
    settings: Settings = Settings()


class Tally(msgspec.Struct):
    """One bot's totals."""

    name: str
    wins: int = 0
    draws: int = 0
    losses: int = 0
    forfeits: int = 0
    """Matches given up by failing, by an illegal move or by running out of time."""
    timeouts: int = 0
    score: float = 0
    win_rate: float = 0
    interval: tuple[float, float] = (0, 1)
    """The 95% confidence interval of the win rate."""
    rank: int = 1
    rank_low: int = 1
    rank_high: int = 1
    tier: int = 1


class Simulation(msgspec.Struct, omit_defaults=True):
    """The totals of a finished simulation, as `--json` prints them."""

    game: str
    seed: str
    matches: int
    moves: int
    seconds: float
    bots: list[Tally]
    test: SequentialTest | None = None


def simulate(
    job: Job,
    matches: int,
    cores: int,
    on_match: Callable[[], None] = lambda: None,
    test: SequentialTest | None = None,
) -> Simulation:
    """One seed gives the same matches on any number of cores, unless a bot remembers between matches.

    A `test` between two bots ends the simulation as soon as it has a verdict.
    """
    rules = load_game(job.game)
    totals = Simulation(job.game, job.seed, 0, 0, 0.0, [Tally(spec) for spec in job.specs], test)
    early: dict[int, MatchRecord] = {}
    outcomes = Counter[tuple[tuple[int, ...], tuple[int, ...]]]()
    tested_points = 0.0

    def goes_on(_: object = None) -> bool:
        return test is None or test.verdict == "undecided"

    def count_in_order(record: MatchRecord) -> None:
        nonlocal tested_points
        early[record.plan.number] = record
        while totals.matches in early and goes_on():
            _count(job, totals, record := early.pop(totals.matches))
            outcomes[record.plan.seating, tuple(record.result.ranks)] += 1
            totals.matches += 1
            if test and totals.matches % 2 == 0:  # Only now has each bot had each seat equally often.
                points = totals.bots[0].wins + totals.bots[0].draws / 2
                test.add(points - tested_points, 2)
                tested_points = points
            on_match()

    with prepare(job.specs, rules, job.settings) as entrants:
        check_table(rules, contest_options(rules, job.options), len(entrants))
        for spec, entrant in zip(job.specs, entrants, strict=True):
            if isinstance(entrant, Broken):
                raise BotNotLoaded(f"{spec}: {entrant.reason}")
        began = time.perf_counter()
        event = Event(rules, {**rules.contest_options, **job.options}, entrants, echo="all")
        _play(event, takewhile(goes_on, _plans(job, matches)), matches, cores, count_in_order)
        totals.seconds = time.perf_counter() - began
    for tally in totals.bots:
        tally.win_rate = tally.wins / totals.matches
        tally.interval = wilson_interval(tally.win_rate, totals.matches)
    _place(totals, outcomes)
    return totals


def _place(totals: Simulation, outcomes: Counter[tuple[tuple[int, ...], tuple[int, ...]]]) -> None:
    """Rank the bots on their leg points. `outcomes` counts the matches by their seating and ranks."""
    bots, unit = range(len(totals.bots)), point_unit(len(totals.bots))
    if len(bots) < 2:
        return
    meetings = Meetings(len(bots), unit)
    for (seating, ranks), times in outcomes.items():
        meetings.count_leg(seating, share_out(tuple([max(ranks) + 1 - own for own in ranks]), unit), times)
    points, estimates = [*map(sum, meetings.won)], bradley_terry(meetings, bots)
    order = sorted(bots, key=lambda bot: -points[bot])
    ranked = [1 + sum(other > points[bot] for other in points) for bot in order]
    if totals.test is None:
        placed = placings([(estimates[bot],) for bot in order], ranked)
    elif totals.test.verdict in ("first", "second"):  # Only the test allows for when it was stopped.
        placed = [Placing(1, 1, 1), Placing(2, 2, 2)]
    else:
        placed = [Placing(1, 2, 1)] * 2
    for bot, rank, placing in zip(order, ranked, placed, strict=True):
        tally = totals.bots[bot]
        tally.rank, tally.rank_low, tally.rank_high, tally.tier = rank, *placing


def _plans(job: Job, matches: int) -> Iterator[MatchPlan]:
    rng, seats = Rng(job.seed), len(job.specs)
    seatings = [tuple((seat + shift) % seats for seat in range(seats)) for shift in range(seats)]
    return (MatchPlan(n, seatings[n % seats], rng.seed_for(str(n))) for n in range(matches))


def _play(
    event: Event,
    plans: Iterator[MatchPlan],
    matches: int,
    cores: int,
    on_match: Callable[[MatchRecord], None],
) -> None:
    """Begin in this process, and go on with workers once that is seen to pay."""
    began, chunk = time.perf_counter(), 0

    def alone() -> Batch:
        nonlocal chunk
        for played, plan in enumerate(plans, 1):
            yield [plan]
            spent = time.perf_counter() - began
            if (
                cores > 1
                and spent > _ALONE_SECONDS
                and spent / played * (matches - played) > 2 * _ALONE_SECONDS
            ):
                chunk = max(int(played * _CHUNK_SECONDS / spent), 1)
                return

    play_batches(event, [alone()], 1, on_match)
    if chunk:
        shares = [iter(lambda: list(islice(plans, chunk)), []) for _ in range(min(cores, matches - 1))]
        play_batches(event, shares, cores, on_match)


def _count(job: Job, totals: Simulation, record: MatchRecord) -> None:
    result, number = record.result, record.plan.number + 1
    totals.moves += record.moves
    for seat, (entrant, fared) in enumerate(zip(record.plan.seating, record.seats, strict=True)):
        tally = totals.bots[entrant]
        tally.score += result.scores[seat]
        tally.timeouts += fared.timeouts
        tally.wins += result.won(seat)
        tally.draws += max(result.ranks) == 1
        tally.losses += result.ranks[seat] > 1
        # A bot that cannot load at all is its author's to mend, and nothing is learnt by playing on.
        if fared.fault == "load" and number <= len(totals.bots) and not tally.name.startswith("exec:"):
            raise BotNotLoaded(f"{tally.name}: {fared.error}")
        if fared.fault:
            tally.forfeits += 1
            if tally.forfeits == 1:  # One report is enough to debug it.
                log.error("%s forfeits match %d of seed %s: %s", tally.name, number, job.seed, fared.error)
    if job.save_to:
        (job.save_to / f"{job.game}-{number}.json").write_bytes(
            msgspec.json.encode(record.exported(job.specs))
        )
