"""What a game and its match share: open prompts, the wait, and the events so far.

A game writes here through the methods of Game, and the match reads. Neither refers to the other.
"""

from bisect import bisect_left
from collections.abc import Collection
from math import inf

from msgspec import Struct


class Start(Struct, eq=False, gc=False):
    """When clocks begin to run, which should not be before players can see them.

    A driver may fill it in later, and so start the clocks of many matches at once.
    """

    at: float = inf


STOPPED = Start()


class Clock(Struct, eq=False, gc=False):
    allowed: float
    seconds: float
    """What it counts down from at its start."""
    start: Start

    @property
    def deadline(self) -> float:
        return self.start.at + self.seconds

    def left(self, now: float) -> float:
        return self.seconds if now <= self.start.at else max(self.deadline - now, 0.0)

    def stop(self, now: float) -> None:
        self.seconds, self.start = self.left(now), STOPPED

    def extend(self, seconds: float) -> None:
        self.allowed += seconds
        self.seconds += seconds


class Prompt(Clock, eq=False):
    id: int
    kind: str | None
    free: bool
    sealed: bool
    until_wake: bool = False
    """Its time is a copy of the wait's, and so runs out with it."""


class Stage:
    __slots__ = (
        "asked",
        "departed",
        "events",
        "finished",
        "private",
        "prompts",
        "public_from",
        "retired",
        "shortest",
        "start",
        "wait",
    )

    def __init__(self, seats: int) -> None:
        self.prompts: dict[int, Prompt] = {}
        self.asked = [0] * seats  # counted for each seat, so that no seat can count another's prompts
        self.wait: Clock | None = None
        self.start = STOPPED
        """Of the clocks that the present command opens."""
        self.shortest = inf
        """No clock, the usual prompt's included, has been opened with fewer seconds than this."""
        self.events = bytearray()
        """The JSON of every event so far, each after a comma. A viewer's place in it is an offset."""
        self.private: list[tuple[int, int, Collection[int]]] = []
        """The start, end and audience of each event that is not for everyone."""
        self.public_from = 0
        """The end of the last of those."""
        self.departed: tuple[int, ...] = ()
        self.retired: tuple[int, ...] = ()
        self.finished = False

    def events_for(self, seat: int | None, start: int) -> bytearray:
        """The events from this offset on, less those that the seat may not see, with commas between."""
        if start >= self.public_from:
            return self.events[start + 1 :]
        visible = bytearray()
        for hidden, end, audience in self.private[bisect_left(self.private, (start,)) :]:
            if seat not in audience:
                visible += self.events[start:hidden]
                start = end
        return (visible + self.events[start:])[1:]

    def clocks(self) -> list[Clock]:
        return [*self.prompts.values(), self.wait] if self.wait else [*self.prompts.values()]
