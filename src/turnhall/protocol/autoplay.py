"""A bot as a client, without the I/O: replies go in and requests come out.

House bots inside the server and the bot library outside it are both this class. It expects `history`
in the first update after it has missed any.
"""

import logging
from collections.abc import Callable, Iterator

from msgspec import Raw, json, structs

from turnhall import limits
from turnhall.catalog import RulesLoader
from turnhall.engine.bots import Answer, Bot, BotFault, BotSeat
from turnhall.engine.errors import Code
from turnhall.engine.rng import Rng
from turnhall.engine.seen import Rules
from turnhall.engine.updates import Update
from turnhall.protocol.replies import Error, Left, Reply, RoomState, Welcome
from turnhall.protocol.requests import Move, Resign

log = logging.getLogger(__name__)


class _Seat:
    """The bot's place in one room's current match."""

    def __init__(self, match: str, bot: BotSeat) -> None:
        self.match = match
        self.bot = bot
        self.events_seen = 0
        self.answer: Move | Resign | None = None
        self.answered = 0
        self.thinking: Iterator[Answer | None] | None = None
        self.in_flight = False


class Autoplay:
    """Plays one player's matches: `hear` takes each reply, and `act` returns the next move to send."""

    def __init__(
        self,
        bot_for: Callable[[str], Bot],
        rng: Rng,
        clock: Callable[[], float],
        rules_for: Callable[[str, int], Rules] = RulesLoader,
        repeatable: bool = False,
    ) -> None:
        """If `repeatable`, a move's luck depends only on `rng`, the seat and the prompt's number. So it is
        the same in another match, and after a restart."""
        self._repeatable = repeatable
        self._rules_for = rules_for
        self._bot_for = bot_for
        self._rng = rng
        self._clock = clock
        self._matches: dict[str, str] = {}  # by room
        self._seats: dict[str, _Seat] = {}  # by match
        self._asked: dict[str, tuple[Update, float]] = {}  # by match, the longest waiting first

    @property
    def busy(self) -> bool:
        """Whether `act` has something to do."""
        return bool(self._asked)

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
                seated = BotSeat(bot, reply.game, reply.options, len(seating.players), rng, rules)
                self._seats[seating.id] = _Seat(seating.id, seated)
            case Welcome():
                for code in self._matches.keys() - reply.rooms:  # These closed while the link was down.
                    self._forget(self._matches.pop(code))
            case Left():
                self._forget(self._matches.pop(reply.code, None))
            case Error(ref=str(match)) if match in self._seats:
                self._on_error(self._seats[match], reply)

    def act(self) -> Move | Resign | None:
        """Answer the prompt that has waited longest, or take a step of thought and return None.

        The bot is asked once, however often its answer is sent.
        """
        match = next(iter(self._asked))
        update, since = self._asked[match]
        seat = self._seats[match]
        try:
            if update.prompt and update.prompt.id != seat.answered and not isinstance(seat.answer, Resign):
                seat.answered, seat.in_flight = update.prompt.id, False
                turn = seat.bot.turn(update, waited=self._clock() - since)
                if self._repeatable:
                    turn = structs.replace(turn, rng=self._rng.fork(f"{update.seat} {update.prompt.id}"))
                seat.thinking = seat.bot.answer_in_steps(turn)
            if seat.thinking:
                if (answer := next(seat.thinking)) is None:
                    return None
                move, note = answer
                seat.answer = Move(
                    match, seat.answered, move, note and note[: limits.NOTE_CHARACTERS], ref=match
                )
        except BotFault as fault:
            log.error("The bot failed, and resigns match %s: %s", match, fault, exc_info=fault.__cause__)
            seat.answer = Resign(match)
        except Exception:
            log.exception("The bot failed, and resigns match %s", match)
            seat.answer = Resign(match)
        del self._asked[match]
        seat.thinking, seat.in_flight = None, True
        return seat.answer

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
            seat.in_flight = False
        if update.prompt is None or update.paused:
            self._asked.pop(update.match, None)
        elif update.prompt.id != seat.answered or not seat.in_flight:
            self._asked[update.match] = update, self._clock() if arrived is None else arrived

    def _on_error(self, seat: _Seat, error: Error) -> None:
        if error.code in (Code.PAUSED, Code.UNAVAILABLE):
            seat.in_flight = False  # An update follows when play goes on.
        elif error.code != Code.STALE_PROMPT:
            log.error("The bot's move was refused, and it resigns match %s: %s", seat.match, error.message)
            seat.answer, seat.thinking = Resign(seat.match), None
            self._asked[seat.match] = _NO_PROMPT, 0.0

    def _forget(self, match: str | None) -> None:
        if match is not None:
            self._seats.pop(match, None)
            self._asked.pop(match, None)


_NO_PROMPT = Update("", Raw(), Raw())
