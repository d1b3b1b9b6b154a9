"""A running program that exchanges lines with us, and can neither block its caller nor outlive it.

Only the program that is being waited for should run. To pause and resume one for each quick move would
cost more than the move. So a program is paused after a slow answer of its own, as soon as another's answer
is slow, and at each inspection. Any processor time that it is seen to use beyond its turns, it owes.
All limits in seconds are measured as `stopwatch.py` says.
"""

import os
import subprocess
import weakref
from contextlib import ExitStack, suppress
from io import FileIO
from select import select
from time import monotonic, sleep

from turnhall import limits
from turnhall.runner.errors import BotFailed, RunnerFault
from turnhall.runner.output import Output
from turnhall.runner.pipes import CHUNK_BYTES, has_unread, selectable
from turnhall.runner.process_tree import cannot_start, start_tree
from turnhall.runner.program import Program
from turnhall.runner.stopwatch import Stopwatch

SLOW_SECONDS = 0.002
"""An answer that takes this long is slow: the other programs are paused, and the stopwatch is read."""
_NEWLINE = ord("\n")
"""Bytes are searched for a number several times faster than for other bytes."""
_SHORTEST_WAIT = 0.001
_EXIT_POLL_SECONDS = 0.01
_INSPECTION_SECONDS = 0.05
_ROUNDS_FOR_PAUSED = 5
"""One that has stayed paused is inspected this much less often."""
_UNCHARGED_SECONDS = 0.1
"""Processor time is counted in ticks, and a runtime tidies up between turns."""


class Supervisor:
    """Pauses and inspects the processes that share one core. Whichever is being waited for calls it."""

    def __init__(self) -> None:
        self.processes: list[Process] = []
        self.due = 0.0
        self._rounds = 0

    def pause_all(self, but: "Process | None" = None) -> None:
        for process in self.processes:
            if process is not but:
                process.pause()

    def inspect_all(self, active: "Process | None" = None) -> None:
        self.pause_all(but=active)
        self._rounds += 1
        for process in self.processes:
            if process.has_run or self._rounds % _ROUNDS_FOR_PAUSED == 0:
                process.inspect()
        self.due = monotonic() + _INSPECTION_SECONDS


class Process:
    """One run of a program. Without a supervisor it is never paused."""

    def __init__(self, program: Program, output: Output, supervisor: Supervisor | None) -> None:
        if supervisor:
            supervisor.pause_all()
        with ExitStack() as cleanup:
            try:
                reading, writing = os.pipe()
                self._their_input = cleanup.enter_context(FileIO(reading, "r"))
                our_end = FileIO(writing, "w")
                self._input = cleanup.enter_context(selectable(our_end))
                self._tree = tree = start_tree(program, reading)
                assert tree.root.stdout is not None
                assert tree.root.stderr is not None
                try:
                    self._answers = cleanup.enter_context(selectable(tree.root.stdout))
                    self._errors = cleanup.enter_context(selectable(tree.root.stderr))
                finally:
                    cleanup.callback(tree.kill)
            except OSError as error:
                raise cannot_start(error) from None
            self._end = weakref.finalize(self, cleanup.pop_all().close)
        self._readable = self._answers_id, self._errors_id = [self._answers.fileno(), self._errors.fileno()]
        self._output = output
        self._supervisor = supervisor
        self._unsent = self._received = b""
        self._paused = False
        self._breach: BotFailed | None = None
        """The limit that it has broken, for which it has been killed."""
        self._stopwatch = Stopwatch(tree.threads)
        self._allowed = _UNCHARGED_SECONDS
        """The processor time that it may have used, beyond what its stopwatch has charged."""
        self._is_awaited = False
        self.took = 0.0
        """What it was charged for the last wait."""
        self.owed_seconds = 0.0
        """The processor time that it has used outside its turns."""
        self.has_run = True
        """Whether it has been let run since it was last inspected."""
        if supervisor:
            supervisor.processes.append(self)
        self.send(tree.go_ahead)

    @property
    def quiet(self) -> bool:
        """Whether it is still there, and has printed nothing since the last line that was read."""
        return not (self._breach or self._received or select([self._answers], [], [], 0)[0])

    def send(self, data: bytes) -> None:
        """What does not fit into the pipe is sent while the answer is waited for."""
        data = self._unsent + data
        try:
            self._unsent = data[self._input.write(data) or 0 :]
        except OSError:
            self._unsent = b""  # Its output will tell why.

    def await_reading(self, seconds: float) -> bool:
        """Wait until it has read all that was sent, or has printed something. Returns whether it has."""
        if not self._is_reading():
            self._await(seconds, monotonic(), or_reading=True)
            if not self._is_reading():
                return False
        self._their_input.close()
        return True

    def _is_reading(self) -> bool:
        return bool(self._received) or not has_unread(self._their_input)

    def _await(self, seconds: float, began: float, or_reading: bool = False) -> None:
        """Let it run until it has printed a line, or has been charged `seconds`. Sets `took`."""
        watch, supervisor = self._stopwatch, self._supervisor
        watch.began = began
        patience, self.took, excused, is_slow = SLOW_SECONDS, 0.0, 0.0, False
        self._is_awaited = True
        if self._paused:
            self._resume()
        try:
            while not (_NEWLINE in self._received or self._breach or (or_reading and self._is_reading())):
                left = seconds - self.took
                self._transfer(patience if patience < left else max(left, _SHORTEST_WAIT))
                now = monotonic()
                if now - began >= SLOW_SECONDS:
                    if supervisor:
                        supervisor.pause_all(but=self)
                    answered = _NEWLINE in self._received or (or_reading and self._is_reading())
                    if answered or not is_slow or now >= min(watch.due, began + excused + seconds):
                        now, excused = self._look(seconds, answered)
                    is_slow, patience = True, _SHORTEST_WAIT if or_reading else max(watch.due - now, 0.0)
                self.took = now - began - excused
                if supervisor and now >= supervisor.due:
                    supervisor.inspect_all(self)
                if self.took >= seconds:
                    if not (_NEWLINE in self._received or self._breach):
                        self._transfer(0.0)  # It may have answered while we waited for the core.
                    break
        finally:
            watch.charged += self.took
            self._is_awaited = False
        if supervisor and is_slow:
            self.pause()
            self.inspect()
        if self._breach:
            raise self._breach

    def _look(self, limit: float, answered: bool = False) -> tuple[float, float]:
        try:
            return self._stopwatch.look(limit, answered)
        except OSError as error:
            raise _cannot_watch(error) from None

    def read_line(self, seconds: float, began: float | None = None) -> bytes | None:
        """Its next line, or None if its time runs out first. That counts from `began`. Raises BotFailed."""
        self._await(seconds, monotonic() if began is None else began)
        line, newline, rest = self._received.partition(b"\n")
        if not newline:
            return None
        if self._unsent:
            raise BotFailed(f"it printed {excerpt(line)} before it had read its turn")
        self._received = rest
        return line

    @property
    def surplus(self) -> bytes:
        """What has been received after the last line."""
        return self._received

    def await_exit(self, seconds: float) -> int | None:
        """For a program that answers nothing, such as a build. Returns its status, or None if it is late."""
        self._input.close()
        watch, took = self._stopwatch, 0.0
        watch.began = monotonic()
        while (status := self._tree.root.poll()) is None and took < seconds:
            self._drain()
            self.inspect()
            if self._breach:
                raise self._breach
            sleep(_EXIT_POLL_SECONDS)
            now, excused = self._look(seconds)
            took = now - watch.began - excused
        return status

    def keep_built(self) -> None:
        self._tree.keep_built()

    def pause(self) -> None:
        if not (self._paused or self._breach):
            self._paused = True
            self._tree.pause()

    def inspect(self) -> None:
        """Kill it if it is past a limit, and add to `owed_seconds`."""
        self.has_run = not self._paused
        try:
            used = self._tree.cpu_seconds()
        except OSError as error:
            raise _cannot_watch(error) from None
        except BotFailed as breach:
            self._breach = self._breach or breach
            self._tree.kill()  # It may not be asked again for a long time.
            return
        waiting = monotonic() - self._stopwatch.began if self._is_awaited else 0.0
        if (excess := used - self._allowed - self._stopwatch.charged - waiting) > 0:
            self._allowed += excess
            self.owed_seconds += excess
            if self._paused:
                self._tree.pause()  # It has found a way to wake itself.

    def close(self, seconds: float = 0.0) -> None:
        """It first has this long to notice the end of its input, and to end by itself."""
        if not self._end.alive:
            return
        if self._supervisor:
            self._supervisor.processes.remove(self)
        try:
            if seconds:
                self._resume()
                with suppress(BotFailed):
                    self.await_exit(seconds)
            self._drain()
        finally:
            self._end()

    def _resume(self) -> None:
        self._paused, self.has_run = False, True
        self._tree.resume()

    def _transfer(self, seconds: float) -> None:
        writable = [self._input] if self._unsent else ()
        readable, ready, _ = select(self._readable, writable, (), seconds)
        if ready:
            self.send(b"")
        if self._errors_id in readable:
            if data := self._errors.read(CHUNK_BYTES):
                self._output.add(data)
            elif data is not None:
                self._readable = [self._answers_id]
        if self._answers_id in readable:
            if data := self._answers.read(CHUNK_BYTES):
                self._received += data
            elif data is not None:
                raise self._why_silent()
            if len(self._received) > limits.MESSAGE_BYTES:
                raise BotFailed(f"its answer is longer than {limits.MESSAGE_BYTES} bytes")

    def _drain(self) -> None:
        for stream in (self._answers, self._errors):
            self._output.add(stream.read(CHUNK_BYTES) or b"")

    def _why_silent(self) -> BotFailed:
        try:
            return BotFailed(f"it ended with status {self._tree.root.wait(0.2)}")
        except subprocess.TimeoutExpired:
            return BotFailed("it closed its output")


def _cannot_watch(error: OSError) -> RunnerFault:
    return RunnerFault(f"a bot's process could not be watched: {error}")


def excerpt(output: bytes) -> str:
    return repr(output.decode(errors="replace").strip()[:80])
