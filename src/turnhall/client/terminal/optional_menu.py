"""A seat's optional moves, as the terminal lists and reads them."""

from typing import Any

from turnhall.engine.bots import Turn
from turnhall.engine.text import TextBoard


class OptionalMenu:
    """A move keeps its number for the whole match. So one that changes as it is typed is never mistaken."""

    def __init__(self) -> None:
        self.moves: dict[str, Any] = {}
        """Those that can be made now, by number."""
        self._numbers: dict[str, str] = {}

    def show(self, board: TextBoard, turn: Turn | None, prefix: str) -> str | None:
        """Takes the present moves, and returns a line about them if they have changed."""
        earlier, moves = self.moves, turn.optional_moves if turn else []
        self.moves = {
            self._numbers.setdefault(repr(move), str(len(self._numbers) + 1)): move for move in moves
        }
        if turn is None or not moves or self.moves == earlier:
            return None
        listed = ", ".join(
            f"{prefix}{number} {board.label(move, turn)}" for number, move in self.moves.items()
        )
        return f"At any time: {listed}"

    def number_of(self, text: str) -> str | None:
        """For a move that is a text, and has been typed out."""
        return next((n for n, move in self.moves.items() if move == text), None)
