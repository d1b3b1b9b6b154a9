"""What a client may ask of the hall."""

from typing import Annotated, Any, ClassVar, Literal

import msgspec

from turnhall import limits
from turnhall.engine.game import snake_case
from turnhall.protocol.tournament_terms import Action, Particulars, Terms

Ref = int | float | str | None


class _Request(msgspec.Struct, tag_field="type", tag=snake_case, omit_defaults=True, kw_only=True, gc=False):
    """A message from a client. docs/reference/protocol.md describes each."""

    ref: Ref = None
    """Comes back in the `error` or `room` that answers this request."""


class Hello(_Request):
    """Say who this connection speaks for: a new guest, or the holder of a token or a ticket."""

    name: str | None = None
    token: str | None = None
    batch: bool = False
    concurrency: Annotated[int, msgspec.Meta(ge=1)] = 1
    history: bool = False
    turns_only: bool = False
    new_name: str | None = None
    """With a guest's token: stay the same player, under this name."""
    device: Annotated[str, msgspec.Meta(max_length=64)] = ""
    """Any text that is the same for all connections from one browser or program."""
    yields: bool = False
    """Be refused, rather than take the seats from another device's connection."""
    ticket: str | None = None
    """Another site's signed word for who its user is. It counts before a token or a name."""


class Create(_Request):
    """Open a room, and be its host."""

    game: str
    seats: int | None = None
    options: dict[str, Any] | None = None
    name: str | None = None
    password: str | None = None
    private: bool = False
    auto_start: bool = False


class Enter(_Request):
    """Take a seat in the game's walk-in room, which is opened if need be."""

    game: str
    numbered: bool = False
    """Append to the player's name the lowest number that makes it unique there."""


class ListRooms(_Request):
    """Ask for the listed rooms in which somebody is connected or playing."""

    game: str | None = None
    sought: ClassVar[None] = None


class Ping(_Request):
    """Ask for a `pong`, which follows the answers to everything sent before it."""


class Join(_Request):
    """Take a seat in a room."""

    code: str
    password: str | None = None
    companion: bool = False
    """Play only for the others' sake: never become host, and do not keep the room open."""


class Watch(_Request):
    """Watch a room without a seat."""

    code: str
    password: str | None = None
    match: str | None = None
    """The match that was being watched before a lost connection. If it is over, its end is shown."""


class Leave(_Request):
    """Leave a room, which forfeits a running match."""

    code: str


class Ready(_Request):
    """Say whether the host may start with you."""

    code: str
    ready: bool = True


class AddBot(_Request):
    """Seat a house bot."""

    code: str
    level: str = "strong"


class Kick(_Request):
    """Remove a member or a watcher for good."""

    code: str
    player: str


class Configure(_Request):
    """Change some of the room's options."""

    code: str
    options: dict[str, Any]


class SetTeam(_Request):
    """Put a member in a team, and keep the teams from then on. With neither, partners rotate again."""

    code: str
    player: str | None = None
    team: int | None = None


class Start(_Request):
    """Begin a match with whoever is there."""

    code: str


class Rematch(_Request):
    """Ask for another match, or agree to one."""

    code: str


class Chat(_Request):
    """Say something to everyone in the room, or to your team alone."""

    code: str
    text: str
    team: bool = False


class ReadChat(_Request):
    """Ask again for the latest lines that were said in your presence."""

    code: str


class ListWatchers(_Request):
    """Ask who is watching a room that you are in."""

    code: str


class Move(_Request):
    """Answer a prompt."""

    match: str
    prompt: int
    move: Any
    note: Annotated[str, msgspec.Meta(max_length=limits.NOTE_CHARACTERS)] | None = None


class CatchingUp(_Request):
    """Hold this prompt's clock, since its player is still being shown the moves before it."""

    match: str
    prompt: int


class Delivered(_Request):
    """The player has now been shown this prompt, so its clock may start."""

    match: str
    prompt: int


class Resign(_Request):
    """Give up a match, and stay in its room."""

    match: str


class Pause(_Request):
    """Stop the match's clocks."""

    code: str


class Resume(_Request):
    """Let a paused match go on."""

    code: str


class Extend(_Request):
    """Add time to every open prompt and wait."""

    code: str
    seconds: float


class Abort(_Request):
    """End the match without a winner."""

    code: str


class CreateTournament(_Request):
    """Make a tournament, and be its host."""

    terms: Terms


class Tournament(_Request):
    """Act on a tournament."""

    tournament: str
    action: Action
    particulars: Particulars = msgspec.field(default_factory=Particulars)


class Follow(_Request):
    """Hear of one tournament, one game's or all, in place of whatever was followed before."""

    tournament: str | None = None
    game: str | None = None


class Ladder(_Request):
    """Enter or leave a game's practice queue."""

    game: str
    queued: bool = True


Sought = Literal["walk-in", "waiting"] | list[str]
"""Walk-in rooms, those with a free seat and no running match, or those with one of these names or codes."""


class FindRooms(_Request):
    """For gateways: part of what `ListRooms` gives, at the cost of that part alone."""

    game: str
    sought: Sought


class Rename(_Request):
    """For gateways. Refused if somebody in one of the player's rooms has that name."""

    name: str


HostRequest = AddBot | Kick | Configure | SetTeam | Start | Pause | Resume | Extend | Abort
InsideRequest = Leave | Chat | Ready | Rematch | HostRequest
RoomQuestion = ReadChat | ListWatchers
RoomRequest = Join | Watch | InsideRequest | RoomQuestion
PlayRequest = Move | Resign | CatchingUp | Delivered
ContestRequest = CreateTournament | Tournament | Follow | Ladder
NativeRequest = Hello | Ping | ListRooms | Create | Enter | PlayRequest | RoomRequest | ContestRequest
Request = NativeRequest | FindRooms | Rename
