"""One viewer's stream of updates. Play, reconnecting, watching, gateways and bots all read one."""

from msgspec import Raw

from turnhall.engine.match import Match
from turnhall.engine.stage import Prompt
from turnhall.engine.updates import NO_MOVES, Countdown, OpenPrompt, Update


class Feed:
    __slots__ = ("_ended", "_match", "_match_id", "_prompt", "_read", "_view", "seat")

    def __init__(self, match: Match, match_id: str, seat: int | None) -> None:
        self.seat = seat
        self._match = match
        self._match_id = match_id
        self._read = 0
        self._view = b"null"
        self._prompt: Prompt | None = None
        self._ended = False

    def skip_events(self) -> None:
        self._read = len(self._match.stage.events)

    def history(self, now: float) -> Update:
        """The present state, with every event that this viewer has been entitled to."""
        self._read = 0
        update = self.current(now)
        update.history = True
        return update

    def current(self, now: float) -> Update:
        """The present state, whether or not it has changed."""
        update = self.news(now, always=True)
        assert update is not None
        return update

    def news(self, now: float, always: bool = False) -> Update | None:
        """An update, unless nothing that this viewer may see has changed since its last."""
        match, seat = self._match, self.seat
        stage = match.stage
        if match.broken:  # the state may be half changed, so nothing more is taken from it
            view, events = self._view, []
        else:
            view = match.view(seat)
            events = [
                event
                for event, audience in stage.events[self._read :]
                if audience is None or seat in audience
            ]
        self._read = len(stage.events)
        prompt = None if seat is None else stage.prompts.get(seat)
        ended = match.result is not None
        if not (events or always) and (view, prompt, ended) == (self._view, self._prompt, self._ended):
            return None
        self._view, self._prompt, self._ended = view, prompt, ended

        update = Update(self._match_id, Raw(view), events, seat, None, None, match.result, None, match.paused)
        if seat is not None:
            update.ack = match.acks[seat]
            if prompt is not None:
                moves = match.listed_moves(seat)
                ms = round(prompt.clock.left(now) * 1000)
                update.prompt = OpenPrompt(
                    prompt.id, ms, Raw(moves) if moves else NO_MOVES, prompt.kind, prompt.free
                )
        if stage.wait is not None:
            update.wait = Countdown(round(stage.wait.left(now) * 1000))
        return update
