"""Plays matches with language models, many at a time, since each spends its time waiting for an endpoint.

Each match has a thread, but only the one that holds a shared lock runs. It pauses its bots and releases the
lock while its model thinks. So a bot has the core to itself, as in any other match, and is timed the same.
"""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import Any

from turnhall.protocol.model_player import Models
from turnhall.runner.cores import one_core
from turnhall.runner.match import MatchPlan, MatchRecord
from turnhall.runner.seats import AwaitedModel
from turnhall.runner.workers import Event, Table

_WAKE_SECONDS = 0.25
_STOP_SECONDS = 2.0
"""A thread whose bot is thinking is not waited for longer. The bot then ends with this process."""


def play_side_by_side(
    event: Event,
    models: Models,
    next_plan: Callable[[], MatchPlan | None],
    on_match: Callable[[MatchRecord], None],
    goes_on: Callable[[], bool] = lambda: True,
) -> None:
    """Play until no match is running and `next_plan` has none. Both callbacks are called on this thread.

    A process is used again only if a plan says to `keep` it. Raises RunnerFault and GameFault.
    """
    with one_core(os.getpid()), closing(_MatchThreads(event, models)) as threads:
        while goes_on():
            while threads.running < models.requests and (plan := next_plan()):
                threads.begin(plan)
            if not threads.running:
                threads.finish()
                return
            on_match(threads.next_record())


class _MatchThreads:
    """The threads, of which each plays one match after another."""

    def __init__(self, event: Event, models: Models) -> None:
        self.running = 0
        self._event = event
        self._models = models
        self._core_lock = threading.Lock()
        self._threads: list[threading.Thread] = []
        self._plans = SimpleQueue[MatchPlan | None]()
        self._outcomes = SimpleQueue[MatchRecord | BaseException]()
        self._awaited: set[Future[Any]] = set()
        self._stopped = False

    def begin(self, plan: MatchPlan) -> None:
        self.running += 1
        self._plans.put(plan)
        if len(self._threads) < self.running:
            (thread := threading.Thread(target=self._work, daemon=True)).start()
            self._threads.append(thread)

    def next_record(self) -> MatchRecord:
        outcome = None
        while outcome is None:
            with suppress(Empty):  # On Windows, Ctrl-C does not end a wait.
                outcome = self._outcomes.get(timeout=_WAKE_SECONDS)
        if isinstance(outcome, BaseException):
            raise outcome
        self.running -= 1
        return outcome

    def finish(self, seconds: float | None = None) -> None:
        for _ in self._threads:
            self._plans.put(None)
        began = time.monotonic()
        for thread in self._threads:
            thread.join(seconds and max(began + seconds - time.monotonic(), 0))

    def close(self) -> None:
        self._stopped = True
        for request in self._awaited.copy():
            request.cancel()
        self.finish(_STOP_SECONDS)

    def _work(self) -> None:
        def seat(model: str) -> AwaitedModel:
            return AwaitedModel(self._models.player(model, self._event.rules), self._wait)

        try:
            with closing(Table(self._event, seat)) as table:
                while plan := self._plans.get():
                    with self._core_lock:
                        self._check_not_stopped()
                        record = table.play(plan)
                        table.release(plan.keep)
                    self._outcomes.put(record)
                if not self._stopped:
                    table.release(frozenset())
        except BaseException as error:
            self._outcomes.put(error)

    def _wait(self, request: Future[Any]) -> None:
        self._awaited.add(request)
        self._core_lock.release()
        try:
            if self._stopped:
                request.cancel()
            with suppress(CancelledError):
                request.exception()
        finally:
            self._core_lock.acquire()
            self._awaited.discard(request)
        self._check_not_stopped()

    def _check_not_stopped(self) -> None:
        if self._stopped:
            raise CancelledError
