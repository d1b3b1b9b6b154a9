"""Text that one player types and others see: checking it, and telling whether two names are one."""

import re
import unicodedata

from turnhall import limits
from turnhall.engine.errors import Code, Refused

# Controls, line breaks, and the marks that reverse the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")

LONGEST_RAW_NAME = 8 * limits.NAME_CHARACTERS
"""Normalising a long run of accents is slow, and a name that is cut here is still too long."""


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


def name_key(name: str) -> str:
    """Names that differ only in case, spacing, invisible marks or the encoding of a letter are one name."""
    visible = "".join(
        character for character in name[:LONGEST_RAW_NAME] if unicodedata.category(character) != "Cf"
    )
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())
