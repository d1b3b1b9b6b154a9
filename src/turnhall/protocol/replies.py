"""What the hall tells a client. A reply leaves the hall as JSON, made once however many receive it."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import msgspec

from turnhall.contest.model import Format, Status
from turnhall.engine.errors import Code
from turnhall.engine.updates import Update
from turnhall.protocol.requests import Ref

PROTOCOL = 1

Action = Literal[
    "ready", "rematch", "chat", "leave",
    "start", "add_bot", "configure", "kick", "pause", "resume", "extend", "abort",
    "set_team", "team_chat",
]  # fmt: skip
"""The type of a request that is made from inside a room. `team_chat` is a `chat` with `team`."""
Phase = Literal["playing", "paused", "held"]
RoomStatus = Literal[
    Phase, "starting",
    "needs_players", "needs_options", "needs_connection", "needs_ready", "needs_rematch", "needs_start",
]  # fmt: skip


class Identity(msgspec.Struct, omit_defaults=True, gc=False):
    """A player, as others see them."""

    id: str
    name: str
    bot: str | None = None
    """The level of a house bot."""
    team: int | None = None
    """Among the players of a match that has teams, this seat's."""


class Member(msgspec.Struct, omit_defaults=True, gc=False):
    """Somebody who has a seat in a room."""

    id: str
    name: str
    ready: bool
    connected: bool
    rematch: bool = False
    bot: str | None = None
    can: Sequence[Action] = ()
    """The requests that the room would take from this member now."""
    team: int | None = None
    """Their team in the next match, if teams play against each other in it."""


class Seating(msgspec.Struct):
    """A match's id, and its players by seat."""

    id: str
    players: list[Identity]
    version: int = 1
    """The version of the rules by which it is played."""


class RoomInfo(msgspec.Struct):
    """One line of the list of rooms."""

    code: str
    game: str
    name: str
    players: int
    seats: int
    locked: bool
    playing: bool
    walk_in: bool


class _Reply(msgspec.Struct, tag_field="type", omit_defaults=True):
    """A message to a client. docs/reference/protocol.md describes each."""


class Welcome(_Reply, tag="welcome"):
    """The answer to `Hello`."""

    protocol: int
    player: Identity
    token: str
    rooms: list[str]
    """The codes of the rooms whose state follows."""


class RoomState(_Reply, tag="room"):
    """All about one room, sent whenever any of it changes."""

    code: str
    game: str
    name: str
    host: str
    members: list[Member]
    seats: int
    min_seats: int
    options: dict[str, Any]
    locked: bool
    private: bool
    auto_start: bool
    walk_in: bool
    hosted: bool
    """Whether its host has a host's powers. Otherwise the server runs it."""
    rated: bool = False
    """A tournament's or the ladder's room, which closes after its one match."""
    match: Seating | None = None
    """The running match, or else the last one."""
    held: str | None = None
    """Why nothing can be played here until the server has other rules installed."""
    invitation: str | None = None
    """For a room that is private or locked: its code and a long secret, to be sent in place of the code."""
    status: RoomStatus | None = None
    """What is going on, or between matches what the next one needs."""
    waiting_for: list[str] = []
    """The ids of the members from whom it needs that."""
    missing: int = 0
    """How many more players it needs."""
    tournament: str | None = None
    """The id of the tournament of which its match is a part."""
    ref: Ref = None
    slow: bool = False
    """Whether its options allow so much time that its members come and go, and it waits for them."""
    team_sizes: list[int] = []
    """The number of seats that each team has in the next match."""
    fixed_teams: bool = False
    """Whether the host has arranged the teams. Otherwise partners rotate."""


class RoomList(_Reply, tag="rooms"):
    """The answer to `ListRooms`."""

    rooms: list[RoomInfo]
    ref: Ref = None


class Pong(_Reply, tag="pong"):
    """The answer to `Ping`, and to requests that have no other."""

    ref: Ref = None


Parting = Literal["left", "kicked", "absent", "closed"]


class Left(_Reply, tag="left"):
    """The receiver is not in this room any more."""

    code: str
    reason: Parting


class Said(_Reply, tag="chat"):
    """A line of chat."""

    code: str
    player: Identity
    text: str
    team: bool = False
    """Whether only the speaker's team has been sent it."""


class Watchers(_Reply, tag="watchers"):
    """Who is watching a room."""

    code: str
    count: int
    watchers: list[Identity]
    """The first few of them."""
    ref: Ref = None


class ChatHistory(_Reply, tag="chat_history"):
    """The latest lines of a room's chat, the oldest first."""

    code: str
    lines: list[Said]
    ref: Ref = None


class Entrant(msgspec.Struct, omit_defaults=True, gc=False):
    """Somebody who takes part in a tournament."""

    id: str
    name: str
    wins: int
    """Pairings won."""
    bot: str | None = None
    """The level of a house bot."""
    players: list[Identity] = []
    """Those of a team that entered together. Then `id` is the first one's, and `name` has all their names."""


class TournamentState(_Reply, tag="tournament"):
    """All about one tournament, apart from its pairings."""

    id: str
    game: str
    name: str
    status: Status
    host: Identity
    format: Format
    best_of: int
    seats: int
    options: dict[str, Any]
    open: bool
    created: float
    size: int
    entrants: list[Entrant]
    pause_seconds: float = 0
    start_at: float | None = None
    started: float | None = None
    ended: float | None = None
    winners: list[str] = []
    """The ids of those who rank first."""
    held: str | None = None
    """Why nothing is played until the server has other rules installed."""
    official: bool = False
    """Whether it is an organiser's, and so rated."""
    for_people: bool = False
    guests: bool = False
    private: bool = False
    news: str | None = None
    """To a follower: the action that has changed it, or `create`, `schedule`, `hold` or `finish`."""
    about: Identity | None = None
    ref: Ref = None
    baselines: int = 0
    """In a gauntlet, the last so many of the entrants are its baselines."""
    until_sure: bool = False
    budget: int | None = None
    """The most matches that it plays until it is sure. A default is known only once it has started."""
    withheld: bool = False
    """Whether only organisers may watch or replay its matches for now."""
    assignment: str | None = None
    """The assignment whose final it is."""
    teams: list[int] = []
    """Each seat's team, if seats play together. In a cooperative game all are in team 0."""
    together: bool = False
    """Whether an entrant is a whole team, and `seats` counts teams. Otherwise partners rotate."""


PairingStage = Literal["due", "playing", "played"]


class PairingNews(_Reply, tag="pairing"):
    """One leg of a series is about to begin, has begun, or has a result. Lists follow `entrants`."""

    tournament: str
    pairing: int
    round: int
    leg: int
    stage: PairingStage
    entrants: list[Entrant]
    leg_wins: list[int]
    decided: bool
    winners: list[str]
    match: str | None = None
    """None for a walkover."""
    room: str | None = None
    ranks: list[int] = []
    absent: list[str] = []


Stage = Literal[
    "not_started", "needs_ready", "needs_opponents", "starting", "playing", "paused", "needs_round",
    "done", "knocked_out", "withdrawn", "disqualified", "over", "cancelled", "not_entered",
]  # fmt: skip


class NextStep(_Reply, tag="next_step"):
    """Where the receiver stands in a tournament that they are in or host."""

    tournament: str
    game: str
    name: str
    status: Status
    stage: Stage
    for_people: bool = False
    hosting: bool = False
    """Whether they have the host's powers now."""
    won: bool = False
    opponents: list[list[str]] = []
    """The names of the others in each pairing that may come next, or in the first few of many."""
    opponents_ready: bool = False
    """Whether one of those pairings needs only them."""
    leg: int = 0
    seconds: float = 0
    """How long it is until a match that is `starting` begins."""
    room: str | None = None
    always_ready: bool = False


class Error(_Reply, tag="error"):
    """A request has been refused, and has changed nothing."""

    code: Code
    message: str
    ref: Ref = None
    cause: str | None = None


RoomReply = RoomState | Left | Said | ChatHistory | Watchers
Reply = Welcome | RoomReply | Update | RoomList | TournamentState | PairingNews | NextStep | Pong | Error

encode_reply: Callable[[Reply], bytes] = msgspec.json.Encoder().encode
decode_reply: Callable[[bytes], Reply] = msgspec.json.Decoder(Reply).decode
