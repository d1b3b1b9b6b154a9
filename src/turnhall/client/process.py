"""A program that answers one line with one line, and can neither block its caller nor outlive it."""

import os
import select
import signal
import subprocess
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress

from turnhall import limits


class ChildFailed(Exception):
    """A bot's program has misbehaved. The message says how, so no traceback is needed."""


class Process:
    """A running program. It shares a process group with all that it starts, which is killed as a whole."""

    def __init__(self, command: Sequence[str]) -> None:
        # The group's leader kills it when its input closes, which covers even `kill -9` of this process.
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", "read _; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0
        )
        members = [self._guard]
        self.close = weakref.finalize(self, _end, members)
        try:
            self._program = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                process_group=self._guard.pid,
                # These can hold an organiser's token.
                env={name: value for name, value in os.environ.items() if not name.startswith("TURNHALL_")},
            )
        except OSError as error:
            self.close()
            raise ChildFailed(f"it could not be started: {error}") from None
        members.append(self._program)
        assert self._program.stdin is not None
        assert self._program.stdout is not None
        self._input, self._output = self._program.stdin.fileno(), self._program.stdout.fileno()
        os.set_blocking(self._input, False)
        self._poll = select.poll()
        self._poll.register(self._output, select.POLLIN)

    @property
    def quiet(self) -> bool:
        """Whether it is still there, and has printed nothing since its last answer."""
        return not self._poll.poll(0)

    def ask(self, line: bytes, seconds: float) -> bytes | None:
        """The answer, or None if it did not come in time."""
        deadline = time.monotonic() + seconds
        unsent, answer = self._send(line), b""
        while b"\n" not in answer:
            if unsent:
                self._poll.register(self._input, select.POLLOUT)
            left = deadline - time.monotonic()
            ready = dict(self._poll.poll(max(left, 0) * 1000))
            if unsent:
                self._poll.unregister(self._input)
                unsent = self._send(unsent)
            if self._output in ready:
                answer += self._receive()
                if len(answer) > limits.MESSAGE_BYTES:
                    raise ChildFailed(f"its answer is longer than {limits.MESSAGE_BYTES} bytes")
            elif left <= 0:
                return None
        if unsent:
            raise ChildFailed(f"it printed {excerpt(answer)} before it had read its turn")
        return answer

    def interrupt(self) -> None:
        """Make an `ask` on another thread fail now."""
        if self.close.alive:
            _kill([self._guard, self._program])

    def _send(self, data: bytes) -> bytes:
        """Returns what did not fit into the pipe."""
        try:
            return data[os.write(self._input, data) :]
        except BlockingIOError:
            return data
        except BrokenPipeError:
            return b""  # Its output will tell why.

    def _receive(self) -> bytes:
        if data := os.read(self._output, 65_536):
            return data
        try:
            raise ChildFailed(f"it ended with status {self._program.wait(0.2)}")
        except subprocess.TimeoutExpired:
            raise ChildFailed("it closed its output") from None


def excerpt(output: bytes) -> str:
    return repr(output.decode(errors="replace").strip()[:80])


def _kill(members: list[subprocess.Popen[bytes]]) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS raises the second for a dead group.
        os.killpg(members[0].pid, signal.SIGKILL)
    members[-1].kill()  # The program may have moved to a group of its own.


def _end(members: list[subprocess.Popen[bytes]]) -> None:
    _kill(members)
    for member in members:
        with member:  # This closes its pipes and reaps it.
            pass
