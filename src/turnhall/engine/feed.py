"""Viewers' streams of updates. Play, reconnecting, watching, gateways and bots all read one."""

from collections.abc import Iterable
from typing import Any

from msgspec import Raw

from turnhall.engine.match import Match
from turnhall.engine.stage import Prompt
from turnhall.engine.updates import Countdown, OpenPrompt, Update

NO_EVENTS = Raw(b"[]")


class Feed:
    """What one seat, or the spectators together, were last sent."""

    __slots__ = ("address", "ended", "match", "prompt", "read", "seat", "view")

    def __init__(self, match: Match, seat: int | None) -> None:
        self.match = match
        self.seat = seat
        self.address: Any = None
        """Where the driver wants this viewer's updates to go."""
        self.read = 0
        self.view = Raw(b"null")
        self.prompt: Prompt | None = None
        self.ended = False

    def skip_events(self) -> None:
        self.read = len(self.match.stage.events)

    def current(self, now: float) -> Update:
        """The present state, whether or not it has changed."""
        return news(self.match, (self,), now, always=True)[0][1]

    def history(self, now: float) -> Update:
        """The present state, with every event that this viewer has been entitled to."""
        self.read = 0
        update = self.current(now)
        update.history = True
        return update


def news(match: Match, feeds: Iterable[Feed], now: float, always: bool = False) -> list[tuple[Any, Update]]:
    """An address and an update for each viewer for whom something that they may see has changed.

    This runs after every move, so whatever viewers have in common is worked out once.
    """
    if match.broken:
        return _last_news(match, feeds, always)
    stage, result = match.stage, match.result
    ended, written = result is not None, len(stage.events)
    wait = None if stage.wait is None else Countdown(round(stage.wait.left(now) * 1000))
    common_view = match.one_view and match.view(None)
    read, events, updates = written, NO_EVENTS, []
    for feed in feeds:
        seat = feed.seat
        view = common_view or match.view(seat)
        if stage.private or feed.read != read:
            read = feed.read
            visible = stage.events_for(seat, read) if stage.private else stage.events[read:]
            events = Raw(b"[" + visible[1:] + b"]") if visible else NO_EVENTS
        feed.read = written
        prompt = stage.prompts.get(seat)  # type: ignore[arg-type]
        if (
            events is NO_EVENTS
            and not always
            and (prompt, ended, view) == (feed.prompt, feed.ended, feed.view)
        ):
            continue
        feed.view, feed.prompt, feed.ended = view, prompt, ended
        ack = asked = None
        if seat is not None:
            ack = match.acks[seat]
            if prompt is not None:
                ms = round(prompt.clock.left(now) * 1000)
                asked = OpenPrompt(prompt.id, ms, match.listed_moves(seat), prompt.kind, prompt.free)
        updates.append(
            (feed.address, Update(match.id, view, events, seat, asked, ack, result, wait, match.paused))
        )
    return updates


def _last_news(match: Match, feeds: Iterable[Feed], always: bool) -> list[tuple[Any, Update]]:
    """After a fault the state may be half changed, so each viewer keeps the view that it had."""
    updates = []
    for feed in feeds:
        if always or not feed.ended:
            feed.ended = True
            ack = None if feed.seat is None else match.acks[feed.seat]
            updates.append(
                (feed.address, Update(match.id, feed.view, NO_EVENTS, feed.seat, None, ack, match.result))
            )
    return updates
