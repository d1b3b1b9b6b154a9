"""One play of a game, as a state machine. The server, `simulate`, replay and the tests all drive it.

- The same setup and log always give the same state. Time only decides when a command is due.
- A refused command changes nothing and is not logged.
- If the game's code raises, the match logs an Abort in place of the command and raises GameFault.
- Until it ends, a match has a prompt or a wait open, so some command always comes due.

How it works
------------

`apply` takes a command through three steps. It judges the command, and refuses it before anything has
changed. It calls the game's hook, which opens prompts and sends events by writing on the shared `Stage`.
Then `_settle` answers for seats that have left, and ends the match if the game has finished or is too long.

A match has no timer and sends nothing. Its driver asks the stage which `Timeout` or `Wake` is due and applies
that, and reads a `Feed` for each viewer. `legality.py` judges a move, `optional_moves.py` a move that nobody
waits for, and `controls.py` a pause or more time.
"""

from collections.abc import Iterable, Sequence
from math import floor, inf
from typing import Any, NoReturn

import msgspec
from msgspec import Raw

from turnhall.engine.commands import (
    Abandon,
    Abort,
    Command,
    Control,
    Departure,
    Extend,
    Leave,
    Move,
    Pause,
    Resume,
    Timeout,
    Wake,
)
from turnhall.engine.controls import apply_control
from turnhall.engine.errors import GAME_ERRORS, Code, GameFault, Refusal, Refused
from turnhall.engine.game import AnyGame, Game, GameType
from turnhall.engine.legality import (
    default_move,
    describes_moves,
    has_no_default,
    refuse_unlisted,
    shown_forms,
    typed_move,
    why_stale,
)
from turnhall.engine.log import Entry, Log, encode_entry
from turnhall.engine.optional_moves import OptionalMoves
from turnhall.engine.result import Ending, Result, aborted
from turnhall.engine.rng import Rng
from turnhall.engine.setup import Setup
from turnhall.engine.stage import STOPPED, Prompt, Stage, Start
from turnhall.engine.teams import can_go_on, result_of
from turnhall.engine.time_bank import TimeBanks
from turnhall.engine.updates import NO_MOVES, OpenPrompt

_encode = msgspec.json.Encoder().encode

FAULT_REASON = "the game's code failed"


class Match:
    """A game, its open prompts and clocks, its log, and at the end its result."""

    __slots__ = (
        "_began", "_describes", "_listed", "_move_type", "_moves_allowed", "_silences",
        "acks", "banks", "broken", "game", "id", "listed_for", "log", "moves_made", "one_view", "only_for",
        "optional", "paused", "quoted_id", "result", "rules", "setup", "shows_more", "stage",
    )  # fmt: skip

    game: AnyGame

    def __init__(self, rules: GameType, setup: Setup, match_id: str = "offline") -> None:
        self.id = match_id
        self.quoted_id = _encode(match_id)
        self.rules = rules
        self.setup = setup
        self.stage = Stage(setup.seats)
        self.log = Log()
        self.acks: list[int | None] = [None] * setup.seats
        """By seat, the last prompt that it has answered."""
        bank, increment = setup.options.get("bank_seconds", 0), setup.options.get("increment_seconds", 0)
        self.banks = (
            TimeBanks(setup.seats, bank, increment, rules.secret_timing) if bank or increment else None
        )
        self.optional = None if rules.optional_moves is Game.optional_moves else OptionalMoves(setup.seats)
        self.shows_more = bool(self.banks or self.optional)
        """Whether its updates may have clocks or optional moves."""
        self._describes = describes_moves(rules)
        self.result: Result | None = None
        self.paused = False
        self.broken = False
        """Whether the game's code has failed or is missing, so that its state cannot be shown."""
        self.only_for: int | None = None
        """The one seat that the last command concerned, if it closed a sealed prompt."""
        self.one_view = rules.one_view
        self._move_type = rules.move_type
        self._silences: dict[tuple[int, int | None], int] = {}
        """Timeouts in a row, by the seat and its last answer before them."""
        self.moves_made = 0
        self._moves_allowed: float = 0
        """The game's cap, less one for each default and wake."""
        self.listed_for: Prompt | None = None
        """The prompt whose moves were last worked out, unless a command has run since."""
        self._listed: Sequence[Any] = ()
        self._began = 0.0

    def begin(self, now: float, start: Start = STOPPED, rng: Rng | None = None) -> None:
        """Only the conformance check gives an `rng`, to see a deal that differs in one draw."""
        self._began, self.stage.start = now, start
        setup, rules = self.setup, self.rules
        try:
            options = msgspec.convert(setup.options, rules.options_type)
            drawn = msgspec.to_builtins(setup.drawn)  # The game gets a copy, which it may change.
            rng = rng or Rng(setup.seed)
            self.game = rules(options, setup.seats, rng, drawn, self.stage)
            self.game.setup()
            rng.rest()  # Many games draw only for the deal.
            self._moves_allowed = min(self.game.move_cap(), setup.max_steps or inf)
            self._settle()
        except GAME_ERRORS as error:
            self._fail("setup", error)

    @property
    def begun(self) -> bool:
        return hasattr(self, "game")

    def replay(self, log: Iterable[Entry], now: float = 0.0) -> None:
        """Begin, and apply a stored log. Every clock is left stopped, with its whole time."""
        self.begin(now)
        self.apply_log(log, now)

    def apply_log(self, log: Iterable[Entry], now: float) -> None:
        try:
            for at, command in log:
                self._began = now - (at + 0.5) / 1000
                self.apply(command, now)
        except Refused as refusal:
            self._fail("a replay", refusal)

    def keep_unplayable(self, log: Iterable[Entry], result: Result | None, reason: str) -> None:
        """Hold a log that these rules cannot play, with its result or else as aborted. It has no view."""
        self.broken = True
        self.log.rewrite(log)
        if result is None:
            self._log_abort(reason)
        else:
            self._close(result)

    def apply(self, command: Command, now: float, start: Start = STOPPED) -> bytes:
        """Run one command, whose clocks run from `start`. Return its entry in the log, or raise Refused."""
        if self.result is not None:
            code = Code.STALE_PROMPT if isinstance(command, Move) else Code.NOT_ALLOWED
            raise Refused(code, "the match is over")
        self.only_for = None
        self.stage.start = start
        at = floor((now - self._began) * 1000.0)
        try:
            if type(command) is Move:
                entry = self._move(command, now, at)
            else:
                entry = self._other_command(command, now, at)
        except Refusal as refusal:
            raise Refused(*refusal.args) from None
        except GAME_ERRORS as error:
            self._fail(type(command).__name__.lower(), error, at)
        self.log.append(entry)
        return entry

    def start_clocks(self, start: Start) -> None:
        """Let every clock count down what it has left."""
        if not self.paused:
            self.stage.start_clocks(start)

    # What may be shown.

    def view(self, seat: int | None) -> bytes:
        """The one way from state to a viewer, as JSON."""
        try:
            return _encode(self.game.view(None if self.one_view else seat))
        except GAME_ERRORS as error:
            self._fail("view", error)

    def secrets(self) -> Raw:
        try:
            return Raw(_encode(self.game.secrets()))
        except GAME_ERRORS as error:
            self._fail("secrets", error)

    def listed_moves(self, seat: int) -> Raw:
        """The moves of the seat's open prompt as JSON, or NO_MOVES for free text."""
        try:
            moves = self._moves(seat, self.stage.prompts[seat])
            return Raw(_encode(moves)) if moves else NO_MOVES
        except GAME_ERRORS as error:
            self._fail("moves", error)

    def forms(self, seat: int) -> Raw:
        """The described moves of the seat's open prompt as JSON, or NO_MOVES."""
        if not (self._describes or self.stage.prompts[seat].free):
            return NO_MOVES
        try:
            forms = shown_forms(self.game, seat, self._examples_rng(seat))
            return Raw(_encode(forms)) if forms else NO_MOVES
        except GAME_ERRORS as error:
            self._fail("described_moves", error)

    def _examples_rng(self, seat: int) -> Rng:
        """It is apart from the game's own, since how often a prompt is shown must not change the match."""
        return Rng(f"{self.setup.seed} examples {seat} {self.stage.asked[seat]}")

    def shown_optional(self, seat: int) -> bytes:
        """The JSON of a ShownOptional, or nothing."""
        if self.broken or not self.optional:
            return b""
        try:
            return self.optional.shown(self.game, seat, self._steps_left)
        except GAME_ERRORS as error:
            self._fail("optional_moves", error)

    def shown_prompt(self, seat: int, prompt: Prompt, now: float) -> bytes:
        """The JSON of an OpenPrompt."""
        forms = self.forms(seat) if self._describes or prompt.free else NO_MOVES
        try:
            # No Raw is needed, since they are encoded at once.
            moves: Any = self._moves(seat, prompt) or NO_MOVES
            ms = round(prompt.left(now) * 1000.0)
            bank_ms = round(prompt.bank_left(now) * 1000.0) if self.banks else 0
            return _encode(OpenPrompt(prompt.id, ms, moves, prompt.kind, prompt.free, bank_ms, forms))
        except GAME_ERRORS as error:
            self._fail("moves", error)

    def _moves(self, seat: int, prompt: Prompt) -> Sequence[Any]:
        moves = self.game.moves(seat)
        if type(moves) is not list:
            moves = list(moves)
        if not moves and not prompt.free and not any(self.game.described_moves(seat)):
            raise ValueError(f"seat {seat} was asked, but has no legal move")
        self.listed_for, self._listed = prompt, moves  # The answer is judged by the same list.
        return moves

    # Commands.

    def _other_command(self, command: Command, now: float, at: int) -> bytes:
        match command:
            case Timeout():
                self._timeout(command.seat)
            case Wake():
                self._wake()
            case Leave():
                self._leave(command.seat, command.reason)
            case Abort():
                self._close(aborted(self.setup.seats, command.reason))
            case Abandon():
                self._end("abandoned")
            case Pause() | Resume() | Extend():
                self._control(command)
        self._settle()
        if self.paused:
            for clock in self.stage.clocks():
                clock.stop(now)
        return encode_entry((at, command))

    def _move(self, command: Move, now: float, at: int) -> bytes:
        seat, stage = command.seat, self.stage
        prompt = stage.prompts.get(seat)
        if prompt is None or prompt.id != command.prompt:
            if command.prompt < 0 and self.optional:
                return self._optional_move(command, self.optional, at)
            raise Refusal(Code.STALE_PROMPT, why_stale(command.prompt, self.acks[seat], prompt))
        if self.paused:
            raise Refusal(Code.PAUSED, "the match is paused")
        move = command.move
        if type(move) is not self._move_type:
            move = command.move = typed_move(move, self._move_type)
        moves = self._listed if prompt is self.listed_for else self._moves(seat, prompt)
        if move not in moves and (reason := refuse_unlisted(self.game, seat, move, moves)):
            raise Refusal(Code.ILLEGAL_MOVE, reason)

        if not command.took and (elapsed := now - prompt.start.at) >= 0.0:
            command.took = floor((prompt.allowed - prompt.seconds + elapsed) * 1000.0)
        if self.banks:
            self.banks.charge_answer(seat, prompt, command.took)
        entry = encode_entry((at, command))  # It is encoded before the game can change the move.
        del stage.prompts[seat]
        self.moves_made += 1
        before = prompt.sealed and stage.progress()
        self.game.play(seat, move)
        if before and before == stage.progress():
            self.only_for = seat
        self._settle()
        self.acks[seat] = prompt.id
        return entry

    def _optional_move(self, command: Move, optional: OptionalMoves, at: int) -> bytes:
        """It takes no time from a clock, and does not count towards the game's cap."""
        seat, move = command.seat, typed_move(command.move, self._move_type)
        if self.paused:
            raise Refusal(Code.PAUSED, "the match is paused")
        self._check_length()
        optional.accept(self.game, seat, command.prompt, move, self._steps_left)
        entry = encode_entry((at, Move(seat, command.prompt, move, command.note)))
        self.game.play(seat, move)
        self._settle()
        return entry

    @property
    def _steps_left(self) -> float:
        return self._moves_allowed - self.moves_made

    def has_taken(self, seat: int, prompt: int) -> bool:
        """Whether the seat's last move, or one of its optional ones, had this number."""
        if prompt < 0 and self.optional:
            return self.optional.number(seat) < prompt
        return self.acks[seat] == prompt

    def _control(self, command: Control) -> None:
        if not isinstance(command, Resume):
            self._check_length()
        self.paused = apply_control(self.game, command, self.paused)

    def _check_length(self) -> None:
        if len(self.log) >= (self.setup.max_steps or inf):
            raise Refusal(Code.NOT_ALLOWED, "this match has reached the limit on its length")

    # Silence and departures.

    def _timeout(self, seat: int) -> None:
        prompt = self.stage.prompts.get(seat)
        if prompt is None:
            raise Refusal(Code.NOT_ALLOWED, f"seat {seat} has no prompt to time out")
        if self.banks:
            self.banks.charge_timeout(seat, prompt)
        since = seat, self.acks[seat]
        self._silences[since] = self._silences.get(since, 0) + 1
        if self._has_no_default(seat) or self._silences[since] == self.rules.patience:
            self._leave(seat, "timeout")
        else:
            if self._play_default(seat):
                self.only_for = seat
            self.game.tell(seat, {"type": "timed_out", "prompt": prompt.id})

    def _has_no_default(self, seat: int) -> bool:
        return has_no_default(self.game, seat, self._examples_rng(seat))

    def _play_default(self, seat: int) -> bool:
        """Returns whether the default stayed sealed."""
        move = default_move(self.game, seat, self._examples_rng(seat))
        prompt = self.stage.prompts.pop(seat)
        self._moves_allowed -= 1
        before = prompt.sealed and self.stage.progress()
        move()
        return bool(before) and before == self.stage.progress()

    def _wake(self) -> None:
        if self.stage.wait is None:
            raise Refusal(Code.NOT_ALLOWED, "the game is not waiting")
        self.stage.wait = None
        self._moves_allowed -= 1
        self.game.wake()

    def _leave(self, seat: int, reason: Departure) -> None:
        stage = self.stage
        if not self.is_playing(seat):
            raise Refusal(Code.NOT_ALLOWED, "this seat is out of the match already")
        stage.departed += (seat,)
        self.game.announce({"type": "left", "seat": seat, "reason": reason})
        self.game.resignation(seat)
        if stage.finished:
            self._end("resigned" if reason in ("left", "forfeit") else "abandoned")
        elif can_go_on(self.game):
            self.game.leave(seat)
        else:
            self._end("abandoned")

    def is_playing(self, seat: int) -> bool:
        """Whether the seat still has a part in the match, and so something to lose by leaving."""
        return self.result is None and seat not in self.stage.departed and seat not in self.stage.retired

    # Endings.

    def _settle(self) -> None:
        """Answer for seats that have left, and end the match if it is over."""
        stage = self.stage
        while self.result is None:
            if stage.finished:
                self._end("played")
            elif self.moves_made >= self._moves_allowed:
                self._end("move_cap")
            elif stage.departed and (absent := stage.prompts.keys() & stage.departed):
                if self._has_no_default(min(absent)):
                    self._end("abandoned")
                else:
                    self._play_default(min(absent))
            elif stage.prompts or stage.wait:
                self.listed_for = None
                if self.banks:
                    self.banks.lend(stage)
                return
            else:
                raise ValueError("the game left no prompt or wait open, and did not finish")

    def _end(self, ending: Ending) -> None:
        self.stage.finished = True  # The game may score otherwise once it is over.
        self._close(result_of(self.game, ending))

    def _log_abort(self, reason: str, at: int = 0) -> None:
        self.log.append(encode_entry((max(at, self.log.latest()), Abort(reason))))
        self._close(aborted(self.setup.seats, reason))

    def _close(self, result: Result) -> None:
        self.result = result
        self.paused = False
        self.only_for = None
        self.stage.close()

    def _fail(self, during: str, error: BaseException, at: int = 0) -> NoReturn:
        self.broken = True
        if self.result is None:
            self._log_abort(FAULT_REASON, at)
        raise GameFault(f"{self.setup.game} failed in {during}, with seed {self.setup.seed}") from error
