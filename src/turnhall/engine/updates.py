"""What a viewer is sent. Views, events and moves are JSON already, so an update is a snapshot."""

from typing import Any

import msgspec
from msgspec import Raw

from turnhall.engine.result import Result

NO_MOVES = Raw()
NO_EVENTS = Raw(b"[]")

decode_events = msgspec.json.Decoder(list[Any]).decode


class OpenPrompt(msgspec.Struct, omit_defaults=True, gc=False):
    """A prompt as its seat is shown it."""

    id: int
    ms: int
    moves: Raw = NO_MOVES
    kind: str | None = None
    free: bool = False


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

    def plain_view(self) -> Any:
        return msgspec.json.decode(self.view)

    def plain_events(self) -> list[Any]:
        return decode_events(self.events)


decode_update = msgspec.json.Decoder(Update).decode


def merge_updates(texts: list[bytes]) -> bytes:
    """The last of one viewer's updates, with the events of them all."""
    updates = [decode_update(text) for text in texts]
    events = [bytes(update.events)[1:-1] for update in updates]
    updates[-1].events = Raw(b"[%b]" % b",".join(filter(None, events)))
    return msgspec.json.encode(updates[-1])
