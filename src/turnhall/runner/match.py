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
- Nor does a language model, which is also asked again when its move is illegal.
"""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import Any

import msgspec

from turnhall.contest.model import ModelUse
from turnhall.engine.bots import BotFault, TooLate
from turnhall.engine.commands import Leave, Move, Timeout
from turnhall.engine.errors import GameFault, Refused
from turnhall.engine.export import ExportedMatch, Named
from turnhall.engine.game import GameType
from turnhall.engine.log import Entry, describe, read_log
from turnhall.engine.offline import OfflineMatch, bots_rng, move_out_of_turn
from turnhall.engine.out_of_turn import OutOfTurnCalls
from turnhall.engine.result import Result
from turnhall.engine.setup import Setup
from turnhall.engine.stage import Prompt, Start
from turnhall.protocol.jobs import Fault
from turnhall.runner.bot_process import BotProcess
from turnhall.runner.errors import BotNotLoaded, RunnerFault
from turnhall.runner.process import Supervisor
from turnhall.runner.program import Broken
from turnhall.runner.python_bots import explain
from turnhall.runner.seats import AwaitedModel, BrokenSeat, HouseSeat, ModelSeat, Player, ProcessSeat, Seat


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
    model_use: ModelUse | None = None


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
    players: Sequence[Player],
    supervisor: Supervisor,
) -> MatchRecord:
    """`players` is by seat, and their processes have been started."""
    table = OfflineMatch(rules, len(players), options, plan.seed, drawn=plan.drawn)
    match, records = table.match, [SeatRecord() for _ in players]

    def note_failure(seat: int, error: Exception) -> None:
        kinds: dict[type, Fault] = {BotNotLoaded: "load", Refused: "illegal", TooLate: "timeout"}
        records[seat].fault, records[seat].error = kinds.get(type(error), "crash"), explain_forfeit(error)

    house_bots = [player for player in players if not isinstance(player, BotProcess | Broken | AwaitedModel)]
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


class _TimedMatch:
    """Plays a match by the rules at the top of this file."""

    def __init__(
        self,
        table: OfflineMatch[Any],
        players: Sequence[Player],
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

    def _seat(self, seat: int, player: Player) -> Seat:
        rng = self._rng.fork(str(seat))
        if isinstance(player, BotProcess):
            return ProcessSeat(self._table, seat, player, rng)
        if isinstance(player, Broken):
            return BrokenSeat(self._table, seat, player)
        if isinstance(player, AwaitedModel):
            return ModelSeat(self._table, seat, player, rng, self._supervisor)
        return HouseSeat(self._table, seat, player, rng, self._supervisor)

    def play(self, records: Sequence[SeatRecord]) -> None:
        match = self._table.match
        for seat, place in enumerate(self._seats):
            if isinstance(place, BrokenSeat):  # Each is at fault, even if another's leaving ends the match.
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
            record.model_use = place.player.use if isinstance(place, ModelSeat) else None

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
                place = self._seats[seat]
                if isinstance(place, ModelSeat) and place.player.refused(refusal.message):
                    return
                reply = refusal
        assert isinstance(reply, Exception)
        self._forfeit(seat, reply)

    def _forfeit(self, seat: int, error: Exception) -> None:
        self._on_failure(seat, error)
        self._table.apply(Leave(seat, "timeout" if isinstance(error, TooLate) else "forfeit"))


def _bots_own(error: Exception, place: Seat) -> Exception:
    """Returns the error if the bot is to blame for it, and raises otherwise."""
    if isinstance(error, GameFault | RunnerFault):
        raise error
    # Only a house bot's code runs in this process.
    if not (isinstance(error, BotFault | Refused) or type(place) is HouseSeat):
        raise RunnerFault(f"the runner has failed: {error!r}") from error
    return error
