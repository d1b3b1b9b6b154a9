"""Viewers' streams of updates. Play, reconnecting, watching, gateways and bots all read one."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from msgspec import Raw

from turnhall.engine.match import Match
from turnhall.engine.result import Result
from turnhall.engine.stage import Prompt
from turnhall.engine.updates import NO_EVENTS, Countdown, OpenPrompt, Update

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

    def current(self, now: float) -> Update:
        """The present state, whether or not it has changed."""
        update: Update = news(self.match, (self,), now, always=True)[0][1]
        return update

    def history(self, now: float) -> Update:
        """The present state, with every event that this viewer has been entitled to."""
        self.read = 0
        update = self.current(now)
        update.history = True
        return update


def news(
    match: Match,
    feeds: Collection[Feed],
    now: float,
    always: bool = False,
    pack: Callable[[Update], Any] = lambda update: update,
) -> list[tuple[Any, Any]]:
    """An address and a packed update for each viewer for whom something that they may see has changed.

    This runs after every move, so whatever viewers have in common is worked out once.
    """
    if match.broken:
        return [(address, pack(update)) for address, update in _last_news(match, feeds, always)]
    stage = match.stage
    result = match.result
    wait = None if stage.wait is None else Countdown(round(stage.wait.left(now) * 1000))
    common_view = match.view(None) if feeds and match.one_view else None
    read = written = len(stage.events)
    events, private = NO_EVENTS, stage.private
    updates = []
    for feed in feeds:
        seat = feed.seat
        view = common_view or match.view(seat)
        if feed.read != read or private:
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
        ack = asked = None
        if seat is not None:
            ack = match.acks[seat]
            if prompt is not None:
                ms = round(prompt.clock.left(now) * 1000)
                asked = OpenPrompt(prompt.id, ms, match.listed_moves(seat), prompt.kind, prompt.free)
        update = Update(match.id, view, events, seat, asked, ack, result, wait, match.paused)
        updates.append((feed.address, pack(update)))
    return updates


def _last_news(match: Match, feeds: Iterable[Feed], always: bool) -> list[tuple[Any, Update]]:
    """After a fault the state may be half changed, so each viewer keeps the view that it had."""
    updates = []
    for feed in feeds:
        if always or feed.result is None:
            feed.result = match.result
            ack = None if feed.seat is None else match.acks[feed.seat]
            updates.append(
                (feed.address, Update(match.id, feed.view, NO_EVENTS, feed.seat, None, ack, match.result))
            )
    return updates
