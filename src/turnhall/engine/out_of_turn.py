"""How bots make optional moves. Every driver of bots, offline and online, follows these rules.

- At its turn a bot may answer with an optional move. It is then asked again, on the same clock.
- Out of turn, only a bot that opts in is called, and only when its optional moves are not those that it was
  last shown. The engine limits optional moves in a row, so the calls come to an end.
- To pass, to be late, or to be crossed by another seat's move costs nothing. A bot that was late is not
  called out of turn again in that match.
"""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Raw

from turnhall.engine.errors import Code, Refused
from turnhall.engine.extras import optional_moves_of
from turnhall.engine.match import Match
from turnhall.engine.rng import Rng

_decode = msgspec.json.Decoder(list[Any]).decode


def is_optional(move: Any, optional_moves: Raw, moves: Raw) -> bool:
    """Whether a bot's answer at its turn is an optional move. The lists are those that it was shown."""
    return bool(optional_moves) and move in _decode(optional_moves) and not (moves and move in _decode(moves))


def check_out_of_turn(move: Any, optional_moves: Raw) -> None:
    if move not in _decode(optional_moves):
        raise Refused(Code.ILLEGAL_MOVE, f"out of turn, {move!r:.80} is not one of the optional moves")


class OptionalNews:
    """Remembers which optional moves one bot was last shown."""

    __slots__ = ("_shown",)

    def __init__(self) -> None:
        self._shown = b""

    def is_news(self, moves: Raw) -> bool:
        """Call this at every change, since moves that have gone and come back are news."""
        if not moves:
            self._shown = b""
        return bytes(moves) != self._shown

    def note_shown(self, moves: Raw) -> None:
        self._shown = bytes(moves)


class OutOfTurnCalls:
    """Says which bot of an offline match is to be called out of turn."""

    def __init__(self, match: Match, seats: Iterable[int], rng: Rng) -> None:
        """`seats` are those whose bots opt in."""
        self._match = match
        self._rng = rng
        self.seats = {seat: OptionalNews() for seat in seats} if match.optional else {}

    def next_seat(self) -> int | None:
        """To be first can be an advantage, so the order is drawn."""
        match = self._match
        due = [
            seat
            for seat, news in self.seats.items()
            if news.is_news(optional_moves_of(match, seat))
            and seat not in match.stage.prompts
            and match.is_playing(seat)
        ]
        if not due:
            return None
        seat = due[0] if len(due) == 1 else self._rng.choice(due)
        self.note_shown(seat)
        return seat

    def note_shown(self, seat: int) -> None:
        if news := self.seats.get(seat):
            news.note_shown(optional_moves_of(self._match, seat))
