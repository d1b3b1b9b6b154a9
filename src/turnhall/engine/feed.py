"""Viewers' streams of updates. Play, reconnecting, watching, gateways and bots all read one."""

from collections.abc import Collection
from math import floor
from typing import Any

import msgspec
from msgspec import Raw

from turnhall.engine.match import Match
from turnhall.engine.result import Result
from turnhall.engine.stage import Prompt
from turnhall.engine.updates import NO_EVENTS, NO_MOVES, Countdown, OpenPrompt, Update

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Update).decode
_NO_VIEW = Raw(b"null")


class Feed:
    """What one seat, or the spectators together, were last sent."""

    __slots__ = ("address", "match", "prompt", "read", "result", "seat", "view")

    def __init__(self, match: Match, seat: int | None) -> None:
        self.match = match
        self.seat = seat
        self.address: Any = None
        """Where the driver wants this viewer's updates to go."""
        self.read = 0
        self.view = _NO_VIEW
        self.prompt: Prompt | None = None
        self.result: Result | None = None

    def skip_events(self) -> None:
        self.read = len(self.match.stage.events)

    def take_events(self) -> Raw:
        """For a viewer who needs no other part of an update just now."""
        stage = self.match.stage
        start, self.read = self.read, len(stage.events)
        return NO_EVENTS if start == self.read else stage.events_for(self.seat, start)

    def next(self, now: float) -> Update | None:
        """An update, if anything that this viewer may see has changed."""
        found = news(self.match, (self,), now)
        return _decode(found[1]) if found else None

    def current(self, now: float) -> Update:
        """The present state, whether or not it has changed."""
        return _decode(news(self.match, (self,), now, always=True)[1])

    def history(self, now: float) -> Update:
        """The present state, with every event that this viewer has been entitled to."""
        self.read = 0
        update = self.current(now)
        update.history = True
        return update


def news(match: Match, feeds: Collection[Feed], now: float, always: bool = False) -> list[Any]:
    """An address, its encoded update, the next address and so on, for each viewer with something new to see.

    This runs after every move, so whatever viewers have in common is worked out once.
    """
    if match.broken:
        return _last_news(match, feeds, always)
    stage = match.stage
    result = match.result
    wait = None if stage.wait is None else Countdown(round(stage.wait.left(now) * 1000.0))
    read = written = len(stage.events)
    events = NO_EVENTS
    view = None
    updates: list[Any] = []
    for feed in feeds:
        seat = feed.seat
        if view is None or not match.one_view:
            view = match.view(seat)
        if feed.read != read or read < stage.public_from:
            read = feed.read
            events = stage.events_for(seat, read)
        feed.read = written
        prompt = stage.prompts.get(seat)  # type: ignore[arg-type]
        if (
            events is NO_EVENTS
            and not always
            and (prompt, result, view) == (feed.prompt, feed.result, feed.view)
        ):
            continue
        feed.view = view
        feed.prompt = prompt
        feed.result = result
        try:
            ack = asked = None
            if seat is not None:
                ack = match.acks[seat]
                if prompt is not None:
                    moves: Any = match.moves(seat, prompt) or NO_MOVES  # a list, as it is encoded at once
                    ms = floor(prompt.left(now) * 1000.0 + 0.5)
                    asked = OpenPrompt(prompt.id, ms, moves, prompt.kind, prompt.free)
            update = Update(match.id, view, events, seat, asked, ack, result, wait, match.paused)
            updates += feed.address, _encode(update)
        except Exception as error:
            match.fail("moves", error)
    return updates


def _last_news(match: Match, feeds: Collection[Feed], always: bool) -> list[Any]:
    """After a fault the state may be half changed, so each viewer keeps the view that it had."""
    updates: list[Any] = []
    for feed in feeds:
        if always or feed.result is None:
            feed.result = match.result
            ack = None if feed.seat is None else match.acks[feed.seat]
            updates += (
                feed.address,
                _encode(Update(match.id, feed.view, NO_EVENTS, feed.seat, None, ack, match.result)),
            )
    return updates
