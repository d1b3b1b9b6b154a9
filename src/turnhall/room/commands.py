"""Everything that can happen to a room. Players are named by their ids."""

from msgspec import Struct

from turnhall.engine.commands import Abort, Pause, Resume
from turnhall.protocol.requests import InsideRequest
from turnhall.room.settings import Hold, RoomSettings
from turnhall.room.state import RoomMatch
from turnhall.store.records import ClockReading, PlayerRecord, Unseat

# What players do.


class Join(Struct):
    """A player who has passed the room's password asks for a seat."""

    player: PlayerRecord
    companion: bool = False
    """Whether they only fill the table, and so never become host or keep the room open."""


class Watch(Struct):
    """A player who has passed the room's password asks to watch."""

    player: PlayerRecord
    last_seen: str | None = None
    """The match that they were watching before they lost their connection."""


class Asked(Struct):
    """A request from somebody in the room, or from the operator, who may do all that a host may."""

    player: str
    request: InsideRequest
    operator: bool = False


class Connected(Struct):
    """Somebody in the room has a new connection, perhaps under a new name."""

    player: PlayerRecord


class Disconnected(Struct):
    """Somebody in the room has lost their connection."""

    player: str


class Renamed(Struct):
    """Somebody in the room has taken another name."""

    player: PlayerRecord


# What becomes of its matches.


class Dealt(Struct):
    """The answer to the event `Deal`: this match is about to begin."""

    match: RoomMatch


class NotDealt(Struct):
    """The other answer to `Deal`: the game's code has failed."""


class ClocksRead(Struct):
    """The running match's clocks are to be stored with the room."""

    reading: ClockReading


class MatchEnded(Struct):
    """The match has its result. From now on, the room plays by the rules that are installed."""

    settings: RoomSettings | Hold


# What the server and its organisers do.


class Tick(Struct):
    """Time has passed. The driver sends this each second while a member is away, or minute if it is slow."""


class CountdownOver(Struct):
    """The answer to the event `Countdown`."""


class Restored(Struct):
    """The room has been built from its record, after a restart or for a rated match."""


class Ruled(Struct):
    """An organiser, a tournament or the ladder has decided something about the match."""

    command: Pause | Resume | Abort | Unseat


class Expel(Struct):
    """A player has been banned."""

    player: str


class Erased(Struct):
    """Nothing that this player has said may be shown again."""

    player: str


class Stranded(Struct):
    """These players' server has gone, and their wire has no way back. It is no fault of theirs."""

    players: set[str]


class Close(Struct):
    """The room is not wanted any more."""


Command = (
    Join | Watch | Asked | Connected | Disconnected | Renamed
    | Dealt | NotDealt | ClocksRead | MatchEnded
    | Tick | CountdownOver | Restored | Ruled | Expel | Erased | Stranded | Close
)  # fmt: skip
