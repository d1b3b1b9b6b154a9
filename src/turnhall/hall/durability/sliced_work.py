"""Work that comes in bursts, such as dealing a whole round, is done in slices with a commit between them."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Iterator

from turnhall.hall.durability.barrier import Barrier

log = logging.getLogger(__name__)

SLICE_SECONDS = 0.02


def one_step(work: Callable[[], None]) -> Iterator[None]:
    work()
    yield


class SlicedWork:
    """Runs long jobs a step at a time, so that play goes on between the steps."""

    def __init__(self, loop: asyncio.AbstractEventLoop, barrier: Barrier) -> None:
        self._loop = loop
        self._barrier = barrier
        self._queue = deque[Iterator[None]]()

    def add(self, steps: Iterator[None]) -> None:
        """Jobs take turns, a step each. Anything may happen before a step, the first one too."""
        if not self._queue:
            self._loop.call_soon(self._work, None)
        self._queue.append(steps)

    def _work(self, _: None) -> None:
        until = time.perf_counter() + SLICE_SECONDS
        while self._queue and not self._barrier.stopping:
            try:
                next(self._queue[0])
                self._queue.rotate(-1)
            except Exception as error:
                self._queue.popleft()
                if not isinstance(error, StopIteration):
                    log.exception("A job failed")
            if self._queue and time.perf_counter() >= until:
                self._barrier.then(self._work, None)
                return
