"""What a hall does by itself: a sweep about once a second, and saving all that it can as it stops."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.matches.registry import Matches
from turnhall.hall.sessions.audience import Audiences

STOP_SECONDS = 5
_LAST_FINGERPRINTS_SECONDS = 2


class Upkeep:
    """Runs the hall's one recurring timer."""

    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        clock: Callable[[], float],
        barrier: Barrier,
        matches: Matches,
        audiences: Audiences,
        period: float,
        sweeps: Sequence[Callable[[], None]],
    ) -> None:
        """The `sweeps` wait while nothing can be saved, so that nobody counts as absent for that time."""
        self._loop = loop
        self._clock = clock
        self._barrier = barrier
        self._matches = matches
        self._audiences = audiences
        self._period = period
        self._sweeps = sweeps
        self._timer: asyncio.TimerHandle | None = None

    def sweep(self) -> None:
        """The first call starts the timer."""
        self._timer = self._loop.call_later(self._period, self.sweep)
        self._barrier.probe()
        now = self._clock()
        for live in list(self._matches.running.values()):
            live.wind_timer(now)
            live.catch_up_fingerprint(now)
        self._matches.read_due_clocks(now)
        for sweep in () if self._barrier.failing else self._sweeps:
            sweep()

    async def wind_down(self, seconds: float = STOP_SECONDS) -> bool:
        """Take no more requests, and save what has been taken. Returns whether that was done in time."""
        self._barrier.stop_taking()
        if self._timer:
            self._timer.cancel()
        now, until = self._clock(), time.monotonic() + _LAST_FINGERPRINTS_SECONDS
        self._matches.read_all_clocks(now)
        for live in list(self._matches.running.values()):
            live.suspend()
            live.catch_up_fingerprint(now, whatever_it_costs=time.monotonic() < until)
        with suppress(TimeoutError):  # What a failing store cannot take was never acknowledged.
            await asyncio.wait_for(self._barrier.passed(), seconds)
            self._audiences.flush()
            return True
        return False
