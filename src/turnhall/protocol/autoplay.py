"""A bot as a client, without the I/O: replies go in and requests come out.

House bots inside the server and the bot library outside it are both this class. It expects `history`
in the first update after it has missed any.

An optional move is pending until an update shows that its number is used up, or it is refused. Until then
the bot is asked nothing more in that match, and after a reconnection the same move is sent again. The server
makes it only once.

A language model is asked again when its move is illegal. Its endpoint's failure is raised, and resigns
nothing.
"""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

from msgspec import Raw, json, structs

from turnhall import limits
from turnhall.catalog import RulesLoader
from turnhall.engine.bots import OUT_OF_TURN_SECONDS, Answer, Bot, BotFault, BotSeat, Turn
from turnhall.engine.errors import Code, Refused
from turnhall.engine.out_of_turn import OptionalNews, check_out_of_turn, is_optional
from turnhall.engine.rng import Rng
from turnhall.engine.seen import Rules
from turnhall.engine.updates import NO_MOVES, Update
from turnhall.protocol.model_player import ModelPlayer
from turnhall.protocol.replies import Error, Left, Reply, RoomState, Seating, Welcome
from turnhall.protocol.requests import Move, Resign

log = logging.getLogger(__name__)

_OPTIONAL_MARK = " optional "
"""It stands in the `ref` of an optional move, between the match and a count."""


class _Seat:
    """The bot's place in one room's current match."""

    def __init__(self, match: str, bot: BotSeat, model: ModelPlayer | None) -> None:
        self.match = match
        self.bot = bot
        self.model = model
        """It answers in place of the bot, whose seat only puts the questions."""
        self.events_seen = 0
        self.answer: Move | Resign | None = None
        self.answered = 0
        self.thinking: Iterator[Answer | Future[Any] | None] | None = None
        self.in_flight = False
        self.latest = _NO_PROMPT, 0.0
        """The last update, and when it came."""
        self.shown = _NO_PROMPT
        """The update that the bot was last asked about."""
        self.news = OptionalNews() if bot.plays_out_of_turn else None
        self.optional: Move | None = None
        """The optional move that is pending."""
        self.optional_in_flight = False
        self.optional_count = 0


class Autoplay:
    """Plays one player's matches: `hear` takes each reply, and `act` returns the next move to send."""

    def __init__(
        self,
        bot_for: Callable[[str], Bot],
        rng: Rng,
        clock: Callable[[], float],
        rules_for: Callable[[str, int], Rules] = RulesLoader,
        repeatable: bool = False,
        model_for: Callable[[str, Seating], ModelPlayer] | None = None,
    ) -> None:
        """If `repeatable`, a move's luck depends only on `rng`, the seat and the prompt's number. So it is
        the same in another match, and after a restart."""
        self._repeatable = repeatable
        self._model_for = model_for
        self._rules_for = rules_for
        self._bot_for = bot_for
        self._rng = rng
        self._clock = clock
        self._matches: dict[str, str] = {}  # by room
        self._seats: dict[str, _Seat] = {}  # by match
        self._asked: dict[str, tuple[Update, float]] = {}  # by match, the longest waiting first
        self._unhurried: dict[str, _Seat] = {}
        """By match: who is to be called out of turn, or to send an optional move again."""
        self.requests: dict[str, Future[Any]] = {}
        """By match: the requests that a model waits for. While there are any, call `collect` now and then."""

    @property
    def busy(self) -> bool:
        """Whether `act` has something to do."""
        return bool(self._asked or self._unhurried)

    def collect(self) -> None:
        """Go on with the matches whose requests have ended. Raises the failure of one that was too late."""
        for match in [match for match, request in self.requests.items() if request.done()]:
            self.requests.pop(match).result()
            if seat := self._seats.get(match):
                self._schedule(seat)

    def hear(self, reply: Reply, arrived: float | None = None) -> None:
        """A prompt's time runs from when it `arrived`, if that was before now."""
        match reply:
            case Update():
                self._on_update(reply, arrived)
            case RoomState(match=seating) if seating and self._matches.get(reply.code) != seating.id:
                self._forget(self._matches.get(reply.code))
                self._matches[reply.code] = seating.id
                bot, rng = self._bot_for(reply.game), self._rng.fork(seating.id)
                rules = self._rules_for(reply.game, seating.version)
                seated = BotSeat(
                    bot, reply.game, reply.options, len(seating.players), rng, rules, teams_at(seating)
                )
                self._seats[seating.id] = _Seat(
                    seating.id, seated, self._model_for and self._model_for(reply.game, seating)
                )
            case Welcome():
                for code in self._matches.keys() - reply.rooms:  # These closed while the link was down.
                    self._forget(self._matches.pop(code))
            case Left():
                self._forget(self._matches.pop(reply.code, None))
            case Error(ref=str(match)) if match in self._seats:
                self._on_error(self._seats[match], reply)
            case Error(ref=str(ref)) if seat := self._seats.get(ref.partition(_OPTIONAL_MARK)[0]):
                self._on_optional_refused(seat, reply)

    def act(self) -> Move | Resign | None:
        """Answer the prompt that has waited longest, or take a step of thought and return None.

        The bot is asked once, however often its answer is sent.
        """
        if not self._asked:
            return self._act_unhurried(self._unhurried.pop(next(iter(self._unhurried))))
        match = next(iter(self._asked))
        update, since = self._asked[match]
        seat = self._seats[match]
        try:
            if update.prompt and update.prompt.id != seat.answered and not isinstance(seat.answer, Resign):
                seat.answered, seat.in_flight = update.prompt.id, False
                turn, prompt = self._turn(seat, update, since), update.prompt
                seat.thinking = (
                    seat.model.answer(turn, prompt.id, prompt.free)
                    if seat.model
                    else seat.bot.answer_in_steps(turn)
                )
            if seat.thinking:
                if (answer := next(seat.thinking)) is None:
                    return None
                if isinstance(answer, Future):
                    self.requests[match] = answer
                    del self._asked[match]
                    return None
                move, note = answer
                shown = seat.shown
                if (
                    shown.optional
                    and shown.prompt
                    and is_optional(move, shown.optional.moves, shown.prompt.moves)
                ):
                    del self._asked[match]
                    seat.thinking, seat.answered = None, 0  # Its prompt is still open.
                    return self._make_optional(seat, shown.optional.id, move, note)
                seat.answer = Move(match, seat.answered, move, _cut(note), ref=match)
        except Exception as error:
            if seat.model:
                raise
            seat.answer = _resignation(match, error)
        del self._asked[match]
        seat.thinking, seat.in_flight = None, True
        return seat.answer

    def _act_unhurried(self, seat: _Seat) -> Move | Resign | None:
        if seat.optional:
            seat.optional_in_flight = True
            return seat.optional
        update, since = seat.latest
        assert update.optional is not None
        began = self._clock()
        try:
            move, note = seat.bot.answer(self._turn(seat, update, since))
            if self._clock() - began > OUT_OF_TURN_SECONDS:
                log.warning(
                    "The bot was late out of turn, and is not called so again in match %s", seat.match
                )
                seat.news = None
            elif move is not None:
                check_out_of_turn(move, update.optional.moves)
                return self._make_optional(seat, update.optional.id, move, note)
        except Exception as error:
            seat.answer, seat.in_flight = _resignation(seat.match, error), True
            return seat.answer
        return None

    def _turn(self, seat: _Seat, update: Update, since: float) -> Turn:
        seat.shown = update
        turn = seat.bot.turn(update, waited=self._clock() - since)
        if seat.news:
            seat.news.note_shown(update.optional.moves if update.optional else NO_MOVES)
        if self._repeatable:
            occasion = f"{update.seat} {update.prompt.id if update.prompt else f'after {update.ack}'}"
            occasion += f" {update.optional.id}" if update.optional else ""
            return structs.replace(turn, rng=self._rng.fork(occasion))
        return turn

    def _make_optional(self, seat: _Seat, number: int, move: object, note: str | None) -> Move:
        seat.optional_count += 1
        ref = f"{seat.match}{_OPTIONAL_MARK}{seat.optional_count}"
        seat.optional, seat.optional_in_flight = Move(seat.match, number, move, _cut(note), ref=ref), True
        return seat.optional

    def _on_update(self, update: Update, arrived: float | None) -> None:
        seat = self._seats.get(update.match)
        if seat is None or update.seat is None:
            return
        if update.result is not None:
            self._forget(update.match)
            return
        news = json.encode(update.plain_events()[seat.events_seen :]) if update.history else update.events
        seat.events_seen += seat.bot.observe(news)
        if update.history:  # The connection is new, so what was sent on the old one has arrived or is lost.
            seat.in_flight = seat.optional_in_flight = False
        if seat.optional and not (update.optional and update.optional.id == seat.optional.prompt):
            seat.optional = None
        seat.latest = update, self._clock() if arrived is None else arrived
        self._schedule(seat)

    def _schedule(self, seat: _Seat) -> None:
        update, match = seat.latest[0], seat.match
        if isinstance(seat.answer, Resign):  # Whatever it is asked, it sends that again if need be.
            self._unhurried.pop(match, None)
            if (update.prompt or not seat.in_flight) and not (update.paused or update.out):
                self._asked[match] = seat.latest
            return
        if update.prompt is None or update.paused or seat.optional:
            self._asked.pop(match, None)
        elif update.prompt.id != seat.answered or not seat.in_flight:
            self._asked[match] = seat.latest
        if seat.news or seat.optional or self._unhurried:
            is_news = seat.news and seat.news.is_news(update.optional.moves if update.optional else NO_MOVES)
            is_called = is_news and not (update.prompt or update.out)
            if not update.paused and (not seat.optional_in_flight if seat.optional else is_called):
                self._unhurried[match] = seat
            else:
                self._unhurried.pop(match, None)

    def _on_optional_refused(self, seat: _Seat, error: Error) -> None:
        if seat.optional is None or error.ref != seat.optional.ref:
            return
        if error.code in (Code.PAUSED, Code.UNAVAILABLE):
            seat.optional_in_flight = False
            return
        seat.optional = None
        update, since = seat.latest
        if update.optional == seat.shown.optional:  # The bot would only make the same move again.
            seat.latest = structs.replace(update, optional=None), since
        self._schedule(seat)

    def _on_error(self, seat: _Seat, error: Error) -> None:
        if error.code in (Code.PAUSED, Code.UNAVAILABLE):
            seat.in_flight = False  # An update follows when play goes on.
        elif error.code == Code.ILLEGAL_MOVE and seat.model and seat.model.refused(error.message):
            seat.answered = 0
            self._schedule(seat)
        elif error.code != Code.STALE_PROMPT:
            log.error("The bot's move was refused, and it resigns match %s: %s", seat.match, error.message)
            seat.answer, seat.thinking = Resign(seat.match), None
            self._asked[seat.match] = _NO_PROMPT, 0.0

    def _forget(self, match: str | None) -> None:
        if match is not None:
            self._seats.pop(match, None)
            self._asked.pop(match, None)
            self._unhurried.pop(match, None)


def teams_at(seating: Seating) -> list[int] | None:
    return [player.team for player in seating.players if player.team is not None] or None


def is_about_optional(error: Error) -> bool:
    return _OPTIONAL_MARK in str(error.ref)


def _cut(note: str | None) -> str | None:
    return note and note[: limits.NOTE_CHARACTERS]


def _resignation(match: str, error: Exception) -> Resign:
    if isinstance(error, BotFault | Refused):
        log.error("The bot failed, and resigns match %s: %s", match, error, exc_info=error.__cause__)
    else:
        log.error("The bot failed, and resigns match %s", match, exc_info=error)
    return Resign(match)


_NO_PROMPT = Update("", Raw(), Raw())
