"""What a game and its match share: open prompts, the wait, and the events so far.

A game writes here through the methods of Game, and the match reads. Neither refers to the other.
"""

from collections.abc import Collection, Sequence
from math import inf
from typing import Any

from msgspec import Raw


class Clock:
    """A countdown. It is made stopped, since it should not run until players can see it."""

    __slots__ = ("allowed", "deadline", "seconds")

    def __init__(self, seconds: float) -> None:
        self.allowed = seconds
        self.seconds = seconds  # what it counts down from when it next starts
        self.deadline = inf

    def left(self, now: float) -> float:
        return self.seconds if self.deadline == inf else max(self.deadline - now, 0.0)

    def start(self, now: float) -> None:
        self.deadline = now + self.seconds

    def stop(self, now: float) -> None:
        self.seconds = self.left(now)
        self.deadline = inf

    def reset(self) -> None:
        self.seconds = self.allowed
        self.deadline = inf

    def extend(self, seconds: float) -> None:
        self.allowed += seconds
        self.seconds += seconds
        self.deadline += seconds


class Prompt:
    __slots__ = ("clock", "free", "id", "kind", "listed_at", "moves", "sealed")

    def __init__(self, prompt_id: int, clock: Clock, kind: str | None, free: bool, sealed: bool) -> None:
        self.id = prompt_id
        self.clock = clock
        self.kind = kind
        self.free = free
        self.sealed = sealed
        self.moves: Sequence[Any] = ()
        self.listed_at = -1  # the step at which `moves` was worked out


class Stage:
    __slots__ = ("asked", "departed", "events", "finished", "new_clocks", "prompts", "retired", "wait")

    def __init__(self, seats: int) -> None:
        self.prompts: dict[int, Prompt] = {}
        self.asked = [0] * seats  # counted for each seat, so that no seat can count another's prompts
        self.wait: Clock | None = None
        self.new_clocks: list[Clock] = []
        self.events: list[tuple[Raw, Collection[int] | None]] = []  # an audience of None is everyone
        self.departed: list[int] = []
        self.retired: set[int] = set()
        self.finished = False

    def clocks(self) -> set[Clock]:
        """Each clock once: prompts may share the wait's."""
        clocks = {prompt.clock for prompt in self.prompts.values()}
        return clocks | {self.wait} if self.wait else clocks
