"""The limit on nesting in JSON.

A decoder stops only where Python's stack does. What it has just managed to read may then be too deep to
write, inside a view or a log, so the depth is judged on the text.
"""

import re
from itertools import accumulate

from turnhall import limits

TOO_DEEP = f"nested too deeply; JSON may have at most {limits.JSON_DEPTH} levels"

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
# As signed bytes, these are steps of one level up or down.
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))


def is_too_deep(text: bytes, siblings: int = 1, wrapping: int = 0) -> bool:
    """The text need not be valid. `wrapping` levels are not counted.

    Knowing that it has so many objects side by side often saves the scan.
    """
    most = limits.JSON_DEPTH + wrapping
    if text.count(b"{") + text.count(b"[") - (siblings - 1) <= most:
        return False
    steps = _STRING.sub(b"", text).translate(_STEPS, _NOT_BRACKETS)
    return max(accumulate(memoryview(steps).cast("b")), default=0) > most
