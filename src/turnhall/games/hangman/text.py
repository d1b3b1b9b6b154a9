"""Hangman in a terminal."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

from turnhall import TextBoard, Turn

_GALLOWS = ("  56667", "  4   8", "  3  9AB", "  2  C D", "111111")
_STROKES = dict(zip("123456789ABCD", "=|||+-+O/|\\/\\", strict=True))
_OUTCOMES = {"hit": "is in the word", "miss": "is not in the word", "repeat": "has been tried already"}


class HangmanText(TextBoard):
    """Draws the gallows and the mask."""

    def draw(self, view: Any, seat: int | None) -> str:
        if view["status"] == "setting":
            return f"{self.names[view['setter']]} is choosing a word."
        lives = self.options["lives"]
        drawn = list(_STROKES)[: -(-(lives - view["lives"]) * len(_STROKES) // lives)]
        rows = (
            "".join(_STROKES[mark] if mark in drawn else " " for mark in row).rstrip() for row in _GALLOWS
        )
        lines = [*filter(None, rows), " ".join(letter or "_" for letter in view["mask"])]
        lengths = [
            len(list(word)) for is_gap, word in groupby(view["mask"], lambda c: c == " ") if not is_gap
        ]
        lines.append(
            f"Lives: {view['lives']}. Missed: {' '.join(view['wrong']) or 'none'}. "
            f"Length: {' + '.join(map(str, lengths))}."
        )
        if view.get("stand_in"):
            lines.append(f"{self.names[view['setter']]} ran out of time, so the house chose the word.")
        if view.get("unlisted"):
            lines.append("Some of its letters are not in the language's alphabet.")
        if view["secret"]:
            lines.append(f"The word: {view['secret']}")
        return "\n".join(lines)

    def tell(self, event: Mapping[str, Any]) -> str | None:
        match event:
            case {"type": "guessed", "letter": letter, "outcome": outcome}:
                return f"{letter} {_OUTCOMES[outcome]}."
            case {"type": "solved" | "hanged" as end, "seat": seat}:
                return f"{self.names[seat]} {'has solved it' if end == 'solved' else 'is out of lives'}."
        return None

    def ask(self, turn: Turn) -> str:
        return "The word or phrase to be guessed: " if turn.kind == "secret" else "Your letter: "
