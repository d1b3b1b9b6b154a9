"""Everything that can happen to a match. A match's log is a list of these, and is stored as it is."""

from typing import Any, Literal

import msgspec


class _Command(msgspec.Struct, tag=str.lower, array_like=True, omit_defaults=True, gc=False):
    """Stored by position, so a new field goes last and has a default."""


class Move(_Command):
    """A seat's answer to its prompt."""

    seat: int
    prompt: int
    move: Any
    note: str | None = None
    took: int = 0
    """Milliseconds for which the prompt's clock had run, which only the time bank reads.

    The match fills it in, unless a driver on a virtual clock has timed the answer itself.
    """


class Timeout(_Command):
    """A seat's prompt ran out."""

    seat: int


class Wake(_Command):
    """The game's wait is over."""


Departure = Literal["left", "forfeit", "timeout", "kicked"]


class Leave(_Command):
    """A seat gives up, or is taken out."""

    seat: int
    reason: Departure = "left"


class Pause(_Command):
    """All clocks stop, and moves are refused."""


class Resume(_Command):
    """The clocks go on after a pause."""


class Extend(_Command):
    """More time for every open prompt, and for the wait."""

    seconds: float


class Abort(_Command):
    """End the match without a winner."""

    reason: str


class Abandon(_Command):
    """End the match, scored as it stands, because it cannot go on through no player's fault."""


Control = Pause | Resume | Extend
Command = Move | Timeout | Wake | Leave | Pause | Resume | Extend | Abort | Abandon
