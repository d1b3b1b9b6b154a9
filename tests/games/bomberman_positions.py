"""Bomberman positions drawn as text. Drawings leave out the border, so their first cell is x=1, y=1."""

from turnhall import OfflineMatch
from turnhall.games.bomberman import Bomberman
from turnhall.games.bomberman.arena import Board, Bomb, Player


def position(drawing, fox=0, seed="", **options):
    """Rows are parted by spaces, and a digit is a seat on an empty cell."""
    rows = drawing.split()
    width = len(rows[0]) + 2
    text = "W" * width + "".join(f"W{row}W" for row in rows) + "W" * width
    seats = sorted(filter(str.isdigit, text))
    table = OfflineMatch(Bomberman, len(seats), {"min_round_seconds": 0, **options}, seed)
    tiles = bytearray("".join("_" if tile.isdigit() else tile for tile in text), "ascii")
    table.game.board = Board(width, tiles, players=[Player(text.index(seat)) for seat in seats], fox=fox)
    table.game.yet_to_begin = [seat for seat in range(len(seats)) if seat != fox]
    table.game.show_board()
    return table


def cell(table, x, y):
    return y * table.game.board.width + x


def player(table, seat):
    return table.game.board.players[seat]


def plant(table, x, y, fuse=1, owner=0):
    board = table.game.board
    board.bombs[cell(table, x, y)] = Bomb(owner, board.now + fuse - 1, returns=False)


def play(table, *rounds):
    """Each round is its moves in seat order, such as "d b". Seats without one send `n`."""
    for moves in rounds:
        sent = dict(enumerate(moves.split()))
        for seat in table.awaited:
            table.move(seat, sent.get(seat, "n"))


def idle(table, rounds):
    play(table, *["n"] * rounds)


def place(table, seat):
    shown = table.view(None)["players"][seat]
    return shown["x"], shown["y"]


def each(table, field):
    return [shown[field] for shown in table.view(None)["players"]]


def bombs(table):
    return [(bomb["x"], bomb["y"]) for bomb in table.view(None)["bombs"]]


def events(table, kind, seat=None):
    return [event for event in table.events(seat) if event["type"] == kind]


def picture(table):
    """The board as a drawing, with B for a bomb and * for a blast."""
    view = table.view(None)
    grid = [list(row) for row in view["map"]]
    for x, y in bombs(table):
        grid[y][x] = "B"
    for seat, shown in enumerate(view["players"]):
        if shown["present"]:
            grid[shown["y"]][shown["x"]] = str(seat)
    for x, y in view["last"]["blasts"] if view["last"] else ():
        grid[y][x] = "*"
    return " ".join("".join(row[1:-1]) for row in grid[1:-1])
