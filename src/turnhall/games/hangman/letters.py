"""What a letter is, and what may be a secret.

A character is what a reader sees as one: an extended grapheme cluster of NFC text. No reason given here
quotes the text that it refuses.
"""

from functools import lru_cache
from unicodedata import normalize

import regex

MAX_SECRET = 90
"""This is a number of code points, counted in NFC."""

# Normalising a long run of accents is slow. NFC joins at most four code points, so longer text cannot fit.
_MAX_RAW = 4 * MAX_SECRET

_CHARACTER = regex.compile(r"\X")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
# Unicode files the Hangul fillers and the emoji for information under letters.
_LETTER = regex.compile(r"(?![\p{Default_Ignorable_Code_Point}\p{Extended_Pictographic}])\p{L}")
# This takes in direction overrides, but not the joiners that emoji and Persian need.
_CONTROL = regex.compile(r"[\p{Grapheme_Cluster_Break=Control}\p{Cc}\p{Cs}]")


def characters(text: str) -> list[str]:
    return _CHARACTER.findall(normalize("NFC", text))


def as_letter(text: str) -> str | None:
    """The spelling that every case and form of this letter shares, or None if it is not one letter."""
    letter = case_folded(text)
    # Unicode folds İ to an i with a second dot, which no keyboard has.
    return "i" if letter == "i\N{COMBINING DOT ABOVE}" else letter


def case_folded(text: str) -> str | None:
    return _fold(text) if len(text) <= MAX_SECRET else None


@lru_cache(maxsize=1024)
def _fold(text: str) -> str | None:
    if len(characters(text)) != 1 or not _LETTER.match(text):
        return None
    # A joiner or a variation selector would make a letter that looks ordinary and cannot be guessed.
    letter = normalize("NFC", _INVISIBLE.sub("", text))
    # Folding unites the two sigmas, which lower() does not, but it would turn ß into two letters.
    folded = characters(letter.casefold())
    return folded[0] if len(folded) == 1 else normalize("NFC", letter.lower())


def spelling(text: str) -> tuple[str, ...]:
    """The characters with every letter folded, so that texts that play alike are equal."""
    return tuple(as_letter(character) or character for character in characters(text))


def refuse_secret(text: str) -> str | None:
    """Why this cannot be a secret, if it cannot."""
    if len(text) > _MAX_RAW or len(normalize("NFC", text)) > MAX_SECRET:
        return f"a secret may have at most {MAX_SECRET} code points"
    if _CONTROL.search(text):
        return "a secret may not have control characters"
    if not any(map(as_letter, characters(text))):
        return "a secret needs at least one letter"
    return None


def clean_secret(text: str) -> str:
    """Drop control characters and cut after a whole character, for a setter who cannot be asked again.

    `refuse_secret` accepts the result, unless no letter is left.
    """
    kept = ""
    for character in characters(_CONTROL.sub("", text)[:_MAX_RAW]):
        if len(kept) + len(character) > MAX_SECRET:
            break
        kept += character
    return kept
