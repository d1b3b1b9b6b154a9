"""What a room asks its driver to do, in order. Players are named by their ids."""

from msgspec import Struct

from turnhall.engine.commands import Command
from turnhall.protocol import replies


class Entered(Struct):
    """A player has become a member or a watcher."""

    player: str


class Removed(Struct):
    """A member or a watcher is out of the room, and must be told why."""

    player: str
    reason: replies.Parting


class Changed(Struct):
    """Send everyone the room's state."""

    store: bool = True
    """False if only a connection has changed, since connections do not outlast a restart."""
    but: str | None = None


class Show(Struct):
    """Bring one viewer up to date with the room, its match or both."""

    player: str
    room: bool
    match: bool


class Said(Struct):
    """Send a line of chat to everyone, or `only` to these members."""

    line: replies.Said
    only: list[str] | None = None


class Store(Struct):
    """Store the room, in which nothing has changed that anybody is shown."""


class SeatBot(Struct):
    """Make a house bot, and answer with `Join`."""

    name: str
    level: str


class Countdown(Struct):
    """Answer with `CountdownOver` after so many seconds. This replaces any earlier countdown."""

    seconds: float


class Deal(Struct):
    """Set up a match for the members, and answer with `Dealt` or `NotDealt`."""


class Begin(Struct):
    """Begin the match that has been dealt. Its players have just been told of it."""


class ToMatch(Struct):
    """Apply a command to the running match."""

    command: Command
    asked: bool = False
    """Whether somebody asked for it, and so must hear of a refusal. Otherwise a refusal is of no matter."""


class AbortHeld(Struct):
    """End the held match without its rules, and answer with `MatchEnded`."""

    reason: str


class Closed(Struct):
    """The room is over. Those who are still in it must be told."""


Event = (
    Entered | Removed | Changed | Store | Show | Said | SeatBot
    | Countdown | Deal | Begin | ToMatch | AbortHeld | Closed
)  # fmt: skip
