"""The bytes of each item that the server sends."""

import pickle
from collections.abc import Sequence
from math import isqrt

from turnhall.games.memory.rules import REMOVED

NOBODY = -1
"""As TURN, the end of the game. As WINNER, a tie."""
REFUSED = 0
"""As VALUE."""

_PICKLE_PROTOCOL = 3  # the client may run on Python 3.7


def number(value: int) -> bytes:
    """ID, SIDE, TURN, VALUE or WINNER."""
    return b"%d" % value


def coord(tile: int, side: int) -> bytes:
    return b"%d %d" % divmod(tile, side)


def board(tiles: Sequence[int]) -> bytes:
    return pickle.dumps(rows(marks(tiles)), _PICKLE_PROTOCOL)


def score(numbers: Sequence[int], scores: Sequence[int]) -> bytes:
    """Both are by the hall's seat."""
    lines = "".join(
        f"Jogador {told + 1}: {pairs}\n" for told, pairs in sorted(zip(numbers, scores, strict=True))
    )
    return pickle.dumps(f"\n\nPLACAR:\n{'-' * 21}\n{lines}\n", _PICKLE_PROTOCOL)


def marks(tiles: Sequence[int]) -> list[str]:
    return ["-" if tile == REMOVED else "?" for tile in tiles]


def rows(cells: list[str]) -> list[list[str]]:
    side = isqrt(len(cells))
    return [cells[start : start + side] for start in range(0, len(cells), side)]
