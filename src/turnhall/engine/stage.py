"""What a game and its match share: open prompts, the wait, and the events so far.

A game writes here through the methods of Game, and the match reads. Neither refers to the other.
"""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from math import inf
from typing import Any

from msgspec import Raw, Struct

from turnhall.engine.updates import NO_EVENTS


class Clock(Struct, eq=False, gc=False):
    """A countdown. It is made stopped, since it should not run until players can see it."""

    allowed: float
    seconds: float
    """What it counts down from when it next starts."""
    deadline: float = inf

    def left(self, now: float) -> float:
        return self.seconds if self.deadline == inf else max(self.deadline - now, 0.0)

    def stop(self, now: float) -> None:
        self.seconds = min(self.left(now), self.seconds)  # a driver may have put the deadline off
        self.deadline = inf

    def reset(self) -> None:
        self.seconds = self.allowed
        self.deadline = inf

    def extend(self, seconds: float) -> None:
        self.allowed += seconds
        self.seconds += seconds
        self.deadline += seconds


class Prompt(Struct, eq=False, gc=False):
    id: int
    clock: Clock
    kind: str | None
    free: bool
    sealed: bool
    moves: Sequence[Any] = ()
    listed_at: int = -1
    """The length of the log when `moves` was worked out."""


class Stage:
    __slots__ = (
        "asked",
        "departed",
        "events",
        "finished",
        "new_clocks",
        "private",
        "prompts",
        "retired",
        "wait",
    )

    def __init__(self, seats: int) -> None:
        self.prompts: dict[int, Prompt] = {}
        self.asked = [0] * seats  # counted for each seat, so that no seat can count another's prompts
        self.wait: Clock | None = None
        self.new_clocks: list[Clock] = []
        self.events = bytearray()
        """The JSON of every event so far, each after a comma. A viewer's place in it is an offset."""
        self.private: list[tuple[int, int, Collection[int]]] = []
        """The start, end and audience of each event that is not for everyone."""
        self.departed: tuple[int, ...] = ()
        self.retired: tuple[int, ...] = ()
        self.finished = False

    def events_for(self, seat: int | None, start: int) -> Raw:
        """A list of the events from this offset on, less those that the seat may not see."""
        if self.private and self.private[-1][0] >= start:
            visible = bytearray()
            for hidden, end, audience in self.private[bisect_left(self.private, (start,)) :]:
                if seat not in audience:
                    visible += self.events[start:hidden]
                    start = end
            visible = (visible + self.events[start:])[1:]
        else:
            visible = self.events[start + 1 :]
        return Raw(b"[%b]" % visible) if visible else NO_EVENTS  # type: ignore[str-format]

    def clocks(self) -> set[Clock]:
        """Each clock once: prompts may share the wait's."""
        clocks = {prompt.clock for prompt in self.prompts.values()}
        return clocks | {self.wait} if self.wait else clocks
