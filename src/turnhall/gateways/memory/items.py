"""The bytes of each item that the server sends."""

import pickle
from collections.abc import Sequence
from math import isqrt

from turnhall.games.memory.rules import REMOVED

NOBODY = -1
"""Sent as TURN, this means the end of the game. Sent as WINNER, it means a tie."""
REFUSED = 0
"""Sent as VALUE, this refuses a pick."""

_PICKLE_PROTOCOL = 3  # The client may run on Python 3.7.


def number(value: int) -> bytes:
    """Write an ID, SIDE, TURN, VALUE or WINNER."""
    return b"%d" % value


def coord(tile: int, side: int) -> bytes:
    return b"%d %d" % divmod(tile, side)


def board(tiles: Sequence[int]) -> bytes:
    return pickle.dumps(rows(marks(tiles)), _PICKLE_PROTOCOL)


def score(numbers: Sequence[int], scores: Sequence[int]) -> bytes:
    """Write the SCORE. Both arguments are in the order of the hall's seats."""
    lines = "".join(
        f"Jogador {told + 1}: {pairs}\n" for told, pairs in sorted(zip(numbers, scores, strict=True))
    )
    return pickle.dumps(f"\n\nPLACAR:\n{'-' * 21}\n{lines}\n", _PICKLE_PROTOCOL)


def marks(tiles: Sequence[int]) -> list[str]:
    return ["-" if tile == REMOVED else "?" for tile in tiles]


def rows(cells: list[str]) -> list[list[str]]:
    side = isqrt(len(cells))
    return [cells[start : start + side] for start in range(0, len(cells), side)]
