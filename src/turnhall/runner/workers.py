"""Plays matches on several cores, with a bounded number of bots' processes.

Work comes in batches. One worker plays a batch from start to end, with processes that it starts for that
batch. So what a bot remembers from match to match does not depend on the number of cores. A worker keeps to
one core, and so do its bots: none can take time from a match on another core, and a move needs no wake-up
across cores, which would cost more than the move.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from typing import Any, cast

from turnhall.engine.errors import GameFault
from turnhall.engine.game import GameType
from turnhall.house_bots import house_bots
from turnhall.runner.bot_process import BotProcess
from turnhall.runner.cores import one_core
from turnhall.runner.errors import BotNotLoaded, RunnerFault
from turnhall.runner.match import MatchPlan, MatchRecord, play_match
from turnhall.runner.output import Echo
from turnhall.runner.process import Supervisor
from turnhall.runner.process_tree import cannot_start
from turnhall.runner.program import Broken, Entrant, House, Model
from turnhall.runner.python_bots import explain
from turnhall.runner.seats import AwaitedModel, Player

_MOST_WORKERS = 60
"""Windows can wait for little more than this many pipes."""

Batch = Iterator[Sequence[MatchPlan]]
"""It yields the next matches only when the records of the last ones have been handed over."""


@dataclass(frozen=True)
class Event:
    """What all the matches of a simulation or a tournament have in common."""

    rules: GameType
    options: Mapping[str, Any]
    entrants: Sequence[Entrant]
    echo: Echo = "none"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_batches(
    event: Event, batches: Iterable[Batch], cores: int, on_match: Callable[[MatchRecord], None]
) -> None:
    """Play every batch, and hand each record to `on_match` on this thread.

    With one core or one batch, the work is done in this process. Raises RunnerFault and GameFault.
    """
    waiting = iter(batches)
    first = list(islice(waiting, min(cores, _MOST_WORKERS)))
    if len(first) > 1:
        _play_in_workers(event, first, waiting, on_match)
        return
    with one_core(os.getpid()):
        for batch in chain(first, waiting):
            with closing(Table(event)) as table:
                for plans in batch:
                    for plan in plans:
                        on_match(table.play(plan))
                table.release(frozenset())


class Table:
    """Plays the matches of one batch, and holds its bots' processes."""

    def __init__(self, event: Event, seat_model: Callable[[str], AwaitedModel] | None = None) -> None:
        self._event = event
        self._seat_model = seat_model
        self._house_bots = house_bots(event.rules)
        self._supervisor = Supervisor()
        self._processes: dict[int, BotProcess] = {}
        self._unloadable: dict[int, Broken] = {}

    def play(self, plan: MatchPlan) -> MatchRecord:
        if self._processes:
            self.release(plan.keep.union(plan.seating))
        players = [self._player(entrant) for entrant in plan.seating]
        return play_match(self._event.rules, self._event.options, plan, players, self._supervisor)

    def _player(self, number: int) -> Player:
        entrant = self._unloadable.get(number) or self._event.entrants[number]
        if isinstance(entrant, House):
            return self._house_bots[entrant.level]
        if isinstance(entrant, Broken):
            return entrant
        if isinstance(entrant, Model):
            assert self._seat_model is not None
            return self._seat_model(entrant.name)
        if number not in self._processes:
            self._processes[number] = BotProcess(entrant, self._event.echo, self._supervisor)
        process = self._processes[number]
        try:
            process.start()
        except BotNotLoaded as error:  # Another try would cost the same wait, for each of its matches.
            return self._unloadable.setdefault(number, Broken(str(error), process.output.take()))
        return process

    def release(self, keep: frozenset[int]) -> None:
        for number in self._processes.keys() - keep:
            self._processes.pop(number).stop(gently=True)

    def close(self) -> None:
        for process in self._processes.values():
            process.stop()


def _play_in_workers(
    event: Event, first: list[Batch], waiting: Iterator[Batch], on_match: Callable[[MatchRecord], None]
) -> None:
    with ExitStack() as workers:
        try:
            # Counting from our own id spreads commands that each use only some of the cores.
            pipes = [workers.enter_context(_worker(event, os.getpid() + n)) for n in range(len(first))]
        except OSError as error:
            raise cannot_start(error) from None
        playing = dict(zip(pipes, first, strict=True))

        def advance(pipe: Connection) -> None:
            """An empty list ends a batch, and None ends the worker."""
            while (plans := next(playing[pipe], None)) is None:
                _send(pipe, [])
                if (batch := next(waiting, None)) is None:
                    del playing[pipe]
                    break
                playing[pipe] = batch
            _send(pipe, plans)

        for pipe in pipes:
            advance(pipe)
        while playing:
            for pipe in cast(list[Connection], wait(playing)):
                for record in _receive(pipe):
                    on_match(record)
                advance(pipe)
        for pipe in pipes:
            _receive(pipe)  # Its bots have had their moment to end.


def _send(pipe: Connection, plans: Sequence[MatchPlan] | None) -> None:
    with suppress(OSError):  # The next read reports a worker that has gone.
        pipe.send(plans)


def _receive(pipe: Connection) -> list[MatchRecord]:
    try:
        received: list[MatchRecord] | tuple[Exception, str] = pipe.recv()
    except (EOFError, OSError):
        raise RunnerFault("a process that plays the matches has been killed, or has failed") from None
    if isinstance(received, tuple):
        error, cause = received
        raise error from Exception(cause) if cause else None
    return received


@contextmanager
def _worker(event: Event, index: int) -> Iterator[Connection]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_work, args=(event, index, theirs))
    with ours:
        with theirs, _interrupts_held():
            process.start()
        try:
            yield ours
        finally:
            process.kill()  # Its bots end with it.
            process.join()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process that is started meanwhile inherits this, so Ctrl-C gives it no traceback as it loads."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # Starting it would let interrupts through again.
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _work(event: Event, index: int, pipe: Connection) -> None:
    sys.stdout = sys.stderr  # What a game prints must not end up among the results.
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the parent's business.
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])  # Its bots would inherit the block.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    table = Table(event)
    with one_core(index), suppress(EOFError, BrokenPipeError, ConnectionResetError):
        try:
            while (plans := pipe.recv()) is not None:
                if plans:
                    pipe.send([table.play(plan) for plan in plans])
                else:
                    table.release(frozenset())
                    table = Table(event)
            pipe.send([])
        except (GameFault, RunnerFault) as error:
            pipe.send((error, explain(error.__cause__) if error.__cause__ else ""))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
