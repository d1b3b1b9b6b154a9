"""Many offline matches between the same bots, with the seats rotated, on every core."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from turnhall.catalog import load_game
from turnhall.client.loading import load_bot
from turnhall.client.process import ChildFailed
from turnhall.contest.contest import check_table, contest_options
from turnhall.contest.standings import wilson_interval
from turnhall.engine.bots import Bot, TooLate
from turnhall.engine.errors import Refused
from turnhall.engine.export import ExportedMatch, Named
from turnhall.engine.game import GameType
from turnhall.engine.log import describe
from turnhall.engine.offline import OfflineMatch
from turnhall.engine.result import Result
from turnhall.engine.rng import Rng

log = logging.getLogger(__name__)

_ALONE_SECONDS = 0.3
"""About what it costs to start other processes. A simulation that is over by then needs none."""
_CHUNK_SECONDS = 0.1


@dataclass(frozen=True)
class Job:
    """What is to be simulated. It is sent to each worker process."""

    game: str
    specs: tuple[str, ...]
    seed: str
    options: Mapping[str, Any]
    """Laid over the game's contest options."""
    save_to: Path | None = None


class Tally(msgspec.Struct):
    """One bot's totals."""

    name: str
    wins: int = 0
    draws: int = 0
    losses: int = 0
    forfeits: int = 0
    """Matches given up by failing, by an illegal move or by running out of time."""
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


_Outcome = tuple[Result, int, dict[int, str]]
"""A match's result, its number of moves, and why any seat forfeited."""


def simulate(job: Job, matches: int, cores: int, on_match: Callable[[], None] = lambda: None) -> Simulation:
    """One seed gives the same matches on any number of cores, unless a bot remembers between matches."""
    rules, bots = _load(job.game, job.specs)
    check_table(rules, contest_options(rules, job.options), len(bots))
    tallies, began, moves = [Tally(spec) for spec in job.specs], time.perf_counter(), 0
    for number, (result, made, failures) in enumerate(_outcomes(job, matches, cores)):
        moves += made
        for seat, score in enumerate(result.scores):
            tally = tallies[(seat + number) % len(tallies)]
            tally.score += score
            tally.wins += result.won(seat)
            tally.draws += max(result.ranks) == 1
            tally.losses += result.ranks[seat] > 1
            tally.forfeits += seat in failures
            if seat in failures and tally.forfeits == 1:  # One report is enough to debug it.
                log.error(
                    "%s forfeits match %d of seed %s: %s", tally.name, number + 1, job.seed, failures[seat]
                )
        on_match()
    for tally in tallies:
        tally.win_rate = tally.wins / matches
        tally.interval = wilson_interval(tally.win_rate, matches)
    return Simulation(job.game, job.seed, matches, moves, time.perf_counter() - began, tallies)


def explain_forfeit(error: Exception) -> str:
    """Say why a bot forfeited, with a traceback only if that leads into the bot's own code."""
    if isinstance(error, ChildFailed | TooLate | Refused):
        return str(error)
    return "\n" + "".join(traceback.format_exception(error)).rstrip()


def _outcomes(job: Job, matches: int, cores: int) -> Iterator[_Outcome]:
    began, played = time.perf_counter(), 0
    while played < matches:
        yield _play(job, played)
        played += 1
        spent = time.perf_counter() - began
        if cores > 1 and spent > _ALONE_SECONDS and spent / played * (matches - played) > 2 * _ALONE_SECONDS:
            break
    else:
        return
    pool = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _prepare_worker)
    try:
        chunk = max(int(played * _CHUNK_SECONDS / spent), 1)
        yield from pool.map(_play, [job] * (matches - played), range(played, matches), chunksize=chunk)
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    sys.stdout = sys.stderr  # What a bot prints must not end up among the results.
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback of its own.
    parent = multiprocessing.parent_process()
    assert parent is not None

    def end_with_parent() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


@cache
def _load(game: str, specs: tuple[str, ...]) -> tuple[GameType, list[Bot]]:
    return load_game(game), [load_bot(spec, online=False)[game] for spec in specs]


def _play(job: Job, number: int) -> _Outcome:
    rules, bots = _load(job.game, job.specs)
    order = [(seat + number) % len(bots) for seat in range(len(bots))]
    table = OfflineMatch(
        rules, len(bots), {**rules.contest_options, **job.options}, Rng(job.seed).seed_for(str(number))
    )
    failures: dict[int, str] = {}
    result = table.play_out(
        [bots[index] for index in order], lambda seat, error: failures.update({seat: explain_forfeit(error)})
    )
    if job.save_to:
        entries = [describe(entry) for entry in table.match.log.entries()]
        exported = ExportedMatch(
            [Named(job.specs[index]) for index in order], result, table.match.setup, entries
        )
        (job.save_to / f"{job.game}-{number + 1}.json").write_bytes(msgspec.json.encode(exported))
    return result, table.match.moves_made, failures
