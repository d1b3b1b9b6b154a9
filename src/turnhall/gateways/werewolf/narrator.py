"""Turns one viewer's updates into frames. It knows nothing that its seat has not been sent."""

from collections.abc import Iterator

import msgspec

from turnhall.engine.errors import Code
from turnhall.engine.game import snake_case
from turnhall.engine.result import Result
from turnhall.engine.updates import Update
from turnhall.games.werewolf.views import (
    Acted,
    DayBegan,
    Phase,
    StepEnded,
    WerewolfEvent,
    WerewolfView,
    Woken,
)
from turnhall.gateways.werewolf import frames
from turnhall.gateways.werewolf.questions import UNSPOKEN_MOVES, Question, Questions, question_in
from turnhall.protocol.replies import Seating
from turnhall.protocol.requests import Move


class _EngineEvent(msgspec.Struct, tag_field="type", tag=snake_case):
    """The base of the events that any game can have. Only their type matters here."""


class Paused(_EngineEvent):
    """The host has stopped the clocks."""


class Resumed(_EngineEvent):
    """The clocks run again."""


class Extended(_EngineEvent):
    """The host has given more time."""


class Left(_EngineEvent):
    """A player has left the match."""


class TimedOut(_EngineEvent):
    """This seat's prompt has run out."""


_Event = WerewolfEvent | Paused | Resumed | Extended | Left | TimedOut
_decode_events = msgspec.json.Decoder(list[_Event]).decode
_decode_view = msgspec.json.Decoder(WerewolfView | None).decode

_PAUSED = frames.error(Code.PAUSED, "the game is paused; anything that you are asked is repeated afterwards")


class Narrator:
    """Remembers what one client has been told, to work out which frames each update calls for."""

    def __init__(self, earlier: Seating | None) -> None:
        """`earlier` is the match that the room had when the client entered."""
        self.questions = Questions()
        self.playing = False
        """Whether the client has a seat in a running match."""
        self.unspoken: Move | None = None
        """The answer to an open prompt that this wire cannot put, which is to be given for the client."""
        self.deck: list[int] | None = None
        """The deck of the last match, unless the host has chosen one since."""
        self._earlier = earlier and earlier.id
        self._match = ""
        self._names: list[str] = []
        """The names by seat, as they were when the match was first shown."""
        self._ended_turns = 0
        self._open_hunt: int | None = None
        self._ended_hunt: int | None = None
        """The Hunter's turn in the last match. Nothing waits for its confirmation, so that may come late."""

    def has_ended(self, turn: int | None) -> bool:
        """Whether this turn has had its ACTION_END. With None, whether any turn has."""
        return 1 <= (1 if turn is None else turn) <= self._ended_turns

    def may_be_confirmed(self, turn: int | None) -> bool:
        return self.has_ended(turn) or (self._ended_hunt is not None and turn in (None, self._ended_hunt))

    def tell(self, update: Update, names: list[str]) -> Iterator[bytes]:
        """Yield the frames for an update. `names` are in the order of the seats."""
        view: WerewolfView | None = _decode_view(update.view)
        first, self._match = update.match != self._match, update.match
        was_playing, self.playing = self.playing, update.seat is not None and update.result is None
        before, question = self.questions.open, question_in(update, view) if view else None
        self.questions.follow(update, question)
        self.unspoken = None
        if view and view.phase in UNSPOKEN_MOVES and update.prompt and not update.paused:
            self.unspoken = Move(update.match, update.prompt.id, UNSPOKEN_MOVES[view.phase])
        if first:
            self._names = names
        if first and view:
            self.deck = view.deck
        if update.seat is None or not (first or was_playing):
            return
        if update.result:
            self._ended_hunt, self._open_hunt = self._open_hunt, None
            if self._ended_hunt:
                yield frames.action_end(self._ended_hunt)
            yield _ending(self._names, view, update.result)
            return
        assert view is not None
        self._open_hunt = view.steps + 1 if view.phase is Phase.HUNT else None
        if first:
            self._ended_turns = 0
            yield frames.game_start(self._names, update.seat, view)
        if first and update.match == self._earlier:
            yield from self._catch_up(update, view)
        else:
            yield from self._news(update, question, is_new=question != before)

    def _catch_up(self, update: Update, view: WerewolfView) -> Iterator[bytes]:
        question = self.questions.open
        if view.phase is not Phase.READING:
            self._ended_turns = view.steps if view.step is None else view.step - (view.phase is Phase.NIGHT)
        for action in view.actions:
            yield from frames.action_info(action)
        if view.phase in (Phase.DAY, Phase.HUNT) and not (question and question.kind == "vote"):
            yield frames.night_end(_ms(update) if view.phase is Phase.DAY else 0)
        if question:
            yield _put(question, _ms(update))
        if update.paused:
            yield _PAUSED

    def _news(self, update: Update, question: Question | None, is_new: bool) -> Iterator[bytes]:
        events = _decode_events(update.events)
        # A confirmation or a vote is announced by its event, and a selection by the last waking, if any.
        unasked = question if question and question.kind == "select" and is_new else None
        wakings = [event for event in events if isinstance(event, Woken)]
        repeat = not events  # An update without events gives back time that a failing disk has cost.
        for event in events:
            match event:
                case Woken() if unasked and event is wakings[-1]:
                    yield _put(unasked, _ms(update))
                    unasked = None
                case Woken():
                    yield frames.action_start(event.step, event.role, [], _ms(update))
                case Acted():
                    yield from frames.action_info(event.action)
                case StepEnded():
                    self._ended_turns = event.step
                    yield frames.action_end(event.step)
                case DayBegan():
                    yield frames.night_end(round(event.seconds * 1000))
                case Paused():
                    yield _PAUSED
                case Resumed() | Extended():
                    repeat = True
        if question and (unasked or (repeat and not is_new)):
            yield _put(question, _ms(update))


def _put(question: Question, ms: int) -> bytes:
    if question.role:
        return frames.action_start(question.turn, question.role, question.options, ms)
    return frames.night_end(ms) if question.kind == "vote" else frames.action_end(question.turn)


def _ms(update: Update) -> int:
    clock = update.prompt or update.wait
    return max(clock.ms, 0) if clock else 0


def _ending(names: list[str], view: WerewolfView | None, result: Result) -> bytes:
    if view is None or view.reveal is None:
        return frames.error("aborted", result.reason or "the game is over, and cannot be shown")
    return frames.game_result(names, view.reveal, result)
