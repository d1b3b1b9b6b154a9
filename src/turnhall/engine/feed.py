"""Viewers' streams of updates. Play, reconnecting, watching, gateways and bots all read one."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Raw

from turnhall.engine.match import Match
from turnhall.engine.result import Result
from turnhall.engine.stage import Prompt
from turnhall.engine.updates import NO_EVENTS, Countdown, Update, decode_events, decode_update

_encode = msgspec.json.Encoder().encode
_OPENING = b'{"type":"update","match":%b,"view":%b,"events":[%b]'


class Feed:
    """What one seat, or the spectators together, were last sent."""

    __slots__ = ("address", "match", "prompt", "read", "result", "seat", "view")

    def __init__(self, match: Match, seat: int | None) -> None:
        self.match = match
        self.seat = seat
        self.address: Any = None
        """Where the driver wants this viewer's updates to go."""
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
        return [] if start == self.read else decode_events(b"[%b]" % stage.events_for(self.seat, start))

    def next(self, now: float) -> Update | None:
        """An update, if anything that this viewer may see has changed."""
        found = news(self.match, (self,), now)
        return decode_update(found[1]) if found else None

    def current(self, now: float) -> Update:
        """The present state, whether or not it has changed."""
        return decode_update(news(self.match, (self,), now, always=True)[1])

    def history(self, now: float) -> Update:
        """The present state, with every event that this viewer has been entitled to."""
        self.read = 0
        update = self.current(now)
        update.history = True
        return update


def news(match: Match, feeds: Collection[Feed], now: float, always: bool = False) -> list[Any]:
    """An address, the JSON of its Update, the next address and so on, for each viewer who has news.

    This runs after every move. So what viewers have in common is worked out once, and the pieces are
    joined as they are, which costs less than encoding an Update around them.
    """
    if match.broken:
        return _last_news(match, feeds, always)
    stage = match.stage
    result = match.result
    closing = _closing(match, now) if result or stage.wait or match.paused else b"}"
    read = written = len(stage.events)
    view = events = opening = b""
    updates: list[Any] = []
    for feed in feeds:
        seat = feed.seat
        if not (view and match.one_view):
            view, opening = match.view(seat), b""
        if feed.read != read or read < stage.public_from:
            read = feed.read
            events, opening = stage.events_for(seat, read), b""
        feed.read = written
        prompt = stage.prompts.get(seat)  # type: ignore[arg-type]
        if not (events or always) and (prompt, result, view) == (feed.prompt, feed.result, feed.view):
            continue
        feed.view = view
        feed.prompt = prompt
        feed.result = result
        opening = opening or _OPENING % (match.quoted_id, view, events)
        own = b"" if seat is None else _seat_and_ack(seat, match.acks[seat])
        if prompt is None or seat is None:
            pieces: tuple[bytes, ...] = opening, own, closing
        else:
            pieces = opening, own, b',"prompt":', match.shown_prompt(seat, prompt, now), closing
        updates += feed.address, b"".join(pieces)
    return updates


@lru_cache(maxsize=1024)
def _seat_and_ack(seat: int, ack: int | None) -> bytes:
    return b',"seat":%d' % seat if ack is None else b',"seat":%d,"ack":%d' % (seat, ack)


def _closing(match: Match, now: float) -> bytes:
    wait = match.stage.wait
    countdown = None if wait is None else Countdown(round(wait.left(now) * 1000))
    fields = {"result": match.result, "wait": countdown, "paused": match.paused}
    return b"," + _encode({name: value for name, value in fields.items() if value})[1:]


def _last_news(match: Match, feeds: Collection[Feed], always: bool) -> list[Any]:
    """After a fault the state may be half changed, so each viewer keeps the view that it had."""
    updates: list[Any] = []
    for feed in feeds:
        if always or feed.result is None:
            feed.result = match.result
            ack = None if feed.seat is None else match.acks[feed.seat]
            update = Update(match.id, Raw(feed.view), NO_EVENTS, feed.seat, None, ack, match.result)
            updates += feed.address, _encode(update)
    return updates
