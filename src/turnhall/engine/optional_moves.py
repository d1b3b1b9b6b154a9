"""Moves that nobody waits for, such as an offer of a draw.

A seat answers them as it does a prompt, by a number. That number is negative, and changes only when the seat
itself makes such a move. So the others' moves never make one stale, and one that is sent twice is made once.
"""

from collections.abc import Sequence
from typing import Any

import msgspec

from turnhall.engine.errors import Code, Refusal
from turnhall.engine.game import AnyGame
from turnhall.engine.updates import ShownOptional

_encode = msgspec.json.Encoder().encode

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

    def shown(self, game: AnyGame, seat: int, step: float) -> bytes:
        """The JSON of a ShownOptional, or nothing. `step` must change with each move, timeout and wake."""
        moves = self._listed(game, seat, step)
        return _encode(ShownOptional(self.number(seat), msgspec.Raw(_encode(moves)))) if moves else b""

    def _listed(self, game: AnyGame, seat: int, step: float) -> Sequence[Any]:
        stage = game._stage
        if stage.finished or seat in stage.departed or self._in_a_row.get(seat) == (step, IN_A_ROW):
            return ()
        return list(game.optional_moves(seat))

    def accept(self, game: AnyGame, seat: int, number: int, move: Any, step: float) -> None:
        """Count a move that is about to be played, or refuse it."""
        if number != self.number(seat):
            raise Refusal(Code.STALE_PROMPT, f"your next optional move has the number {self.number(seat)}")
        # Another seat's move may have crossed it, so this is no fault of the player's.
        if game.listed_form(move) not in self._listed(game, seat, step):
            raise Refusal(Code.STALE_PROMPT, "that is not one of your optional moves now")
        self._made[seat] += 1
        last_step, made = self._in_a_row.get(seat, (step, 0))
        self._in_a_row[seat] = step, made + 1 if step == last_step else 1
