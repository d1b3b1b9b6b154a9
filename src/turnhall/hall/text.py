"""Checks on text that one player types and others see."""

import re
import unicodedata

from turnhall.engine.errors import Code, Refused

# Controls, line breaks, and the marks that reverse the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def clean_line(text: str, what: str, limit: int) -> str:
    """The text, trimmed and normalised, if it is one printable line of the right length."""
    line = text.strip()
    if len(line) <= 4 * limit:  # decomposed text shrinks, but not without bound
        line = unicodedata.normalize("NFC", line)
    if not 1 <= len(line) <= limit:
        raise Refused(Code.BAD_MESSAGE, f"{what} must have from 1 up to {limit} characters")
    if found := _UNPRINTABLE.search(line):
        raise Refused(
            Code.BAD_MESSAGE, f"{what} must not contain the control character U+{ord(found[0]):04X}"
        )
    return line
