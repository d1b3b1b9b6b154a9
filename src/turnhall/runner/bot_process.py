"""A bot in a process of its own: one line of JSON for each turn, and one line back.

A process that misbehaves is killed, and loses the match at hand. The next start makes another, which is told
every event of the matches that it takes over.
"""

import itertools
from collections.abc import Mapping
from math import inf
from time import monotonic
from typing import Any

import msgspec

from turnhall import limits
from turnhall.engine.bots import OUT_OF_TURN_SECONDS, TooLate
from turnhall.engine.extras import Extras
from turnhall.engine.rng import Rng
from turnhall.protocol.nesting import TOO_DEEP, is_too_deep
from turnhall.runner.errors import BotFailed, BotNotLoaded, RunnerFault
from turnhall.runner.lines import HOST_STARTED, PLAYS_OUT_OF_TURN, Answer, Failure
from turnhall.runner.output import Echo, Output, harmless
from turnhall.runner.pipes import SEES_READING
from turnhall.runner.process import Process, Supervisor, excerpt
from turnhall.runner.program import Program

_HOST_SECONDS = 60.0
"""Our own part of a Python bot's start takes a tenth of a second, so this much means a stalled machine."""

_LINE = b'%b,"finished":%b,"view":%b,"events":[%b],"moves":%b,"kind":%b,"seconds":%b,"bank_seconds":%b%b\n'

_encode = msgspec.json.Encoder().encode
_decode_answer = msgspec.json.Decoder(Answer).decode
_decode_failure = msgspec.json.Decoder(Failure).decode


class Conversation:
    """One seat of one match, as a bot's process is told of it."""

    __slots__ = ("constants", "events", "number", "told")

    def __init__(self, number: int, constants: Mapping[str, Any]) -> None:
        self.number = number
        self.constants = _encode({"match": number, **constants})[:-1]
        self.events: list[bytes] = []
        """The JSON of every event that the seat has seen."""
        self.told = 0


class BotProcess:
    """Runs one bot's program for any number of matches, and puts one question to it at a time."""

    def __init__(self, program: Program, echo: Echo, supervisor: Supervisor | None = None) -> None:
        self.program = program
        self.output = Output(echo)
        self.plays_out_of_turn = program.out_of_turn
        self.grace_seconds = 0.0
        """The time that its next answer may take beyond what the match allows."""
        self.overdue_seconds: float | None = None
        """How long it has worked past the deadline of a question that it has still not answered."""
        self.took = 0.0
        """The time that it was charged for the last `ask` or `catch_up`."""
        self._supervisor = supervisor
        self._process: Process | None = None
        self._numbers = itertools.count(1)
        self._known: dict[int, Conversation] = {}
        self._finished: list[int] = []
        self._last_asked: Conversation | None = None

    def start(self) -> None:
        """Make sure that a sound process is loaded and idle. Raises BotNotLoaded."""
        if self._process and self._process.quiet and self.overdue_seconds is None:
            return
        self.stop()
        try:
            self._process = process = Process(self.program, self.output, self._supervisor)
            if not (self._load_hosted if self.program.hosted else self._load)(process):
                raise BotFailed(f"it had not loaded after {self.program.load_seconds:g} s (--load-seconds)")
        except BotFailed as failure:
            self.stop()
            raise BotNotLoaded(f"{failure}\n{self.program.hint}".rstrip()) from None

    def _load(self, process: Process) -> bool:
        # JSON may begin with a space, and a program that has read it is waiting for its first turn.
        process.send(b" ")
        if not SEES_READING:
            self.grace_seconds = limits.BOT_FIRST_ANSWER_SECONDS
        return process.await_reading(self.program.load_seconds)

    def _load_hosted(self, process: Process) -> bool:
        try:
            if process.read_line(_HOST_SECONDS) != HOST_STARTED:
                raise BotFailed("it gave no sign")
        except BotFailed as failure:
            self.stop()
            said = harmless(self.output.take())
            raise RunnerFault(f"Python could not be started for a bot: {failure}\n{said}".strip()) from None
        process.await_reading(inf)
        line = process.read_line(self.program.load_seconds)
        self.plays_out_of_turn = line == PLAYS_OUT_OF_TURN
        if line and not self.plays_out_of_turn:
            raise self._fault_in(line)
        return line is not None

    def stop(self, gently: bool = False) -> None:
        process, self._process = self._process, None
        if process:
            process.close(self.program.exit_seconds if gently and self.overdue_seconds is None else 0.0)
        known, self._known = self._known, {}
        for conversation in known.values():
            conversation.told = 0
        self._finished.clear()
        self.overdue_seconds = None

    def join(
        self,
        game: str,
        version: int | None,
        options: Mapping[str, Any],
        seats: int,
        seat: int,
        rng: Rng,
        teams: list[int] | None = None,
    ) -> Conversation:
        """`rng` is the seat's own, and unused. Its seed is a one-way hash, which says nothing of the deal."""
        # A Python bot draws what it would in this process, so that `replay --bot` can repeat its moves.
        seed = rng.seed if self.program.hosted else rng.seed_for("child")
        constants = {
            "seed": seed,
            "game": game,
            "version": version,
            "options": options,
            "seats": seats,
            "seat": seat,
        }
        return Conversation(next(self._numbers), constants | ({"teams": teams} if teams else {}))

    def leave(self, conversation: Conversation) -> None:
        if self._known.pop(conversation.number, None):
            self._finished.append(conversation.number)

    def last_asked_in(self, conversation: Conversation) -> bool:
        return self._process is not None and self._last_asked is conversation

    def take_owed_seconds(self) -> float:
        """The processor time that it has used outside its turns, and has not been charged for yet."""
        process = self._process
        if not (process and process.owed_seconds):
            return 0.0
        owed, process.owed_seconds = process.owed_seconds, 0.0
        return owed

    def ask(
        self,
        conversation: Conversation,
        view: bytes,
        moves: bytes | msgspec.Raw,
        kind: str | None,
        seconds: float,
        bank_seconds: float,
        extras: Extras | None = None,
    ) -> Answer | None:
        """Its answer, or None if that is late. Then `catch_up` must follow. Raises BotFailed."""
        process, events = self._process, conversation.events
        finished, self._finished = self._finished, []
        assert process is not None
        line = _LINE % (
            conversation.constants,
            _encode(finished),
            view,
            b",".join(events[conversation.told :]),
            moves or b"[]",
            _encode(kind),
            _encode(seconds),
            _encode(bank_seconds),
            b"," + more[1:] if extras and (more := _encode(extras)) != b"{}" else b"}",
        )
        conversation.told = len(events)
        self._known[conversation.number] = self._last_asked = conversation
        if not (self.program.hosted or process.quiet):
            self.stop()
            self.took = 0.0
            raise BotFailed("it ended, or printed more, after its last answer")
        grace, self.grace_seconds = self.grace_seconds, 0.0
        began = monotonic()  # It may get the core at once, and answer before `send` returns.
        process.send(line)
        return self._receive(seconds + grace, began)

    def catch_up(self, seconds: float) -> Answer | None:
        """Let it work on its late answer for this long, and return that if it comes.

        Raises TooLate once it is taken to hang.
        """
        assert self.overdue_seconds is not None
        left = limits.BOT_LATE_SECONDS - self.overdue_seconds
        overdue, self.overdue_seconds = self.overdue_seconds, None
        if answer := self._receive(min(seconds, left), monotonic()):
            return answer
        self.overdue_seconds = overdue + seconds
        if seconds >= left:
            self.stop()
            raise TooLate(
                f"it hangs: {limits.BOT_LATE_SECONDS} s after its time ran out, it had not answered"
            )
        return None

    def drop_call_out_of_turn(self) -> None:
        """In place of `catch_up`. Silence out of turn is no fault, and a new process owes no answer."""
        self.stop()
        notice = f"[no answer out of turn within {OUT_OF_TURN_SECONDS:g} s, so the bot is started again]\n"
        self.output.add(notice.encode())
        self.start()

    def _receive(self, seconds: float, began: float) -> Answer | None:
        process = self._process
        assert process is not None
        try:
            line = process.read_line(seconds, began)
            if line is None:
                self.overdue_seconds = 0.0
                return None
            if process.surplus:
                raise BotFailed(f"it printed {excerpt(line + b' ' + process.surplus)}, which is not one line")
            if len(line) > limits.JSON_DEPTH and is_too_deep(line):
                raise BotFailed(f"it printed {excerpt(line)}, which is {TOO_DEEP}")
        except BotFailed:
            self.stop()
            raise
        finally:
            self.took = process.took
        try:
            return _decode_answer(line)
        except ValueError:
            raise self._fault_in(line) from None

    def _fault_in(self, line: bytes) -> BotFailed:
        """A Python bot that has only raised an exception keeps its process."""
        if self.program.hosted and not is_too_deep(line):
            try:
                return BotFailed(harmless(_decode_failure(line).error))
            except ValueError:
                pass
        self.stop()
        return BotFailed(f'it printed {excerpt(line)}, which is not one line {{"move": ...}}')
