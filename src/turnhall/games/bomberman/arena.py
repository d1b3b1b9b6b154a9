"""The map and what stands on it, and how far throws and blasts get.

A cell is the number `y * width + x`. The border is solid, so no step, throw or blast leaves the map.
For a search, a set of cells is an integer with one bit for each, so a whole front advances in a few shifts.
"""

from collections.abc import Iterator
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from turnhall.games.bomberman.moves import DIRECTIONS
from turnhall.games.bomberman.views import BombermanView

EMPTY, SOLID, BREAKABLE, REACH, EXTRA_BOMB, HAT = b"_Wwrbh"
WALLS = (SOLID, BREAKABLE)
SPECIALS = (REACH, EXTRA_BOMB, HAT)
FLOOR = (EMPTY, *SPECIALS)

FIRST_REACH = 1
FIRST_STOCK = 1


class Player(Struct):
    """One player's position, score and equipment. `stun` and `hat` are the rounds that each still lasts."""

    cell: int
    score: int = 0
    reach: int = FIRST_REACH
    stock: int = FIRST_STOCK
    stun: int = 0
    hat: int = 0
    present: bool = True


class Bomb(Struct):
    """A bomb that lies on the map."""

    owner: int
    due: int
    """The value of `Board.now` at which it explodes, unless a blast gets to it first."""
    returns: bool = True
    """Whether it goes back into its owner's stock afterwards."""


class Board(Struct):
    """The whole state of the map, its secrets included."""

    width: int
    tiles: bytearray
    buried: dict[int, int] = {}
    """The specials under breakable walls, which nobody can see."""
    players: list[Player] = []
    bombs: dict[int, Bomb] = {}
    fox: int = 0
    now: int = 1
    """The round being played, counted through all the games of the match."""

    def xy(self, cell: int) -> tuple[int, int]:
        return cell % self.width, cell // self.width

    def rows(self) -> list[str]:
        text = self.tiles.decode()
        return [text[start : start + self.width] for start in range(0, len(text), self.width)]

    def present(self) -> list[int]:
        return [seat for seat, player in enumerate(self.players) if player.present]

    def occupied(self) -> set[int]:
        return {player.cell for player in self.players if player.present}

    def offset(self, direction: str) -> int:
        across, down = DIRECTIONS[direction]
        return down * self.width + across

    def blocked(self, cell: int) -> bool:
        return self.tiles[cell] in WALLS or cell in self.bombs

    def exits(self, cell: int) -> list[int]:
        """The cells that one step from here can get to."""
        width = self.width
        return [near for near in (cell - width, cell - 1, cell + width, cell + 1) if not self.blocked(near)]

    def cells_with(self, tiles: tuple[int, ...]) -> int:
        return int(self.tiles.translate(_digits(tiles))[::-1], 2)

    def spread(self, cells: int) -> int:
        """The neighbours of a set of cells."""
        width = self.width
        return cells << 1 | cells >> 1 | cells << width | cells >> width

    def steps_from(self, start: int, goals: set[int]) -> dict[int, int]:
        """How far each goal is, on foot and through bombs. One that is walled off is left out."""
        found: dict[int, int] = {}
        floor, ring, steps = self.cells_with(FLOOR), 1 << start, 0
        while ring and len(found) < len(goals):
            for goal in goals:
                if ring >> goal & 1:
                    found[goal] = steps
            floor &= ~ring
            ring, steps = self.spread(ring) & floor, steps + 1
        return found

    def around(self, cell: int) -> list[int]:
        """The cell and its eight neighbours."""
        return [cell + down + across for down in (-self.width, 0, self.width) for across in (-1, 0, 1)]

    def landing(self, cell: int, distance: int, direction: str) -> int:
        """Where a bomb thrown from this cell comes to rest."""
        offset, occupied = self.offset(direction), self.occupied()
        for _ in range(distance):
            if self.blocked(cell + offset) or cell + offset in occupied:
                break
            cell += offset
        return cell

    def blast(self, origin: int, reach: int) -> Iterator[int]:
        """The cells that one bomb burns."""
        yield origin
        for offset in (-self.width, -1, self.width, 1):
            for cell in range(origin + offset, origin + offset * (reach + 1), offset):
                if self.tiles[cell] != SOLID:
                    yield cell
                if self.tiles[cell] in WALLS:
                    break

    def detonate(self) -> tuple[set[int], list[Bomb]]:
        """Set off the bombs that are due, chains included. Returns the burnt cells and those bombs."""
        lit = [cell for cell, bomb in self.bombs.items() if bomb.due <= self.now]
        burnt = set(lit)
        spent = []
        while lit:
            origin = lit.pop()
            bomb = self.bombs.pop(origin)
            spent.append(bomb)
            for cell in self.blast(origin, self.players[bomb.owner].reach):
                if cell in self.bombs and cell not in burnt:
                    lit.append(cell)
                burnt.add(cell)
        # Walls fall only now, so that no blast passes through the gap that another has just made.
        for cell in burnt:
            self.tiles[cell] = self.buried.pop(cell, EMPTY)
        return burnt, spent

    def forecast(self, rounds: int) -> list[set[int]]:
        """The cells that will burn in each round from this one on, if no bomb or reach changes."""
        future = replace(self, tiles=self.tiles.copy(), buried={}, bombs=self.bombs.copy())
        fires = []
        for _ in range(rounds):
            fires.append(future.detonate()[0])
            future.now += 1
        return fires


@cache
def _digits(tiles: tuple[int, ...]) -> bytes:
    return bytes(ord("1" if tile in tiles else "0") for tile in range(256))


def board_from(view: BombermanView) -> Board:
    """All of the board that a view shows."""
    width = len(view.map[0])
    return Board(
        width,
        bytearray("".join(view.map), "ascii"),
        players=[
            Player(p.y * width + p.x, p.score, p.reach, p.stock, p.stun, p.hat, p.present)
            for p in view.players
        ],
        bombs={bomb.y * width + bomb.x: Bomb(bomb.owner, bomb.fuse) for bomb in view.bombs},
        fox=view.fox,
    )
