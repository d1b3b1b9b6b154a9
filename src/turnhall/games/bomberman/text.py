"""Bomberman in a terminal."""

from collections.abc import Mapping
from typing import Any

from turnhall import TextBoard, Turn
from turnhall.games.bomberman.moves import DIRECTIONS, IDLE, LAY
from turnhall.games.bomberman.round import CATCH_POINTS, FOX_POINTS

_GROUND = {"W": "##", "w": "::", "_": "  ", "r": "+r", "b": "+b", "h": "+h"}
_THROW = 3
_LEGEND = "F fox, H hunter, @ you, o bomb and fuse, + special"
_POINTS = f"The fox scores {FOX_POINTS} a round, and a catch {CATCH_POINTS} extra."


class BombermanText(TextBoard):
    """Draws the map with two characters for each cell, and takes moves as single keys."""

    keys = {
        **{direction: direction for direction in DIRECTIONS},
        **{direction.upper(): f"b{_THROW}{direction}" for direction in DIRECTIONS},
        **dict(zip(("up", "left", "down", "right"), "wasd", strict=True)),
        " ": LAY,
        "b": LAY,
        "n": IDLE,
    }

    def draw(self, view: Any, seat: int | None) -> str:
        cells = [[_GROUND[cell] for cell in row] for row in view["map"]]
        for bomb in view["bombs"]:
            cells[bomb["y"]][bomb["x"]] = f"o{min(bomb['fuse'], 9)}"
        for x, y in view["last"]["blasts"] if view["last"] else ():
            cells[y][x] = "**"
        table = []
        # One's own mark goes on last, so that nobody covers it.
        for index, player in sorted(enumerate(view["players"]), key=lambda entry: entry[0] == seat):
            if player["present"]:
                mark = ("F" if index == view["fox"] else "H") + (
                    "@" if index == seat else f"{index + 1:x}"[-1]
                )
                cells[player["y"]][player["x"]] = mark
                states = "".join(f", {name} {player[name]}" for name in ("stun", "hat") if player[name])
                table.append(
                    f"{mark} {self.names[index]}: {player['score']} points, {player['stock']} bombs{states}"
                )
        moment = f"Game {view['game']} of {view['games']}, round {view['round']} of {view['rounds']}"
        if view["round"] == 0:
            moment = f"Get ready: it starts in {self.options['countdown_seconds']:g} s"
        return "\n".join([f"{moment}. {_POINTS}", *map("".join, cells), *table, _LEGEND])

    def tell(self, event: Mapping[str, Any]) -> str | None:
        match event:
            case {"type": "caught", "hunter": hunter}:
                return f"{self.names[hunter]} catches the fox, and scores {CATCH_POINTS} extra."
            case {"type": "hit", "seat": seat}:
                return f"{self.names[seat]} is stunned."
            case {"type": "out_of_bombs"}:
                return "You have no bomb."
        return None

    def ask(self, turn: Turn) -> str:
        return "w a s d to step, b to lay a bomb, n to wait, b3d to throw (as a key, a capital W A S D): "
