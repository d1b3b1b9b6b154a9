"""Bomberman in a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from turnhall import TextBoard, Turn
from turnhall.games.bomberman.moves import DIRECTIONS, IDLE, LAY
from turnhall.games.bomberman.round import CATCH_POINTS, FOX_POINTS

_GROUND = {"W": "##", "w": "::", "_": "  ", "r": "+r", "b": "+b", "h": "+h"}
_THROW = 3
_LEGEND = "F fox, H hunter, @ you, o bomb and fuse, + special"
_POINTS = f"The fox scores {FOX_POINTS} a round, and a catch {CATCH_POINTS} extra."


def _bomb(bomb: Mapping[str, Any]) -> str:
    return f"o{min(bomb['fuse'], 9)}"


def _standing(player: Mapping[str, Any], laid: Sequence[Mapping[str, Any]]) -> str:
    """The bombs are listed too, since a player who stands on one hides it on the map."""
    facts = [f"{player['score']} points", f"{player['stock']} bombs"]
    facts += [f"{name} {player[name]}" for name in ("reach", "stun", "hat") if player[name]]
    facts.append(f"at {player['x']},{player['y']}")
    return "; ".join([", ".join(facts), *(f"{_bomb(bomb)} at {bomb['x']},{bomb['y']}" for bomb in laid)])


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
        for x, y in view["last"]["blasts"] if view["last"] else ():
            cells[y][x] = cells[y][x].strip() or "**"  # A fallen wall may have revealed a special.
        for bomb in view["bombs"]:
            cells[bomb["y"]][bomb["x"]] = _bomb(bomb)
        table = []
        # One's own mark goes on last, so that nobody covers it.
        for index, player in sorted(enumerate(view["players"]), key=lambda entry: entry[0] == seat):
            if player["present"]:
                mark = ("F" if index == view["fox"] else "H") + (
                    "@" if index == seat else f"{index + 1:x}"[-1]
                )
                cells[player["y"]][player["x"]] = mark
                laid = [bomb for bomb in view["bombs"] if bomb["owner"] == index]
                table.append(f"{mark} {self.names[index]}: {_standing(player, laid)}")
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
        return "w a s d to step, b to lay a bomb, n to wait, b3d to throw (or Shift and a direction's key): "
