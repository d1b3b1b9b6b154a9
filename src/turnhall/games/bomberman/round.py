"""One round, as five phases. Each judges every player against the board as the phase found it.

The order in which moves arrived decides two ties and nothing else: which of several hunters takes
the fox, and which of several bombs takes a cell.
"""

from collections.abc import Mapping

from turnhall import Event, Rng
from turnhall.games.bomberman.arena import (
    EMPTY,
    EXTRA_BOMB,
    FIRST_REACH,
    FIRST_STOCK,
    REACH,
    SPECIALS,
    Board,
    Bomb,
)
from turnhall.games.bomberman.moves import DIRECTIONS, THROWS
from turnhall.games.bomberman.options import BombermanOptions
from turnhall.games.bomberman.placement import teleport_target
from turnhall.games.bomberman.views import Caught, CellHasBomb, Collected, Hit, OutOfBombs

CATCH_POINTS = 1
FOX_POINTS = 1


class Round:
    """Applies one round's moves to the board, and collects the events."""

    def __init__(self, board: Board, moves: Mapping[int, str], options: BombermanOptions, rng: Rng) -> None:
        """`moves` has one for each seat that is present, the earliest first."""
        self.board = board
        self.moves = moves
        self.options = options
        self.rng = rng
        self.events: list[Event] = []
        self.mishaps: dict[int, Event] = {}
        """Why a seat's bomb was not laid, for that seat alone."""
        self.burnt: set[int] = set()

    def resolve(self) -> None:
        self.take_steps()
        self.place_bombs()
        self.catch_fox()
        self.explode_bombs()
        self.score()

    def take_steps(self) -> None:
        board = self.board
        finds = []
        for seat, move in sorted(self.moves.items()):
            player = board.players[seat]
            if move in DIRECTIONS and not player.stun:
                target = player.cell + board.offset(move)
                if not board.blocked(target):
                    player.cell = target
                    if board.tiles[target] in SPECIALS:
                        finds.append((seat, board.tiles[target]))
        # Players who step on a special together all get it.
        for seat, special in finds:
            self.collect(seat, special)

    def collect(self, seat: int, special: int) -> None:
        player = self.board.players[seat]
        self.board.tiles[player.cell] = EMPTY
        if special == REACH:
            player.reach += 1
        elif special == EXTRA_BOMB:
            player.stock += 1
        else:
            player.hat = self.options.hat_rounds
        self.events.append(Collected(seat, chr(special)))

    def place_bombs(self) -> None:
        board = self.board
        landings = {}
        for seat, move in self.moves.items():
            if move in THROWS:
                player = board.players[seat]
                if player.stock:
                    landings[seat] = board.landing(player.cell, *THROWS[move])
                else:
                    self.mishaps[seat] = OutOfBombs()
        for seat, cell in landings.items():
            if cell in board.bombs:
                self.mishaps[seat] = CellHasBomb()
            else:
                board.bombs[cell] = Bomb(seat, board.now + self.options.fuse_rounds)
                board.players[seat].stock -= 1

    def catch_fox(self) -> None:
        board = self.board
        den = board.players[board.fox].cell
        for seat in self.moves:
            hunter = board.players[seat]
            if hunter.cell == den and seat != board.fox:
                self.events.append(Caught(board.fox, seat, *board.xy(den)))
                board.fox = seat
                hunter.score += CATCH_POINTS
                hunter.cell = teleport_target(board, self.rng)
                return

    def explode_bombs(self) -> None:
        board = self.board
        self.burnt, spent = board.detonate()
        for bomb in spent:
            if bomb.returns:
                board.players[bomb.owner].stock += 1
        for seat, player in enumerate(board.players):
            if player.cell in self.burnt and player.present and not player.hat:
                self.hit(seat)

    def hit(self, seat: int) -> None:
        player = self.board.players[seat]
        player.stun = self.options.stun_rounds
        player.reach, player.stock = FIRST_REACH, FIRST_STOCK
        # The fresh stock replaces the bombs that are out, or the player would keep its upgrades.
        for bomb in self.board.bombs.values():
            if bomb.owner == seat:
                bomb.returns = False
        self.events.append(Hit(seat))

    def score(self) -> None:
        board = self.board
        board.players[board.fox].score += FOX_POINTS
        for player in board.players:
            if player.stun:
                player.stun -= 1
            if player.hat:
                player.hat -= 1
        board.now += 1
