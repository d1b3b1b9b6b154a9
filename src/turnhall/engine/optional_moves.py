"""Moves that nobody waits for, such as an offer of a draw.

A seat answers them as it does a prompt, by a number. That number is negative, and changes only when the seat
itself makes such a move. So the others' moves never make one stale, and one that is sent twice is made once.
"""

from collections.abc import Sequence
from typing import Any

from turnhall.engine.game import AnyGame

IN_A_ROW = 10
"""A seat has this many until the match moves on in another way, or it could fill the log by itself."""


class OptionalMoves:
    """Counts each seat's optional moves. A match whose game has none has no such object."""

    __slots__ = ("_in_a_row", "_made")

    def __init__(self, seats: int) -> None:
        self._made = [0] * seats
        self._in_a_row: dict[int, tuple[float, int]] = {}
        """By seat: the step at which it last made one, and how many it has made at that step."""

    def number(self, seat: int) -> int:
        return -1 - self._made[seat]

    def listed(self, game: AnyGame, seat: int, step: float) -> Sequence[Any]:
        """`step` is any number that changes with each move, timeout and wake."""
        stage = game._stage
        if stage.finished or seat in stage.departed or self._in_a_row.get(seat) == (step, IN_A_ROW):
            return ()
        return list(game.optional_moves(seat))

    def count(self, seat: int, step: float) -> None:
        self._made[seat] += 1
        last_step, made = self._in_a_row.get(seat, (step, 0))
        self._in_a_row[seat] = step, made + 1 if step == last_step else 1
