"""Keeps what players have written inside quotes, whichever game's board puts it into words.

Nothing marks a player's text in a view or an event. So every string that could be prose is treated as one:
the board is given it escaped, as in JSON, and wherever the board then writes it, it gets its quotes.
"""

import json
import re
from collections.abc import Callable
from typing import Any

_UNSEEN = re.compile("[\x7f-\x9f\u2028\u2029\u201c-\u201f\u202a-\u202e\u2066-\u2069\uff02]")
"""JSON leaves these as they are, but they end a line, turn it round or look like a closing quote."""
_PLAIN = re.compile(r"[\w+#=-]{0,16}|.{0,2}", re.DOTALL)
"""A single word or a mark, such as a role, a card or a square, cannot pass for an instruction."""


def quote(text: str) -> str:
    return _UNSEEN.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def with_quotes(word: Callable[[Any], str | None], value: Any) -> str:
    """What `word` makes of a view or an event."""
    spellings: dict[str, str] = {}

    def escaped(part: Any) -> Any:
        if isinstance(part, list):
            return [escaped(item) for item in part]
        if isinstance(part, dict):
            return {escaped(name): escaped(item) for name, item in part.items()}
        if not isinstance(part, str) or (part.isalnum() and len(part) <= 16):
            return part
        quoted = quote(part)
        inner = quoted[1:-1]
        if not _PLAIN.fullmatch(inner.strip()):
            # A board may have put it in quotes itself, with or without escaping it again.
            spellings.update(dict.fromkeys([json.dumps(inner, ensure_ascii=False), quoted, inner], quoted))
        return inner

    # A view that is one text is the game's own drawing.
    text = word(value if isinstance(value, str) else escaped(value)) or ""
    present = sorted((one for one in spellings if one in text), key=len, reverse=True)
    return (
        re.sub("|".join(map(re.escape, present)), lambda found: spellings[found[0]], text)
        if present
        else text
    )
