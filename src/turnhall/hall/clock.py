"""The hall's time, which stands still whenever the server could not have heard a player.

Every deadline, thinking time and absence is read from it, so none of them is charged for a process that
was frozen, swapped out or busy, or for output that the server was holding back.
"""

import asyncio
import time
from collections.abc import Callable

_BEAT_SECONDS = 0.02
_CHARGED_SECONDS = 0.03
"""The most that one stall can cost. It is above the beat, so that a late timer loses no time."""


class FairClock:
    """A monotonic clock that passes only as long as its own timer keeps firing on time."""

    __slots__ = ("_limit", "_loop", "_source", "_stops", "lost")

    def __init__(self, loop: asyncio.AbstractEventLoop, source: Callable[[], float] = time.monotonic) -> None:
        self.lost = 0.0
        """The seconds for which it has stood still."""
        self._stops: list[Callable[[], bool]] = []
        self._loop = loop
        self._source = source
        self._limit = source()
        self._beat()

    def stop_while(self, condition: Callable[[], bool]) -> None:
        self._stops.append(condition)

    def now(self) -> float:
        real = self._source()
        return (real if real < self._limit else self._limit) - self.lost

    def _beat(self) -> None:
        real = self._source()
        self.lost += max(real - self._limit, 0)
        self._limit = real if any(stop() for stop in self._stops) else real + _CHARGED_SECONDS
        self._loop.call_later(_BEAT_SECONDS, self._beat)
