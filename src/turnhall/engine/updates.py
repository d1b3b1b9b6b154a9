"""What a viewer is sent. Views, events and moves are JSON already, so an update is a snapshot."""

from functools import cache, lru_cache
from typing import Any, Literal

import msgspec
from msgspec import Raw

from turnhall.engine.result import Result

NO_MOVES = Raw()
NO_EVENTS = Raw(b"[]")

Out = Literal["left", "retired"]

decode_events = msgspec.json.Decoder(list[Any]).decode


def as_plain(value: object) -> Any:
    """The lists, dicts and plain values that a client would get from this."""
    return msgspec.json.decode(msgspec.json.encode(value))


class ShownForm(msgspec.Struct, omit_defaults=True):
    """Moves that are described and not listed."""

    schema: dict[str, Any]
    examples: list[Any] | None = None
    """A few legal moves, drawn at random. It is None if every value that fits the schema is legal."""


class OpenPrompt(msgspec.Struct, omit_defaults=True, gc=False):
    """A prompt as its seat is shown it."""

    id: int
    ms: int
    moves: Raw = NO_MOVES
    kind: str | None = None
    free: bool = False
    bank_ms: int = 0
    """How much of `ms`, at the end, is the seat's time bank."""
    forms: Raw = NO_MOVES
    """A list of ShownForm."""


class ShownOptional(msgspec.Struct, gc=False):
    """The moves that a seat may make although nobody waits for them."""

    id: int
    """It stands in place of a prompt's."""
    moves: Raw


class SeatClock(msgspec.Struct, omit_defaults=True, gc=False):
    """One seat's time, as everybody sees it."""

    ms: int
    """Its bank, and while it runs, also what is left of its prompt's own time."""
    running: bool = False


class Countdown(msgspec.Struct, gc=False):
    """The time until the game goes on by itself."""

    ms: int


class Update(msgspec.Struct, tag_field="type", tag="update", omit_defaults=True, gc=False):
    """All that one viewer may see of a match now, and the events since their last update."""

    match: str
    view: Raw
    events: Raw
    seat: int | None = None
    prompt: OpenPrompt | None = None
    ack: int | None = None
    result: Result | None = None
    wait: Countdown | None = None
    paused: bool = False
    history: bool = False
    """Whether `events` goes back to the start of the match."""
    out: Out | None = None
    """Set once the seat has left the match, or has played its whole part."""
    optional: ShownOptional | None = None
    clocks: list[SeatClock] | None = None
    """By seat, in a match with a time bank, unless being asked is a secret."""

    def plain_view(self) -> Any:
        return msgspec.json.decode(self.view)

    def plain_events(self) -> list[Any]:
        return decode_events(self.events)


decode_update = msgspec.json.Decoder(Update).decode


# An Update's JSON is joined from parts, since most of it is JSON already and viewers share much of it.
# The parts are an opening, the viewer's seat, ack and prompt, and a closing. To encode an Update for each
# viewer instead would make a move about 8% slower.

OPENING = b'{"type":"update","match":%b,"view":%b,"events":[%b]'
PLAIN_CLOSING = b"}"
PROMPT_KEY = b',"prompt":'


@cache
def encode_seat(seat: int | None) -> bytes:
    return b"" if seat is None else b',"seat":%d' % seat


@lru_cache(1024)
def encode_ack(ack: int | None) -> bytes:
    return b"" if ack is None else b',"ack":%d' % ack


def encode_closing(result: Result | None, wait_seconds: float | None, paused: bool) -> bytes:
    wait = None if wait_seconds is None else Countdown(round(wait_seconds * 1000))
    fields = {"result": result, "wait": wait, "paused": paused}
    return b"," + msgspec.json.encode({name: value for name, value in fields.items() if value})[1:]


def closing_for_seat(out: Out | None, closing: bytes) -> bytes:
    return b',"out":"%b"%b' % (out.encode(), closing) if out else closing


def closing_with(name: bytes, value: bytes, closing: bytes) -> bytes:
    return b',"%b":%b%b' % (name, value, closing) if value else closing


def merge_updates(texts: list[bytes]) -> bytes:
    """The last of one viewer's updates, with the events of them all."""
    updates = [decode_update(text) for text in texts]
    events = [bytes(update.events)[1:-1] for update in updates]
    updates[-1].events = Raw(b"[%b]" % b",".join(filter(None, events)))
    return msgspec.json.encode(updates[-1])
