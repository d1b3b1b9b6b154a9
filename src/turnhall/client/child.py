"""A bot in a child process: one line of JSON for each turn, and one line back.

The child is started when it is first asked. One that misbehaves is killed and loses the match at hand.
The next turn starts another, which is told every event of the matches that it takes over.
"""

import itertools
import threading
import time
import weakref
from collections.abc import Sequence
from typing import Any

import msgspec

from turnhall.client.process import ChildFailed, Process, excerpt
from turnhall.engine.bots import Bot, Explained, TooLate, Turn
from turnhall.protocol.nesting import TOO_DEEP, is_too_deep

START_SECONDS = 5.0
"""Added to the time for a new process's first answer."""
LATE_SECONDS = 5.0
"""Where a server keeps the time, an answer may be this late before the child is taken to hang."""


class Answer(msgspec.Struct, omit_defaults=True):
    """The line that a child prints for each turn."""

    move: Any
    note: str | None = None


class Closed(BaseException):
    """Play is being stopped. This is not an Exception, so that no match counts it against the bot."""


_encode = msgspec.json.Encoder().encode
_decode_answer = msgspec.json.Decoder(Answer).decode


class Child:
    """Runs one bot's program, and offers it as an ordinary `Bot` for any number of matches."""

    def __init__(self, command: Sequence[str], late_seconds: float = 0.0) -> None:
        self.seconds_thought = 0.0
        self._command = command
        self._late_seconds = late_seconds
        self._process: Process | None = None
        self._changing = threading.Lock()  # Another thread may call `interrupt`.
        self._closed = False
        self._numbers = itertools.count(1)
        self._told: dict[int, int] = {}  # How many events of each match this process has had.
        self._finished: list[int] = []
        self._last_match = 0

    @property
    def bot(self) -> Bot:
        child = self

        class InOneMatch:
            """The child as the bot of one match. It keeps the events, in case a new process needs them."""

            def __init__(self) -> None:
                self._match = next(child._numbers)
                self._events: list[Any] = []
                # Bots are not told that a match is over; they are dropped.
                weakref.finalize(self, child._finished.append, self._match)

            def play(self, turn: Turn) -> Any:
                self._events += turn.events
                answer = child._ask(self._match, turn, self._events)
                return answer.move if answer.note is None else Explained(answer.move, answer.note)

        return InOneMatch

    def interrupt(self) -> None:
        """From any thread: the turn in progress, and every later one, raises Closed."""
        with self._changing:
            self._closed = True
            if self._process:
                self._process.interrupt()

    def stop(self) -> None:
        with self._changing:
            if self._process:
                self._process.close()
            self._process = None
            self._told.clear()

    def _ask(self, match: int, turn: Turn, events: list[Any]) -> Answer:
        began = time.perf_counter()
        try:
            return self._exchange(match, turn, events)
        except BaseException:
            self.stop()
            if self._closed:
                raise Closed from None
            raise
        finally:
            self.seconds_thought += time.perf_counter() - began

    def _exchange(self, match: int, turn: Turn, events: list[Any]) -> Answer:
        if self._process and not self._process.quiet:
            if match == self._last_match:
                raise ChildFailed("it ended, or printed more, after its last answer")
            self.stop()  # A fault after a turn of another match does not cost it this one.
        self._last_match = match
        seconds = turn.seconds + self._late_seconds
        with self._changing:
            if self._closed:
                raise Closed
            if self._process is None:
                self._process = Process(self._command)
                seconds += START_SECONDS
        line = self._process.ask(self._question(match, turn, events), seconds)
        if line is None:
            raise TooLate(f"it gave no answer within {seconds:.3g} s")
        if is_too_deep(line):
            raise ChildFailed(f"it printed {excerpt(line)}, which is {TOO_DEEP}")
        try:
            return _decode_answer(line)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise ChildFailed(f'it printed {excerpt(line)}, which is not one line {{"move": ...}}') from None

    def _question(self, match: int, turn: Turn, events: list[Any]) -> bytes:
        dropped = [self._finished.pop(0) for _ in range(len(self._finished))]
        fields = msgspec.structs.asdict(turn) | {
            "match": match,
            "events": events[self._told.get(match, 0) :],
            "seed": turn.rng.seed_for("child"),  # This one-way hash says nothing of the deal.
            "finished": [number for number in dropped if self._told.pop(number, None) is not None],
        }
        del fields["rng"], fields["moment"]
        self._told[match] = len(events)
        return _encode(fields) + b"\n"
