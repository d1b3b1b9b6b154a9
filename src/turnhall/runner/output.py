"""What a bot prints: kept for its match, and passed on to our standard error."""

import re
import sys
from typing import Literal

from turnhall import limits

Echo = Literal["all", "some", "none"]
"""How much is passed on. `some` is for strangers' bots: the start of it, without control characters."""

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_JAVA_NOTICE = re.compile(rb"^Picked up JAVA_TOOL_OPTIONS: -XX:MaxRAM=.*\n")
"""Java says this of the sandbox's own setting, at every start."""
_HALF = limits.BOT_OUTPUT_BYTES // 2


def harmless(text: str, mark: str = "?") -> str:
    """The text without anything that a terminal would take as a command, or that reverses what follows."""
    return _CONTROL.sub(mark, text.replace("\r\n", "\n"))


class Output:
    """The start and the end of what one process has printed since that was last taken."""

    def __init__(self, echo: Echo) -> None:
        self._echo = echo
        self._may_echo = limits.BOT_OUTPUT_BYTES if echo == "some" else 0
        self._kept = bytearray()
        self._dropped = 0

    def add(self, data: bytes) -> None:
        if data.startswith(b"Picked up"):
            data = _JAVA_NOTICE.sub(b"", data)
        self._kept += data
        if (excess := len(self._kept) - 2 * _HALF) > 0:
            del self._kept[_HALF : _HALF + excess]
            self._dropped += excess
        if self._echo == "all":
            print(data.decode(errors="replace"), end="", file=sys.stderr, flush=True)
        elif shown := data[: self._may_echo]:
            self._may_echo -= len(shown)
            ending = "" if self._may_echo else "\n[the rest of this bot's output is not shown]\n"
            print(harmless(shown.decode(errors="replace")), end=ending, file=sys.stderr, flush=True)

    def take(self) -> str:
        kept, dropped = self._kept, self._dropped
        self._kept, self._dropped = bytearray(), 0
        if dropped:
            kept[_HALF:_HALF] = f"\n[{dropped:,} bytes are left out]\n".encode()
        return kept.decode(errors="replace")
