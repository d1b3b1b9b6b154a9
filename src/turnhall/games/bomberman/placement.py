"""All that is placed at random: walls, specials, the players' starts and a teleported fox."""

from turnhall import Rng
from turnhall.games.bomberman.arena import BREAKABLE, EMPTY, SOLID, SPECIALS, WALLS, Board, Player

CELLS_PER_WALL = 20
CELLS_PER_SPECIAL = 10
MAP_ATTEMPTS = 20


def crossings(width: int, height: int) -> list[int]:
    """The cells between the pillars. No two touch, and no more starts than these can fit on a map."""
    return [y * width + x for y in range(1, height - 1, 2) for x in range(1, width - 1, 2)]


def new_board(width: int, height: int, seats: int, rng: Rng) -> Board:
    for _ in range(MAP_ATTEMPTS):
        board = _maze(width, height, width * height // CELLS_PER_WALL + 1, rng)
        starts = _starts(board, seats, rng)
        if len(starts) == seats:
            break
    else:
        # A crowded map seldom has room by chance. Without breakable walls, every crossing is a good start.
        board = _maze(width, height, 0, rng)
        starts = rng.shuffled(crossings(width, height))[:seats]
        for cell in starts:
            board.tiles[cell] = EMPTY
    board.players = [Player(cell) for cell in starts]
    return board


def teleport_target(board: Board, rng: Rng) -> int:
    """Choose a cell of the safest kind that there is for the new fox. If there is none, it stays put."""
    occupied = board.occupied()
    taken = occupied | board.bombs.keys()
    doomed = taken.union(*board.forecast(2))
    crowded = doomed.union(*map(board.around, occupied))
    for tiles, avoided in (((EMPTY,), crowded), ((EMPTY,), doomed), ((EMPTY,), taken), (SPECIALS, taken)):
        if cells := [cell for cell, tile in enumerate(board.tiles) if tile in tiles and cell not in avoided]:
            return rng.choice(cells)
    return board.players[board.fox].cell


def _maze(width: int, height: int, wall_tries: int, rng: Rng) -> Board:
    board = Board(width, bytearray([SOLID]) * (width * height))
    tiles = board.tiles
    inside = [y * width + x for y in range(1, height - 1) for x in range(1, width - 1)]
    for cell in inside:
        tiles[cell] = EMPTY
    for _ in range(wall_tries):
        cell = rng.below(len(tiles))
        if tiles[cell] == EMPTY:
            tiles[cell] = BREAKABLE
    pillars = [y * width + x for y in range(2, height, 2) for x in range(2, width, 2)]
    for cell in pillars:
        tiles[cell] = SOLID
    for _ in range(len(tiles) // CELLS_PER_SPECIAL + 1):
        cell, special = _take(inside, rng), rng.choice(SPECIALS)
        if tiles[cell] == EMPTY:
            tiles[cell] = special
        elif tiles[cell] == BREAKABLE:
            board.buried[cell] = special
    return board


def _starts(board: Board, seats: int, rng: Rng) -> list[int]:
    """Choose up to one cell for each seat. They are empty, apart, joined to each other and not enclosed."""
    candidates = _largest_region(board)
    starts: list[int] = []
    crowded: set[int] = set()
    while candidates and len(starts) < seats:
        cell = _take(candidates, rng)
        if board.tiles[cell] == EMPTY and cell not in crowded and _can_flee(board, cell):
            starts.append(cell)
            crowded.update(board.around(cell))
    return starts


def _can_flee(board: Board, start: int) -> bool:
    """Any cell two steps away is outside the blast of a first bomb laid at the start."""
    return any(far != start for near in board.exits(start) for far in board.exits(near))


def _largest_region(board: Board) -> list[int]:
    unseen = [tile not in WALLS for tile in board.tiles]
    width = board.width
    largest: list[int] = []
    for first in range(len(unseen)):
        if unseen[first]:
            unseen[first] = False
            region = [first]
            for cell in region:
                for near in (cell - width, cell - 1, cell + width, cell + 1):
                    if unseen[near]:
                        unseen[near] = False
                        region.append(near)
            largest = max(largest, region, key=len)
    return largest


def _take(cells: list[int], rng: Rng) -> int:
    """Draw without replacement. On a large map this is far cheaper than a shuffle."""
    return cells.pop(rng.below(len(cells)))
