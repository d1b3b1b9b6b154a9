"""Cutting what a client sends into picks.

The original client sends one whole pick at a time, with no terminator. So a pick ends at a newline or
with its read, unless all that has come so far is the beginning of one.
"""

import codecs

_COMPLETIONS = ("0", " 0", "0 0")


def tile_of(pick: str, side: int) -> int | None:
    """The client lets through whatever `int` takes, and anything after a second space."""
    try:
        row, column = map(int, pick.split(" ")[:2])
    except ValueError:
        return None
    return row * side + column if 0 <= row < side and 0 <= column < side else None


class Picks:
    """Buffers a client's input, and gives it back one pick at a time."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._text = ""

    def __len__(self) -> int:
        return len(self._text)

    def add(self, read: bytes, side: int) -> None:
        self._text += self._decoder.decode(read)
        last = self._text.rpartition("\n")[2].lstrip()
        if tile_of(last, side) is not None or all(tile_of(last + end, side) is None for end in _COMPLETIONS):
            self._text += "\n"

    def take(self) -> str | None:
        pick, ended, rest = self._text.lstrip().partition("\n")
        if not ended:
            return None
        self._text = rest
        return pick

    def clear(self) -> None:
        self._decoder.reset()
        self._text = ""
