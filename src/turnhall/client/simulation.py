"""Many offline matches between the same bots, with the seats rotated, on every core."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from turnhall.catalog import load_game
from turnhall.contest.contest import check_table, contest_options
from turnhall.contest.strengths import wilson_interval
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


class Simulation(msgspec.Struct):
    """The totals of a finished simulation, as `--json` prints them."""

    game: str
    seed: str
    matches: int
    moves: int
    seconds: float
    bots: list[Tally]


def simulate(job: Job, matches: int, cores: int, on_match: Callable[[], None] = lambda: None) -> Simulation:
    """One seed gives the same matches on any number of cores, unless a bot remembers between matches."""
    rules = load_game(job.game)
    totals = Simulation(job.game, job.seed, matches, 0, 0.0, [Tally(spec) for spec in job.specs])
    early: dict[int, MatchRecord] = {}
    counted = 0

    def count_in_order(record: MatchRecord) -> None:
        nonlocal counted
        early[record.plan.number] = record
        while counted in early:
            _count(job, totals, early.pop(counted))
            counted += 1
            on_match()

    with prepare(job.specs, rules, job.settings) as entrants:
        check_table(rules, contest_options(rules, job.options), len(entrants))
        for spec, entrant in zip(job.specs, entrants, strict=True):
            if isinstance(entrant, Broken):
                raise BotNotLoaded(f"{spec}: {entrant.reason}")
        began = time.perf_counter()
        event = Event(rules, {**rules.contest_options, **job.options}, entrants, echo="all")
        _play(event, _plans(job, matches), matches, cores, count_in_order)
        totals.seconds = time.perf_counter() - began
    for tally in totals.bots:
        tally.win_rate = tally.wins / matches
        tally.interval = wilson_interval(tally.win_rate, matches)
    return totals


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
