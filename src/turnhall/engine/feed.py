"""Decides what each viewer may see, and whether that is news to them.

Play, reconnecting, watching, gateways and bots all read a feed, so this is the one guard on a game's secrets.
A viewer gets its own view, the events whose audience it is in, and its own prompt, ack and optional moves.
It gets nothing at all unless one of those has changed. `updates.py` turns the parts into JSON.
"""

from collections.abc import Collection
from typing import Any

import msgspec

from turnhall.engine.match import Match
from turnhall.engine.result import Result
from turnhall.engine.stage import Prompt
from turnhall.engine.updates import (
    OPENING,
    PLAIN_CLOSING,
    PROMPT_KEY,
    Update,
    closing_for_seat,
    closing_with,
    decode_update,
    encode_ack,
    encode_closing,
    encode_seat,
)

_encode = msgspec.json.Encoder().encode


class Feed:
    """What one seat, or the spectators together, were last sent."""

    __slots__ = (
        "address", "match", "more", "prompt", "read", "result", "seat", "seat_json", "turns_only", "view",
    )  # fmt: skip

    def __init__(self, match: Match, seat: int | None) -> None:
        self.match = match
        self.seat = seat
        self.seat_json = encode_seat(seat)
        self.address: Any = None
        """Where the driver wants this viewer's updates to go."""
        self.turns_only = False
        """Whether the seat wants news only when it has something to do, as a bot does."""
        self.read = 0
        """How many of the match's events it has been sent, or has passed over."""
        self.view = b"null"
        self.prompt: Prompt | None = None
        self.result: Result | None = None
        self.more: tuple[bytes, object] = b"", None
        """Its optional moves as JSON, and what decides the clocks."""

    def skip_events(self) -> None:
        self.read = len(self.match.stage.events)

    def take_events(self) -> bytes:
        """A JSON array or nothing, for a viewer who needs no other part of an update just now."""
        stage = self.match.stage
        start, self.read = self.read, len(stage.events)
        if start == self.read:
            return b""
        return stage.encoded_events(self.seat, start)

    def next(self, now: float) -> Update | None:
        """An update, if anything that this viewer may see has changed."""
        found: list[Any] = []
        news(self.match, (self,), now, found)
        return decode_update(found[1]) if found else None

    def current(self, now: float) -> Update:
        """The present state, whether or not it has changed."""
        found: list[Any] = []
        news(self.match, (self,), now, found, always=True)
        return decode_update(found[1])

    def history(self, now: float) -> Update:
        """The present state, with every event that this viewer has been entitled to."""
        self.read = 0
        update = self.current(now)
        update.history = True
        return update


def news(match: Match, feeds: Collection[Feed], now: float, outbox: list[Any], always: bool = False) -> None:
    """For each viewer who has news, add their address and the JSON of their Update to the outbox."""
    stage, result, closing = match.stage, match.result, PLAIN_CLOSING
    if result or stage.wait or match.paused:
        closing = encode_closing(result, stage.wait.left(now) if stage.wait else None, match.paused)
    shows_more, written = match.shows_more, len(stage.events)
    all_close_alike = not (shows_more or stage.departed or stage.retired)
    view, same_from = b"", -1  # Whoever has read exactly this far may see the same as the viewer before.
    for feed in feeds:
        seat = feed.seat
        prompt = stage.prompts.get(seat)  # type: ignore[arg-type]  # Spectators have none.
        if feed.turns_only and prompt is None and not always and _can_wait(match, feed):
            continue
        if feed.read != same_from:
            if match.broken:  # The state may be half changed, so each viewer keeps the view that it had.
                view, events = feed.view, b""
            else:
                view = view if view and match.one_view else match.view(seat)
                events = b",".join(stage.events_for(seat, feed.read))
                same_from = feed.read if match.one_view and feed.read >= stage.public_from else -1
            opening = OPENING % (match.quoted_id, view, events)
        feed.read = written
        has_news = (shows_more and _note_more(match, feed)) or events or always
        if not has_news and view == feed.view and prompt is feed.prompt and result is feed.result:
            continue
        feed.view, feed.prompt, feed.result = view, prompt, result
        end = closing if all_close_alike else _own_closing(match, feed, now, closing)
        ack = b"" if seat is None else encode_ack(match.acks[seat])
        if prompt is None or seat is None:
            update = b"".join((opening, feed.seat_json, ack, end))
        else:
            shown = match.shown_prompt(seat, prompt, now)
            update = b"".join((opening, feed.seat_json, ack, PROMPT_KEY, shown, end))
        outbox.append(feed.address)
        outbox.append(update)


def _note_more(match: Match, feed: Feed) -> bool:
    """Returns whether the viewer's optional moves, or the clocks that run, have changed."""
    optional = b"" if feed.seat is None else match.shown_optional(feed.seat)
    running = [*match.stage.prompts.values()] if match.banks and not match.banks.secret else None
    earlier, feed.more = feed.more, (optional, running)
    return feed.more != earlier


def _own_closing(match: Match, feed: Feed, now: float, closing: bytes) -> bytes:
    if match.banks and not match.banks.secret:
        closing = closing_with(b"clocks", _encode(match.banks.clocks(match.stage, now)), closing)
    closing = closing_with(b"optional", feed.more[0], closing)
    return closing if feed.seat is None else closing_for_seat(match.stage.out(feed.seat), closing)


def _can_wait(match: Match, feed: Feed) -> bool:
    """For a seat with no prompt. It hears of the opening, the end, and a prompt that closed unanswered.

    It also hears when its optional moves change.
    """
    if match.optional and feed.seat is not None and match.shown_optional(feed.seat) != feed.more[0]:
        return False
    answered = feed.prompt is None or feed.prompt.id == match.acks[feed.seat]  # type: ignore[index]
    return answered and match.result is None and len(match.log) > 0
