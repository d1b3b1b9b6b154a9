"""A match on a virtual clock, for rule tests and simulations. Waiting costs no real time."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar, cast

import msgspec
from msgspec import Raw

from turnhall.engine.bots import OUT_OF_TURN_SECONDS, Answer, Bot, BotSeat, TooLate
from turnhall.engine.commands import Command, Leave, Move
from turnhall.engine.errors import GameFault
from turnhall.engine.extras import Extras, extras_of, may_have_extras, optional_moves_of
from turnhall.engine.feed import Feed
from turnhall.engine.game import AnyGame
from turnhall.engine.legality import plain_move
from turnhall.engine.match import Match
from turnhall.engine.options import parse_options
from turnhall.engine.out_of_turn import OutOfTurnCalls, check_out_of_turn, is_optional
from turnhall.engine.result import Result
from turnhall.engine.rng import Rng
from turnhall.engine.seen import SeatHistory
from turnhall.engine.setup import Lists, new_setup, usual_seats
from turnhall.engine.stage import Start
from turnhall.engine.teams import teams_of
from turnhall.engine.updates import NO_MOVES, Update
from turnhall.engine.world import World

GameT = TypeVar("GameT", bound=AnyGame)

_decode = msgspec.json.Decoder().decode


class OfflineMatch(Generic[GameT]):
    """Moves go in, and views and events come out, as the plain JSON values that a client sees."""

    def __init__(
        self,
        rules: type[GameT],
        seats: int | None = None,
        options: Mapping[str, Any] | None = None,
        seed: str = "",
        lists: Lists | None = None,
        drawn: Any = None,
    ) -> None:
        """`drawn` stands in for what the game's `draw` would pick from `lists`."""
        parsed = parse_options(rules.options_type, options or {})
        seats = usual_seats(rules, parsed) if seats is None else seats
        self.now = 0.0
        setup = new_setup(rules, parsed, seats, seed, lists or {})
        self.match = Match(rules, setup if drawn is None else msgspec.structs.replace(setup, drawn=drawn))
        self.match.begin(self.now, Start(self.now))
        self.feeds = {seat: Feed(self.match, seat) for seat in (*range(seats), None)}
        self._imagined = 0

    @property
    def game(self) -> GameT:
        """The private state, so that a test can set up a position."""
        self.match.listed_for = None  # The test may change which moves are legal.
        return cast(GameT, self.match.game)

    @property
    def result(self) -> Result | None:
        return self.match.result

    @property
    def awaited(self) -> list[int]:
        return sorted(self.match.stage.prompts)

    def view(self, seat: int | None) -> Any:
        return _decode(self.match.view(seat))

    def moves(self, seat: int) -> list[Any]:
        listed = self.match.listed_moves(seat) if seat in self.match.stage.prompts else None
        return list(_decode(listed)) if listed else []

    def forms(self, seat: int) -> list[Any]:
        """The described moves of the seat's open prompt, each with its `schema`."""
        forms = self.match.forms(seat) if seat in self.match.stage.prompts else None
        return list(_decode(forms)) if forms else []

    def optional_moves(self, seat: int) -> list[Any]:
        return list(_decode(listed)) if (listed := optional_moves_of(self.match, seat)) else []

    def events(self, seat: int | None) -> list[Any]:
        """Every event that this viewer has been sent."""
        return Feed(self.match, seat).history(self.now).plain_events()

    def imagine(self, seat: int) -> World:
        """What `turn.imagine()` would give a bot that took over this seat now. Each call deals afresh."""
        prompt, setup = self.match.stage.prompts.get(seat), self.match.setup
        if prompt is None:
            raise ValueError(f"a seat imagines at its turn, and seat {seat} is not asked")
        self._imagined += 1
        history = SeatHistory(self.match.rules, setup.options, setup.seats)
        history.batches.append(self.match.stage.encoded_events(seat))
        moment = history.add(seat, prompt.kind, self.match.view(seat))
        return history.imagine(moment, Rng(setup.seed).fork(f"imagined {self._imagined}"))

    def update(self, seat: int | None) -> Update | None:
        """What the server would send this viewer now, if anything, since this was last called."""
        return self.feeds[seat].next(self.now) if self.match.only_for in (None, seat) else None

    def apply(self, command: Command) -> None:
        self.match.apply(command, self.now, Start(self.now))

    def move(self, seat: int, move: Any, note: str | None = None) -> None:
        """Answer the seat's open prompt, or make one of its optional moves. Raises Refused."""
        optional = self.match.optional
        if optional and plain_move(move) in self.optional_moves(seat):
            number = optional.number(seat)
        else:
            number = self.match.stage.asked[seat]
        self.apply(Move(seat, number, move, note))

    def leave(self, seat: int) -> None:
        self.apply(Leave(seat))

    def tick(self) -> None:
        """Jump to the next deadline, and run the one timeout or wake that is due first."""
        deadline = self.match.stage.deadline
        command = self.match.stage.due(deadline)
        if command is None or self.match.paused or self.result is not None:
            raise ValueError("no clock is running")
        self.now = max(self.now, deadline)
        self.apply(command)

    def advance(self, seconds: float) -> None:
        """Let time pass, running all that comes due."""
        end = self.now + seconds
        while self.match.stage.deadline <= end:
            self.tick()
        self.now = end

    def play_out(
        self, bots: Sequence[Bot], on_failure: Callable[[int, Exception], None] | None = None
    ) -> Result:
        """Let one bot for each seat play to the end.

        If a bot raises or makes an illegal move, so does this. Given `on_failure`, it is told instead,
        and the seat forfeits.
        """
        if len(bots) < self.match.setup.seats:
            raise ValueError(f"{self.match.setup.seats} seats need as many bots, not {len(bots)}")
        self.seat_bots(dict(enumerate(bots))).play(on_failure)
        assert self.result is not None
        return self.result

    def seat_bots(self, bots: Mapping[int, Bot]) -> "SeatedBots":
        """Give these seats to bots, and keep the others."""
        return SeatedBots(self, bots)


def bots_rng(match: Match) -> Rng:
    """It decides the order in which bots are asked, and each seat's bot gets the fork of its number.

    Every offline driver draws so, which lets `replay --bot` repeat a bot's moves.
    """
    return Rng(match.setup.seed).fork("bots")


def seat_bot(match: Match, bot: Bot, rng: Rng) -> BotSeat:
    setup = match.setup
    return BotSeat(bot, setup.game, setup.options, setup.seats, rng, match.rules, teams_in(match))


def teams_in(match: Match) -> list[int] | None:
    return None if match.broken else teams_of(match.rules, match.game.options, match.setup.seats)


def number_for(match: Match, seat: int, move: Any, moves: Raw, extras: Extras | None) -> int:
    """The number under which a bot's answer at its turn is made: its prompt's, or that of optional moves."""
    if extras and match.optional and is_optional(move, extras.optional_moves, moves):
        return match.optional.number(seat)
    return match.stage.asked[seat]


def ask_out_of_turn(table: OfflineMatch[Any], seat: int, bot: BotSeat) -> Answer:
    match = table.match
    bot.observe(table.feeds[seat].take_events())
    extras = extras_of(match, seat, table.now)
    return bot.answer(bot.question(seat, match.view(seat), NO_MOVES, None, OUT_OF_TURN_SECONDS, 0.0, extras))


def move_out_of_turn(table: OfflineMatch[Any], seat: int, move: Any, note: str | None) -> None:
    """None is a pass. Raises Refused."""
    if move is not None:
        check_out_of_turn(move, optional_moves_of(table.match, seat))
        table.move(seat, move, note)


class SeatedBots:
    """The bots at some seats of an OfflineMatch."""

    def __init__(self, table: OfflineMatch[Any], bots: Mapping[int, Bot]) -> None:
        self._table = table
        match = table.match
        self._rng = rng = bots_rng(match)
        self._seated = {seat: seat_bot(match, bot, rng.fork(str(seat))) for seat, bot in bots.items()}
        opted_in = [seat for seat, bot in self._seated.items() if bot.plays_out_of_turn]
        self._calls = OutOfTurnCalls(match, opted_in, rng)

    def play(self, on_failure: Callable[[int, Exception], None] | None = None) -> None:
        """Play until the match is over, or it is the turn of a seat that has no bot."""
        table, match, seated = self._table, self._table.match, self._seated
        prompts, feeds = match.stage.prompts, table.feeds
        calls, has_extras = self._calls if self._calls.seats else None, may_have_extras(match)
        while match.result is None:
            if calls and (seat := calls.next_seat()) is not None:
                try:
                    move_out_of_turn(table, seat, *ask_out_of_turn(table, seat, seated[seat]))
                except Exception as error:
                    self._forfeit(seat, error, on_failure)
                continue
            if len(prompts) == 1:
                (seat,) = prompts
            elif prompts:
                # The order of moves can settle a tie, so no seat is always first.
                seat = self._rng.choice(list(prompts))
            else:
                table.tick()
                continue
            if seat not in seated:
                return
            bot, prompt = seated[seat], prompts[seat]
            if events := feeds[seat].take_events():
                bot.observe(events)
            seconds, bank = prompt.left(table.now), prompt.bank_left(table.now)
            view, moves = match.view(seat), match.listed_moves(seat)
            extras = extras_of(match, seat, table.now) if has_extras or prompt.free else None
            turn = bot.question(seat, view, moves, prompt.kind, seconds, bank, extras)
            if calls:
                calls.note_shown(seat)
            try:
                move, note = bot.answer(turn)
                number = number_for(match, seat, move, moves, extras) if extras else prompt.id
                table.apply(Move(seat, number, move, note))
            except Exception as error:
                self._forfeit(seat, error, on_failure)

    def _forfeit(
        self, seat: int, error: Exception, on_failure: Callable[[int, Exception], None] | None
    ) -> None:
        if on_failure is None or isinstance(error, GameFault):
            raise error
        on_failure(seat, error)
        self._table.apply(Leave(seat, "timeout" if isinstance(error, TooLate) else "forfeit"))
