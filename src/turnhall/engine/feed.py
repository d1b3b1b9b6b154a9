"""Viewers' streams of updates. Play, reconnecting, watching, gateways and bots all read one."""

from collections.abc import Collection
from functools import cache
from typing import Any

import msgspec
from msgspec import Raw

from turnhall.engine.match import Match
from turnhall.engine.result import Result
from turnhall.engine.stage import Prompt
from turnhall.engine.updates import NO_EVENTS, Countdown, Update, decode_events, decode_update

_encode = msgspec.json.Encoder().encode
_MATCH = b'{"type":"update","match":'
_ACK = b',"ack":%d'
_EARLY_ACKS = [_ACK % ack for ack in range(1000)]


class Feed:
    """What one seat, or the spectators together, were last sent."""

    __slots__ = ("address", "match", "prompt", "read", "result", "seat", "seat_field", "turns_only", "view")

    def __init__(self, match: Match, seat: int | None) -> None:
        self.match = match
        self.seat = seat
        self.seat_field = _seat_field(seat)
        self.address: Any = None
        """Where the driver wants this viewer's updates to go."""
        self.turns_only = False
        """Whether the seat wants news only when it has something to do, as a bot does."""
        self.read = 0
        self.view = b"null"
        self.prompt: Prompt | None = None
        self.result: Result | None = None

    def skip_events(self) -> None:
        self.read = len(self.match.stage.events)

    def take_events(self) -> list[Any]:
        """For a viewer who needs no other part of an update just now."""
        stage = self.match.stage
        start, self.read = self.read, len(stage.events)
        if start == self.read:
            return []
        return decode_events(b"[%b]" % b",".join(stage.events_for(self.seat, start)))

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
    """For each viewer who has news, add their address and the JSON of their Update to the outbox.

    This runs after every move. So what viewers have in common is worked out once, and the pieces are
    joined as they are, which costs less than encoding an Update around them.
    """
    stage, result, closing = match.stage, match.result, b"}"
    if result or stage.wait or match.paused:
        if match.broken:
            _last_news(match, feeds, outbox, always)
            return
        closing = _closing(match, now)
    written = len(stage.events)
    view = b""
    shared_from = -1  # whoever has read this far gets the same opening as the viewer before
    for feed in feeds:
        seat = feed.seat
        prompt = stage.prompts.get(seat)  # type: ignore[arg-type]
        if feed.turns_only and prompt is None and not always and _can_wait(match, feed):
            continue
        if feed.read != shared_from:
            if not (view and match.one_view):
                view = match.view(seat)
            read = feed.read
            public = read >= stage.public_from
            events = b",".join(stage.events[read:] if public else stage.events_for(seat, read))
            opening = b"".join((_MATCH, match.quoted_id, b',"view":', view, b',"events":[', events, b"]"))
            shared_from = read if public and match.one_view else -1
        feed.read = written
        if events or always or (prompt, result, view) != (feed.prompt, feed.result, feed.view):
            feed.view = view
            feed.prompt = prompt
            feed.result = result
            ack = None if seat is None else match.acks[seat]
            acked = b"" if ack is None else _EARLY_ACKS[ack] if ack < len(_EARLY_ACKS) else _ACK % ack
            if prompt is None or seat is None:
                update = b"".join((opening, feed.seat_field, acked, closing))
            else:
                shown = match.shown_prompt(seat, prompt, now)
                update = b"".join((opening, feed.seat_field, acked, b',"prompt":', shown, closing))
            outbox.append(feed.address)
            outbox.append(update)


def _can_wait(match: Match, feed: Feed) -> bool:
    """For a seat with no prompt. It hears of the opening, the end, and a prompt that closed unanswered."""
    answered = feed.prompt is None or feed.prompt.id == match.acks[feed.seat]  # type: ignore[index]
    return answered and match.result is None and len(match.log) > 0


@cache
def _seat_field(seat: int | None) -> bytes:
    return b"" if seat is None else b',"seat":%d' % seat


def _closing(match: Match, now: float) -> bytes:
    wait = match.stage.wait
    countdown = None if wait is None else Countdown(round(wait.left(now) * 1000))
    fields = {"result": match.result, "wait": countdown, "paused": match.paused}
    return b"," + _encode({name: value for name, value in fields.items() if value})[1:]


def _last_news(match: Match, feeds: Collection[Feed], outbox: list[Any], always: bool) -> None:
    """After a fault the state may be half changed, so each viewer keeps the view that it had."""
    for feed in feeds:
        if always or feed.result is None:
            feed.result = match.result
            ack = None if feed.seat is None else match.acks[feed.seat]
            update = Update(match.id, Raw(feed.view), NO_EVENTS, feed.seat, None, ack, match.result)
            outbox += feed.address, _encode(update)
