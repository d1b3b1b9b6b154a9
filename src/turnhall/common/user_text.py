"""Text that one player types and others see: checking it, and telling whether two names are one.

What a character is comes from the Unicode properties of the `regex` module. A name is never altered beyond
trimming and NFC, since the clients of some wires find themselves by the name that they sent.
"""

import unicodedata

import regex

from turnhall import limits
from turnhall.engine.errors import Code, Refused

# These are controls, line breaks, and the marks that reverse the text around them.
_UNPRINTABLE = regex.compile(r"[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]")

# Unicode classes these as letters, marks, symbols or a space, but they are drawn as a gap or not at all:
# the Hangul, Khitan and hieroglyphic fillers, the hair space, empty Braille and notes, and a lost picture.
_BLANK = r"\u115f\u1160\u3164\uffa0\U00016fe4\U00013441\U00013442\u200a\u2800\U0001d159\ufffc"
_IGNORABLE = r"\p{Default_Ignorable_Code_Point}\p{Cf}\p{Noncharacter_Code_Point}"
_INVISIBLE = _BLANK + _IGNORABLE

_BLANKS = regex.compile(f"[{_BLANK}]")
_UNDRAWN = regex.compile(rf"[{_IGNORABLE}\p{{Private_Use}}]")  # Most fonts draw nothing for private use.
_HIDDEN_MARK = regex.compile(r"(?<=\p{Soft_Dotted})\u0307+|(?<=(\p{Mn}))\1+")
_INVISIBLE_CHARACTER = regex.compile(f"[{_INVISIBLE}]")
_AT_WORK = regex.compile(
    # Joiners, selectors and direction marks shape Persian, Indic, Mongolian, Han and emoji, but not Latin.
    rf"(?<=[^\p{{Latin}}\p{{ASCII}}\s{_INVISIBLE}])"
    r"[\p{Join_Control}\p{Variation_Selector}\p{Bidi_Control}\u180e]{1,2}"
    r"|(?<=[#*0-9])\ufe0f(?=\u20e3)"  # This is a keycap.
    r"|(?<=\U0001f3f4)[\U000e0030-\U000e007a]{3,7}\U000e007f"  # This is a region's flag.
)
_LONE_MARK = regex.compile(r"\p{M}")

# Each of these Cyrillic and Greek letters, or its capital, is drawn like the Latin one in its place.
_LOOK_ALIKES = {
    **str.maketrans("авеѕіјкмнорстухһӏԁԛԝү", "abesijkmhopctyxhidqwy"),
    **str.maketrans("αβεζηικμνορτυχ", "abezhikmnoptyx"),
}

_LONGEST_RAW_NAME = 8 * limits.NAME_CHARACTERS
"""Normalising a long run of accents is slow, and a name that is cut here is still too long."""


def clean_line(text: str, what: str, limit: int) -> str:
    """Return the text trimmed and normalised. Raises Refused unless it is one printable line that fits."""
    line = text.strip()
    if len(line) <= 4 * limit:  # Decomposed text shrinks, but by a factor of four at most.
        line = unicodedata.normalize("NFC", line)
    if not 1 <= len(line) <= limit:
        raise Refused(Code.BAD_MESSAGE, f"{what} must have from 1 up to {limit} characters", "text_length")
    _refuse(_UNPRINTABLE.search(line), f"{what} must not contain the control character")
    return line


def clean_name(text: str, what: str, limit: int = limits.NAME_CHARACTERS) -> str:
    """Like `clean_line`, but the name must be visible and hide nothing. Every new name passes here."""
    name = clean_line(text, what, limit)
    rest = _AT_WORK.sub("", name)
    _refuse(_INVISIBLE_CHARACTER.search(rest), f"{what} must not contain the invisible character")
    _refuse(_LONE_MARK.match(name), f"{what} needs a letter before the combining mark")
    if not appearance(name):
        raise Refused(
            Code.BAD_MESSAGE, f"{what} must have a character that everyone can see", "hidden_character"
        )
    return name


def _refuse(found: regex.Match[str] | None, problem: str) -> None:
    if found:
        raise Refused(Code.BAD_MESSAGE, f"{problem} U+{ord(found[0]):04X}", "hidden_character")


def name_key(name: str) -> str:
    """Return a key shared by names that differ only in case, spacing, invisible characters or encoding."""
    return appearance(appearance(name).casefold())


def likeness(name: str) -> str:
    """Return a coarser key than `name_key`, shared by names whose letters of other scripts look alike."""
    return unicodedata.normalize("NFD", name_key(name)).translate(_LOOK_ALIKES)


def appearance(name: str) -> str:
    """Like `name_key`, but case counts, as on the games' own wires, where `Ann` and `ann` are two players."""
    shown = name[:_LONGEST_RAW_NAME]
    if not shown.isascii():
        letters = unicodedata.normalize("NFKD", _UNDRAWN.sub("", _BLANKS.sub(" ", shown)))
        shown = unicodedata.normalize("NFC", _HIDDEN_MARK.sub("", letters))
    return " ".join(shown.split())


def spelling(name: str) -> str:
    """Return a finer key than `name_key`. Two stored accounts may share that one, but never this."""
    kept = "".join(each for each in name[:_LONGEST_RAW_NAME] if unicodedata.category(each) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", kept).casefold().split())
