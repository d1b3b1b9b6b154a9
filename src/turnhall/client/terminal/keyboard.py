"""Standard input as whole lines or as single keys, and output that stays text."""

import codecs
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from turnhall.runner.output import harmless

_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_KEY = re.compile(r"\x1b[\[O]([A-D])|.", re.DOTALL)


@dataclass(frozen=True)
class Typed:
    """A line or a key from the person. At the end of the input, `text` is None."""

    text: str | None


def say(text: str, end: str = "\n") -> None:
    """Print text without its control characters, so that no player or game can steer the terminal."""
    print(harmless(text, "\ufffd"), end=end, flush=True)


class Keyboard:
    """Reads standard input on a thread of its own, and delivers each line or key."""

    def __init__(self, deliver: Callable[[Typed], None]) -> None:
        self.interactive = sys.stdin.isatty()
        self.by_key = False
        self._deliver = deliver
        threading.Thread(target=self._read, daemon=True).start()

    @contextmanager
    def single_keys(self, wanted: bool) -> Iterator[None]:
        """Only a POSIX terminal can do this. However the block ends, its settings are put back."""
        if not (wanted and self.interactive and sys.stdout.isatty() and os.name == "posix"):
            yield
            return
        import termios
        import tty

        settings = termios.tcgetattr(sys.stdin)
        try:
            self.by_key = True
            tty.setcbreak(sys.stdin)
            yield
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, settings)
            self.by_key = False

    def _read(self) -> None:
        decode, line = codecs.getincrementaldecoder(sys.stdin.encoding)("replace").decode, ""
        while data := self._next_bytes():
            if self.by_key:
                for key in _KEY.finditer(decode(data)):
                    self._deliver(Typed(_ARROWS[key[1]] if key[1] else key[0]))
            else:
                *lines, line = (line + decode(data)).split("\n")
                for whole in lines:
                    self._deliver(Typed(whole.strip()))
        if line.strip():
            self._deliver(Typed(line.strip()))
        self._deliver(Typed(None))

    def _next_bytes(self) -> bytes:
        try:
            return os.read(sys.stdin.fileno(), 4096)
        except OSError:  # The terminal has hung up.
            return b""
