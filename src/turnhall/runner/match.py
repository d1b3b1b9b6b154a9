"""One match in which bots think in real time, while waits cost none.

The rule is a server's, and the engine's deadlines apply it: an answer that is late misses its prompt, which
times out, and the bot carries on. Bots are asked one at a time, so that each has the core to itself. The
match has a virtual clock, on which seats that are asked together think side by side:

- Each seat has its own time on that clock, which moves on by as long as its bot really takes, less
  its waits for a core that others have (`stopwatch.py`).
- An answer is applied at its seat's time. If a deadline comes before that, it is held back until every other
  open prompt has been put to its bot, and the deadline has passed.
- A bot that is late is still busy. It gets as much real time to finish as passes on the virtual clock, and
  what it needs beyond that comes out of its next prompt.
- A call out of turn (`engine/out_of_turn.py`) takes no time on that clock.
"""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from time import monotonic
from typing import Any

import msgspec

from turnhall import limits
from turnhall.engine.bots import OUT_OF_TURN_SECONDS, Answer, Bot, BotFault, TooLate
from turnhall.engine.commands import Leave, Move, Timeout
from turnhall.engine.errors import GameFault, Refused
from turnhall.engine.export import ExportedMatch, Named
from turnhall.engine.extras import extras_of, may_have_extras
from turnhall.engine.game import GameType
from turnhall.engine.log import Entry, describe, read_log
from turnhall.engine.offline import (
    OfflineMatch,
    ask_out_of_turn,
    bots_rng,
    move_out_of_turn,
    number_for,
    seat_bot,
    teams_in,
)
from turnhall.engine.out_of_turn import OutOfTurnCalls
from turnhall.engine.result import Result
from turnhall.engine.rng import Rng
from turnhall.engine.setup import Setup
from turnhall.engine.stage import Prompt, Start
from turnhall.engine.updates import NO_MOVES
from turnhall.protocol.jobs import Fault
from turnhall.runner.bot_process import BotProcess
from turnhall.runner.errors import BotNotLoaded, RunnerFault
from turnhall.runner.process import SLOW_SECONDS, Supervisor
from turnhall.runner.program import Broken
from turnhall.runner.python_bots import explain


class MatchPlan(msgspec.Struct, frozen=True):
    """A match that is to be played."""

    number: int
    """The caller's own label, which comes back in the record."""
    seating: tuple[int, ...]
    """The entrant in each seat."""
    seed: str
    keep: frozenset[int] = frozenset()
    """The entrants whose processes are needed again later in the batch."""
    drawn: Any = None
    """What a server has drawn from its lists. Without it, the game draws from its own."""


class SeatRecord(msgspec.Struct):
    """How one bot fared in one match."""

    fault: Fault | None = None
    """Why it forfeited, if it did."""
    error: str = ""
    """The same in words, or as the bot's traceback."""
    output: str = ""
    thinking_ms: int = 0
    """This includes the time spent on late answers. House bots are not timed."""
    timeouts: int = 0


class MatchRecord(msgspec.Struct):
    """A finished match, with all that is needed to count, replay and explain it."""

    plan: MatchPlan
    setup: Setup
    log: bytes
    moves: int
    result: Result
    seats: list[SeatRecord]

    def entries(self) -> list[Entry]:
        return read_log(self.log)

    def exported(self, names: Sequence[str]) -> ExportedMatch:
        """`names` is by entrant."""
        players = [Named(names[entrant]) for entrant in self.plan.seating]
        return ExportedMatch(players, self.result, self.setup, [describe(entry) for entry in self.entries()])


def explain_forfeit(error: Exception) -> str:
    """Say why a bot forfeited, with a traceback only if that leads into the bot's own code."""
    return str(error) if isinstance(error, BotFault | Refused) else explain(error)


def play_match(
    rules: GameType,
    options: Mapping[str, Any],
    plan: MatchPlan,
    players: Sequence[Bot | BotProcess | Broken],
    supervisor: Supervisor,
) -> MatchRecord:
    """`players` is by seat, and their processes have been started."""
    table = OfflineMatch(rules, len(players), options, plan.seed, drawn=plan.drawn)
    match, records = table.match, [SeatRecord() for _ in players]

    def note_failure(seat: int, error: Exception) -> None:
        kinds: dict[type, Fault] = {BotNotLoaded: "load", Refused: "illegal", TooLate: "timeout"}
        records[seat].fault, records[seat].error = kinds.get(type(error), "crash"), explain_forfeit(error)

    house_bots = [player for player in players if not isinstance(player, BotProcess | Broken)]
    if len(house_bots) == len(players):
        table.play_out(house_bots, note_failure)
    else:
        _TimedMatch(table, players, supervisor, note_failure).play(records)
    for seat in match.stage.departed:
        if records[seat].fault is None:
            note_failure(seat, TooLate("its time ran out, and the game waits no longer"))
    assert match.result is not None
    return MatchRecord(plan, match.setup, bytes(match.log.stored()), match.moves_made, match.result, records)


_Reply = Move | Exception | None
"""What became of a prompt: the bot's move, its failure, or nothing in time."""


class _Seat:
    """A player's place in a match, with its time on the virtual clock."""

    def __init__(self, table: OfflineMatch[Any], seat: int) -> None:
        self.time = 0.0
        self.thought = 0.0
        self.timeouts = 0
        self.plays_out_of_turn = False
        self._table = table
        self._match = table.match
        self._has_extras = may_have_extras(table.match)
        self._feed = table.feeds[seat]
        self._seat = seat

    def reply(self, prompt: Prompt) -> Move | None:
        """Put the prompt to the bot, and move `time` on to when it replied."""
        raise NotImplementedError

    def reply_out_of_turn(self) -> Answer:
        raise NotImplementedError

    def leave(self) -> str:
        """Returns what the bot has printed."""
        return ""


class _BrokenSeat(_Seat):
    """The seat of a bot that did not load. It leaves before anybody is asked."""

    def __init__(self, table: OfflineMatch[Any], seat: int, broken: Broken) -> None:
        super().__init__(table, seat)
        self.broken = broken

    def leave(self) -> str:
        return self.broken.output


class _HouseSeat(_Seat):
    """The seat of a bot that runs in this process, and takes no time."""

    def __init__(
        self, table: OfflineMatch[Any], seat: int, bot: Bot, rng: Rng, supervisor: Supervisor
    ) -> None:
        super().__init__(table, seat)
        self._supervisor = supervisor
        self._slowest: float | None = None
        self._bot = seat_bot(table.match, bot, rng)
        self.plays_out_of_turn = self._bot.plays_out_of_turn

    def reply(self, prompt: Prompt) -> Move | None:
        match, seat, bot = self._match, self._seat, self._bot
        now = self.time = max(self.time, prompt.start.at)
        bot.observe(self._feed.take_events())
        view, moves = match.view(seat), match.listed_moves(seat)
        extras = extras_of(match, seat, now) if self._has_extras or prompt.free else None
        turn = bot.question(seat, view, moves, prompt.kind, prompt.left(now), prompt.bank_left(now), extras)
        if self._slowest is None or self._slowest >= SLOW_SECONDS:
            self._supervisor.pause_all()
        began = monotonic()
        move, note = bot.answer(turn)
        self._slowest = max(self._slowest or 0.0, monotonic() - began)
        return Move(seat, number_for(match, seat, move, moves, extras) if extras else prompt.id, move, note)

    def reply_out_of_turn(self) -> Answer:
        self._supervisor.pause_all()
        return ask_out_of_turn(self._table, self._seat, self._bot)


class _ProcessSeat(_Seat):
    """The seat of a bot that runs in a process of its own, and is timed."""

    def __init__(self, table: OfflineMatch[Any], seat: int, bot: BotProcess, rng: Rng) -> None:
        super().__init__(table, seat)
        setup = table.match.setup
        self._bot = bot
        self._conversation = bot.join(
            setup.game, setup.version, setup.options, setup.seats, seat, rng, teams_in(table.match)
        )
        self._read = 0
        self.plays_out_of_turn = bot.plays_out_of_turn

    def reply(self, prompt: Prompt) -> Move | None:
        match, seat, bot, deadline = self._match, self._seat, self._bot, prompt.deadline
        if bot.overdue_seconds is not None:
            self._catch_up(deadline)
        owed = bot.take_owed_seconds()
        self.thought += owed
        now = self.time = max(self.time, prompt.start.at) + owed
        if now >= deadline or bot.overdue_seconds is not None:
            return None
        self._pass_on_events()
        view, moves = match.view(seat), match.listed_moves(seat)
        extras = extras_of(match, seat, now) if self._has_extras or prompt.free else None
        seconds, grace = prompt.left(now), bot.grace_seconds
        try:
            answer = bot.ask(
                self._conversation, view, moves, prompt.kind, seconds, prompt.bank_left(now), extras
            )
        finally:
            self.thought += bot.took
            self.time = min(now + max(bot.took - grace, 0.0), deadline)
        if answer is None:
            return None
        number = number_for(match, seat, answer.move, moves, extras) if extras else prompt.id
        return Move(seat, number, answer.move, answer.note and answer.note[: limits.NOTE_CHARACTERS])

    def reply_out_of_turn(self) -> Answer:
        match, seat, bot = self._match, self._seat, self._bot
        if bot.overdue_seconds is not None:  # It is still busy with a late answer.
            return None, None
        self._pass_on_events()
        view, extras = match.view(seat), extras_of(match, seat, self._table.now)
        try:
            answer = bot.ask(self._conversation, view, NO_MOVES, None, OUT_OF_TURN_SECONDS, 0.0, extras)
        finally:
            self.thought += bot.took
        if answer is None:
            self.plays_out_of_turn = False
            bot.drop_call_out_of_turn()
            return None, None
        return answer.move, answer.note and answer.note[: limits.NOTE_CHARACTERS]

    def _pass_on_events(self) -> None:
        stage = self._match.stage
        self._conversation.events += stage.events_for(self._seat, self._read)
        self._read = len(stage.events)

    def _catch_up(self, deadline: float) -> None:
        try:
            self._bot.catch_up(max(deadline - self.time, 0.0))
        finally:
            self.thought += self._bot.took
            self.time = min(self.time + self._bot.took, deadline)

    def leave(self) -> str:
        self.thought += self._bot.take_owed_seconds()
        self._bot.leave(self._conversation)
        return self._bot.output.take()


class _TimedMatch:
    """Plays a match by the rules at the top of this file."""

    def __init__(
        self,
        table: OfflineMatch[Any],
        players: Sequence[Bot | BotProcess | Broken],
        supervisor: Supervisor,
        on_failure: Callable[[int, Exception], None],
    ) -> None:
        self._table = table
        self._supervisor = supervisor
        self._on_failure = on_failure
        self._rng = bots_rng(table.match)
        self._seats = [self._seat(seat, player) for seat, player in enumerate(players)]
        self._held: dict[int, tuple[Prompt, _Reply]] = {}
        opted_in = [seat for seat, place in enumerate(self._seats) if place.plays_out_of_turn]
        self._calls = OutOfTurnCalls(table.match, opted_in, self._rng)

    def _seat(self, seat: int, player: Bot | BotProcess | Broken) -> _Seat:
        rng = self._rng.fork(str(seat))
        if isinstance(player, BotProcess):
            return _ProcessSeat(self._table, seat, player, rng)
        if isinstance(player, Broken):
            return _BrokenSeat(self._table, seat, player)
        return _HouseSeat(self._table, seat, player, rng, self._supervisor)

    def play(self, records: Sequence[SeatRecord]) -> None:
        match = self._table.match
        for seat, place in enumerate(self._seats):
            if isinstance(place, _BrokenSeat):  # Each is at fault, even if another's leaving ends the match.
                self._on_failure(seat, BotNotLoaded(place.broken.reason))
                if match.result is None:
                    self._table.apply(Leave(seat, "forfeit"))
        calls = self._calls
        while match.result is None:
            if calls.seats and (called := calls.next_seat()) is not None:
                self._call_out_of_turn(called)
            else:
                self._step()
        self._supervisor.inspect_all()
        for place, record in zip(self._seats, records, strict=True):
            record.output, record.thinking_ms = place.leave(), round(place.thought * 1000)
            record.timeouts = place.timeouts

    def _call_out_of_turn(self, seat: int) -> None:
        place = self._seats[seat]
        try:
            move_out_of_turn(self._table, seat, *place.reply_out_of_turn())
        except Exception as error:
            self._forfeit(seat, _bots_own(error, place))
        if not place.plays_out_of_turn:
            del self._calls.seats[seat]

    def _step(self) -> None:
        stage = self._table.match.stage
        prompts, held = stage.prompts, self._held
        if held:
            held = self._held = {seat: own for seat, own in held.items() if prompts.get(seat) is own[0]}
        unasked = [seat for seat in prompts if seat not in held] if held else list(prompts)
        if unasked:
            seat = unasked[0] if len(unasked) == 1 else self._rng.choice(unasked)
            prompt, place = prompts[seat], self._seats[seat]
            reply: _Reply
            if self._calls.seats:
                self._calls.note_shown(seat)
            try:
                reply = place.reply(prompt)
            except Exception as error:
                reply = _bots_own(error, place)
            alone = len(prompts) == 1 and stage.wait is None
            if reply is not None and (alone or place.time <= stage.deadline):
                self._apply(seat, reply)
            else:
                held[seat] = prompt, reply
            return
        replied = [(self._seats[seat].time, seat) for seat, (_, reply) in held.items() if reply is not None]
        time, seat = min(replied, default=(inf, 0))
        if time <= stage.deadline:
            self._apply(seat, held.pop(seat)[1])
            return
        if isinstance(due := stage.due(stage.deadline), Timeout):
            self._seats[due.seat].timeouts += 1
        self._table.tick()

    def _apply(self, seat: int, reply: _Reply) -> None:
        table, time = self._table, self._seats[seat].time
        if time > table.now:
            table.now = time
        if type(reply) is Move:
            try:
                table.match.apply(reply, time, Start(table.now))
                return
            except Refused as refusal:
                if reply.prompt < 0:  # Another seat's move has crossed it, and the bot is asked again.
                    return
                reply = refusal
        assert isinstance(reply, Exception)
        self._forfeit(seat, reply)

    def _forfeit(self, seat: int, error: Exception) -> None:
        self._on_failure(seat, error)
        self._table.apply(Leave(seat, "timeout" if isinstance(error, TooLate) else "forfeit"))


def _bots_own(error: Exception, place: _Seat) -> Exception:
    """Returns the error if the bot is to blame for it, and raises otherwise."""
    if isinstance(error, GameFault | RunnerFault):
        raise error
    # Only a house bot's code runs in this process.
    if not (isinstance(error, BotFault | Refused) or isinstance(place, _HouseSeat)):
        raise RunnerFault(f"the runner has failed: {error!r}") from error
    return error
