"""Memory in a terminal."""

import re
from collections.abc import Mapping
from typing import Any

from turnhall import TextBoard, Turn


class MemoryText(TextBoard):
    """Draws the tiles as a grid, and reads a tile's name such as b2."""

    def draw(self, view: Any, seat: int | None) -> str:
        side = self.options["side"]
        cells = [{0: "?", -1: "."}.get(value, value) for value in view["board"]]
        lines = ["   " + "".join(f"{chr(ord('a') + column):>3}" for column in range(side))]
        for row in range(side):
            lines.append(f"{row + 1:>3}" + "".join(f"{cell:>3}" for cell in cells[row * side :][:side]))
        scores = ", ".join(f"{name} {score}" for name, score in zip(self.names, view["scores"], strict=True))
        return "\n".join([*lines, f"Pairs: {scores}"])

    def tell(self, event: Mapping[str, Any]) -> str:
        if event["type"] == "flipped":
            return f"{self._name(event['tile'])} is {event['value']}."
        return f"{self.names[event['seat']]} {'takes the pair' if event['type'] == 'matched' else 'misses'}."

    def label(self, move: Any, turn: Turn) -> str:
        return self._name(move)

    def _name(self, tile: int) -> str:
        row, column = divmod(tile, self.options["side"])
        return f"{chr(ord('a') + column)}{row + 1}"

    def ask(self, turn: Turn) -> str:
        return f"Your {'second' if max(turn.view['board']) > 0 else 'first'} tile (such as b2): "

    def read(self, text: str, turn: Turn) -> int:
        side, found = self.options["side"], re.fullmatch(r"([a-j]) ?([0-9]{1,2})", text.lower())
        column, row = (ord(found[1]) - ord("a"), int(found[2]) - 1) if found else (side, side)
        if column >= side or row not in range(side):
            raise ValueError(f"type a tile from a1 to {chr(ord('a') + side - 1)}{side}")
        if row * side + column not in turn.moves:
            raise ValueError("that tile is not face down")
        return int(row * side + column)
