"""What a game and its match share: open prompts, the wait, and the events so far.

A game writes here through the methods of Game, and the match reads. Neither refers to the other.
"""

from collections.abc import Collection
from math import inf

from msgspec import Struct

from turnhall.engine.commands import Timeout, Wake
from turnhall.engine.updates import Out

_POLL_SECONDS = 0.001


class Start(Struct, eq=False, gc=False):
    """When clocks begin to run, which should not be before players can see them.

    A driver may fill it in later, and so start the clocks of many matches at once.
    """

    at: float = inf


STOPPED = Start()


class Clock(Struct, eq=False, gc=False):
    """A countdown that can be stopped and extended."""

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
    """A question to one seat, with its clock."""

    id: int
    kind: str | None
    free: bool
    sealed: bool
    until_wake: bool = False
    """Its time is a copy of the wait's, and so runs out with it."""
    held: bool = False
    """Its clock has been put off once, while its player was shown the moves before it."""
    lent: float = 0.0
    """How much of its time, at the end, comes from its seat's bank."""

    def bank_left(self, now: float) -> float:
        return self.lent and min(self.lent, self.left(now))


class Stage:
    """The part of a match that its game can act on."""

    __slots__ = (
        "asked",
        "audiences",
        "departed",
        "events",
        "finished",
        "prompts",
        "public_from",
        "retired",
        "shortest",
        "start",
        "wait",
    )

    def __init__(self, seats: int) -> None:
        self.prompts: dict[int, Prompt] = {}
        self.asked = [0] * seats  # Each seat has its own count, so that none can count another's prompts.
        self.wait: Clock | None = None
        self.start = STOPPED
        """The start of the clocks that the present command opens."""
        self.shortest = inf
        """No clock has been opened with fewer seconds than this."""
        self.events: list[bytes] = []
        """The JSON of every event so far."""
        self.audiences: dict[int, Collection[int]] = {}
        """The seats that may see each event that is not for everyone, by its position."""
        self.public_from = 0
        """From this position on, every event is for everyone."""
        self.departed: tuple[int, ...] = ()
        self.retired: tuple[int, ...] = ()
        self.finished = False

    def copy(self) -> "Stage":
        """A copy without the events. It shares the clocks, and so is for play in which none runs."""
        twin = Stage(0)
        twin.prompts, twin.asked, twin.wait = self.prompts.copy(), self.asked.copy(), self.wait
        twin.departed, twin.retired, twin.finished = self.departed, self.retired, self.finished
        return twin

    def forget_events(self) -> None:
        self.events, self.audiences, self.public_from = [], {}, 0

    def events_for(self, seat: int | None, start: int) -> list[bytes]:
        """The events from this position on, less those that the seat may not see."""
        if start >= self.public_from:
            return self.events[start:]
        numbered = enumerate(self.events[start:], start)
        return [event for position, event in numbered if seat in self.audiences.get(position, (seat,))]

    def encoded_events(self, seat: int | None, start: int = 0) -> bytes:
        """The same, as one JSON array."""
        return b"[%b]" % b",".join(self.events_for(seat, start))

    def out(self, seat: int) -> Out | None:
        return "left" if seat in self.departed else "retired" if seat in self.retired else None

    def clocks(self) -> list[Clock]:
        return [*self.prompts.values(), self.wait] if self.wait else [*self.prompts.values()]

    def start_clocks(self, start: Start) -> None:
        for clock in self.clocks():
            clock.start = start

    def progress(self) -> tuple[object, ...]:
        """This changes with each event, prompt and wait. A sealed answer that leaves it alone is no news."""
        return len(self.events), len(self.prompts), sum(self.asked), self.wait

    def close(self) -> None:
        self.finished, self.wait = True, None
        self.prompts.clear()

    @property
    def deadline(self) -> float:
        """When the next command comes due: infinity if no clock is running."""
        return min([clock.deadline for clock in self.clocks()], default=inf)

    def check_again_in(self, now: float) -> float:
        """No command comes due sooner. A clock that is yet to start counts as if it started now."""
        seconds = [
            clock.deadline - now if clock.start.at < inf else max(clock.seconds, _POLL_SECONDS)
            for clock in self.clocks()
        ]
        return min(seconds, default=inf)

    def due(self, now: float) -> Timeout | Wake | None:
        """The earliest command whose time has come. Prompts go before a wait that ends with them."""
        deadline = self.deadline
        if deadline > now:
            return None
        seats = [seat for seat, prompt in self.prompts.items() if prompt.deadline == deadline]
        return Timeout(min(seats)) if seats else Wake()
