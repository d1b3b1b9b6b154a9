"""Bomberman for learning agents."""

from collections.abc import Mapping, Sequence
from typing import Any

from turnhall import Numbering
from turnhall.games.bomberman.moves import MOVES

_GROUND = "_Wwrbh"
_PLAYER = ("x", "y", "score", "reach", "stock", "stun", "hat", "present")


class BombermanNumbering(Numbering):
    """Numbers Bomberman's moves and views."""

    def moves(self) -> Sequence[str]:
        return MOVES

    def features(self, view: Any, events: Sequence[Mapping[str, Any]], seat: int) -> list[float]:
        """The features are planes of ground, fuses and reaches, then each player from oneself on, and then
        the game and the round.
        """
        ground = [_GROUND.index(cell) for row in view["map"] for cell in row]
        fuses, reaches, width = [0] * len(ground), [0] * len(ground), len(view["map"][0])
        for bomb in view["bombs"]:
            cell = bomb["y"] * width + bomb["x"]
            fuses[cell], reaches[cell] = bomb["fuse"], bomb["reach"]
        players: list[float] = []
        for index in (*range(seat, self.seats), *range(seat)):
            players += [*(view["players"][index][name] for name in _PLAYER), index == view["fox"]]
        return [*ground, *fuses, *reaches, *players, view["game"], view["round"]]
