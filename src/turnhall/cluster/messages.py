"""What one node says to another.

With any change that an older node would misread, raise `MESSAGE_VERSION` in `store/postgres/lease.py`.
"""

import msgspec

from turnhall.engine.errors import Code
from turnhall.hall.sessions.players import Traits
from turnhall.protocol import requests as ask
from turnhall.store.records import PlayerRecord


class _Message(msgspec.Struct, tag=True, array_like=True, gc=False):
    """A message is sent as an array, with its class's name first."""


# Between nodes.


class Synced(_Message):
    """All that a newcomer must know has been said."""


class Farewell(_Message):
    """The sender is stopping. It has not acted on any request that it has not reported `Done`."""


class Ended(_Message):
    """The sender has seen that this lease is gone, and may go on to speak for its rooms."""

    node: int


class StoreChanged(_Message):
    """There is something new in the store."""


class Coordinating(_Message):
    """The sender is the coordinator."""


class Held(_Message):
    """A rated match is held for this reason, or without one, goes on."""

    match: str
    reason: str | None


class WrongCode(_Message):
    """Somebody at this address has asked the sender for a room that does not exist."""

    address: str


# About the sender's connections, each known by the stamp of its hello.


class Present(_Message):
    """A connection has said hello."""

    stamp: int
    player: PlayerRecord
    traits: Traits
    address: str
    history: bool
    concurrency: int
    turns_only: bool = False
    device: str = ""


class Wishes(_Message):
    """What a connection follows, and for which ladders it queues."""

    stamp: int
    follow: ask.Follow | None
    ladders: frozenset[str]


class Gone(_Message):
    """A connection has closed."""

    stamp: int


class Renamed(_Message):
    """A player has taken another name."""

    player: str
    name: str


# Requests and replies.


class Ask(_Message):
    """A request of one of the sender's connections, for the receiver to handle."""

    stamp: int
    request: bytes
    """A `Relayed`, as JSON."""


class Tell(_Message):
    """A reply to some of the receiver's connections."""

    stamps: list[int]
    reply: bytes


class Done(_Message):
    """So many more of the receiver's requests have had all their replies."""

    count: int


class Call(_Message):
    """A call of a remote method."""

    number: int
    name: str
    arguments: bytes
    """A JSON object, by the names of the parameters."""


class Answer(_Message):
    """The result of the `Call` with this number, or its refusal."""

    number: int
    result: bytes = b""
    refusal: tuple[Code, str, str | None] | None = None
    declined: bool = False
    """The sender is stopping, and has done nothing."""


Message = (
    Synced | Farewell | Ended | StoreChanged | Coordinating | Held | WrongCode
    | Present | Wishes | Gone | Renamed
    | Ask | Tell | Done | Call | Answer
)  # fmt: skip


class Rejoin(msgspec.Struct, tag_field="type", tag="rejoin"):
    """The client believes that it is in this room. Make it so for a watcher, or else say if it is not."""

    code: str
    watching: bool = False
    match: str | None = None
    """The match that the client last heard of in that room."""


class Repeat(msgspec.Struct, tag_field="type", tag="repeat"):
    """Its owner died without an answer. If it did count, no error is due."""

    request: ask.Move | ask.Resign


Relayed = ask.Request | Rejoin | Repeat
