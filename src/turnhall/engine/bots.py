"""What a bot is. It is shown updates and nothing else, as plain JSON values, offline and online alike."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from string import ascii_lowercase
from typing import Any, Protocol

import msgspec
from msgspec import Raw

from turnhall.engine.errors import Overrun
from turnhall.engine.extras import Extras, extras_in
from turnhall.engine.forms import draw
from turnhall.engine.legality import plain_move
from turnhall.engine.rng import Rng
from turnhall.engine.seen import Moment, Rules, SeatHistory
from turnhall.engine.updates import NO_MOVES, Update, decode_events
from turnhall.engine.world import World

OUT_OF_TURN_SECONDS = 1.0
"""The time that a bot has when it is called although nobody waits for it."""

_decode = msgspec.json.Decoder().decode


class Turn(msgspec.Struct, frozen=True):
    """All that a bot knows when it is asked for a move."""

    game: str
    options: Mapping[str, Any]
    seats: int
    seat: int
    view: Any
    events: list[Any]
    """What the seat has seen happen since the bot was last asked."""
    moves: list[Any]
    """The legal moves that are listed. Empty for free text, and where `forms` describes them all."""
    kind: str | None
    seconds: float
    """All the time that is left for this move, the bank included."""
    rng: Rng
    """The bot's own randomness, which repeats with the seed of a simulation."""
    bank_seconds: float = 0.0
    """How much of `seconds` is the seat's time bank, which later moves can use if this one does not."""
    moment: Moment | None = None
    """Where the turn stands in its seat's history, from which `imagine` works."""
    teams: list[int] | None = None
    """Each seat's team, if seats play together."""
    forms: list[dict[str, Any]] = []
    """More legal moves. Each has a JSON `schema`, and legal `examples` unless all that fits is legal."""
    optional_moves: list[Any] = []
    """Moves that nobody waits for. After one of them, the bot is asked again for its turn's own move."""
    clocks: list[float] | None = None
    """Each seat's seconds, in a match with a time bank, unless being asked is a secret."""
    out_of_turn: bool = False
    """Whether nobody waits for the seat, which may then make an optional move or pass."""

    def random_move(self) -> Any:
        """A legal move, and never an optional one. A form is as likely as one listed move.

        For free text it is a few letters.
        """
        if self.forms:
            drawn = [
                self.rng.choice(form["examples"]) if form.get("examples") else draw(form["schema"], self.rng)
                for form in self.forms
            ]
            sure = [move for move, form in zip(drawn, self.forms, strict=True) if form.get("examples") != []]
            return self.rng.choice(self.moves + sure or drawn)
        return self.rng.choice(self.moves) if self.moves else "".join(self.rng.shuffled(ascii_lowercase)[:5])

    def imagine(self) -> World:
        """A world to play on in. It agrees with all that the seat has seen, and the rest is dealt afresh."""
        if self.moment is None:
            raise ValueError(
                "only a turn that comes from a match can be imagined, and this one was made by hand"
            )
        if self.out_of_turn:
            raise ValueError("a bot imagines at its turn, and not out of turn")
        return self.moment.history.imagine(self.moment, self.rng)


class Explained(msgspec.Struct, frozen=True):
    """Return this in place of a bare move to keep a short reason in the replay."""

    move: Any
    note: str


class BotFault(Exception):
    """Its message and its cause say all about a bot's fault, so its own traceback is not shown."""


class TooLate(BotFault):
    """Raised for a bot whose time ran out, by whatever keeps its time."""


class StatefulBot(Protocol):
    """A bot that is made anew for each match, and so can remember it."""

    def play(self, turn: Turn) -> Any: ...


class AnytimeBot(ABC):
    """A bot that thinks for long, but in short steps, between which a server can do other work."""

    @abstractmethod
    def think(self, turn: Turn) -> Iterator[Any]:
        """Yield the best move so far after each step. The last one is played."""

    def play(self, turn: Turn) -> Any:
        return deque(self.think(turn), maxlen=1)[0]


Bot = Callable[[Turn], Any] | type[StatefulBot]
"""A function from a turn to a move, or a class with such a `play`, made anew for each match."""

Answer = tuple[Any, str | None]
"""A bot's move as it would arrive over a wire, and its note."""


def random_bot(turn: Turn) -> Any:
    """Plays any legal move, or for free text a few letters."""
    return turn.rng.choice(turn.moves) if turn.moves and not turn.forms else turn.random_move()


def plays_out_of_turn(bot: Bot) -> bool:
    """A class opts in with a method `out_of_turn(turn)`, which returns an optional move or None."""
    return isinstance(bot, type) and hasattr(bot, "out_of_turn")


class BotSeat:
    """One bot in one seat of one match. It saves up events until the bot is asked."""

    def __init__(
        self,
        bot: Bot,
        game: str,
        options: Mapping[str, Any],
        seats: int,
        rng: Rng,
        rules: Rules,
        teams: list[int] | None = None,
    ) -> None:
        self._bot = bot
        self.plays_out_of_turn = plays_out_of_turn(bot)
        self._teams = teams and list(teams)
        self._play: Callable[[Turn], Any] | None = None
        self._instance: Any = None
        self._game = game
        self._options = msgspec.to_builtins(options)  # The bot gets a copy, which it may change.
        self._seats = seats
        self._rng = rng
        self._unread: list[Any] = []
        self._history = SeatHistory(rules, options, seats)

    def observe(self, events: bytes | Raw) -> int:
        """Takes a JSON array or nothing, and returns the number of events in it."""
        decoded = decode_events(events) if events else ()
        if decoded:
            self._unread += decoded
            self._history.batches.append(bytes(events))
        return len(decoded)

    def turn(self, update: Update, waited: float = 0.0) -> Turn:
        """The question that this update puts, with the events observed since the last one."""
        prompt, extras = update.prompt, extras_in(update, waited)
        assert update.seat is not None
        if prompt is None:
            return self.question(update.seat, update.view, NO_MOVES, None, OUT_OF_TURN_SECONDS, 0.0, extras)
        seconds = max(prompt.ms / 1000 - waited, 0.0)
        bank_seconds = min(prompt.bank_ms / 1000, seconds)
        return self.question(
            update.seat, update.view, prompt.moves, prompt.kind, seconds, bank_seconds, extras
        )

    def question(
        self,
        seat: int,
        view: bytes | Raw,
        moves: Raw,
        kind: str | None,
        seconds: float,
        bank_seconds: float,
        extras: Extras | None = None,
    ) -> Turn:
        events, self._unread = self._unread, []
        legal = _decode(moves) if moves else []
        turn = Turn(
            self._game,
            self._options,
            self._seats,
            seat,
            _decode(view),
            events,
            legal,
            kind,
            seconds,
            self._rng,
            bank_seconds,
            self._history.add(seat, kind, bytes(view), not (extras and extras.out_of_turn)),
            self._teams,
        )
        return _with_extras(turn, extras) if extras else turn

    def answer(self, turn: Turn) -> Answer:
        """Raises what the bot raises."""
        play = self._out_of_turn if turn.out_of_turn else self._play or self._begin
        return as_answer(self._guarded(play, turn))

    def answer_in_steps(self, turn: Turn) -> Iterator[Answer | None]:
        """Yields None between the steps of an AnytimeBot, and at last the answer."""
        if turn.out_of_turn or not (isinstance(self._bot, type) and issubclass(self._bot, AnytimeBot)):
            yield self.answer(turn)
            return
        steps, best = self._made().think(turn), None
        while step := self._guarded(list, islice(steps, 1)):
            (best,) = step
            yield None
        yield as_answer(best)

    def _begin(self, turn: Turn) -> Any:
        self._play = play = self._made().play if isinstance(self._bot, type) else self._bot
        return play(turn)

    def _out_of_turn(self, turn: Turn) -> Any:
        return self._made().out_of_turn(turn)

    def _made(self) -> Any:
        if self._instance is None:
            assert isinstance(self._bot, type)
            self._instance = self._bot()
        return self._instance

    def _guarded(self, function: Callable[[Any], Any], argument: object) -> Any:
        try:
            return function(argument)
        except SystemExit as leaving:  # It would silently end every other match too.
            raise RuntimeError("the bot called sys.exit()") from leaving
        except Overrun as overrun:
            raise TooLate(f"a bot of {self._game} thought for too long") from overrun


def _with_extras(turn: Turn, extras: Extras) -> Turn:
    forms, optional = _decode(extras.forms or b"[]"), _decode(extras.optional_moves or b"[]")
    return msgspec.structs.replace(
        turn, forms=forms, optional_moves=optional, clocks=extras.clocks, out_of_turn=extras.out_of_turn
    )


def as_answer(reply: Any) -> Answer:
    if type(reply) is int:
        return reply, None
    move, note = (reply.move, str(reply.note)) if isinstance(reply, Explained) else (reply, None)
    return plain_move(move), note
