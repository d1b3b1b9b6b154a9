"""The strong house bot. It needs no memory, since the view shows the whole board."""

from collections.abc import Iterable

import msgspec

from turnhall import Turn
from turnhall.games.bomberman.arena import BREAKABLE, FLOOR, SPECIALS, Board, Bomb, board_from
from turnhall.games.bomberman.moves import DIRECTIONS, IDLE, LAY
from turnhall.games.bomberman.views import BombermanView

ALARM = 8
"""A fox runs from hunters within this many steps, and otherwise gathers specials."""

CLOSE = 2
"""A hunter this near cannot reach the fox in one step, and a bomb laid now holds it up."""


def strong(turn: Turn) -> str:
    return _Plan(turn).move()


def _bits(cells: Iterable[int]) -> int:
    bits = 0
    for cell in cells:
        bits |= 1 << cell
    return bits


class _Plan:
    """Chooses the bot's move for one round, among those that keep it out of the coming blasts."""

    def __init__(self, turn: Turn) -> None:
        self.board = board = board_from(msgspec.convert(turn.view, BombermanView))
        self.seat = turn.seat
        self.me = me = board.players[turn.seat]
        self.others = _bits(board.players[seat].cell for seat in board.present() if seat != turn.seat)
        self.fuse: int = turn.options["fuse_rounds"]
        self.spread = board.spread
        self.floor = board.cells_with(FLOOR)
        self.walkable = self.floor & ~_bits(board.bombs)
        steps = {} if me.stun else {step: me.cell + board.offset(step) for step in DIRECTIONS}
        choices = [(step, cell) for step, cell in steps.items() if not board.blocked(cell)]
        # The shuffle makes equal choices fall at random, so that two bots do not circle for ever.
        choices = [*turn.rng.shuffled(choices), (IDLE, me.cell)]
        havens = self.havens(board)
        self.choices = {move: cell for move, cell in choices if havens >> cell & 1} or dict(choices)

    def move(self) -> str:
        return self.flee() if self.seat == self.board.fox else self.hunt()

    def hunt(self) -> str:
        fox = 1 << self.board.players[self.board.fox].cell
        for through in (self.walkable & ~self.covered(fox), self.walkable, self.floor):
            if move := self.approach(fox, through):
                return move
        # The fox is walled off. Take the shortest way through, and bomb the wall that is in it.
        rings = self.rings(fox, self.floor | self.board.cells_with((BREAKABLE,)), until=1 << self.me.cell)
        onward = rings[-2] & self.spread(1 << self.me.cell)
        if not onward & self.floor and self.can_lay():
            return LAY
        return self.nearest(rings)

    def covered(self, fox: int) -> int:
        """Return the nearer hunters' shortest ways to the fox. Following one of them would add nothing."""
        ways = 0
        for ring in reversed(self.rings(fox, self.walkable, until=1 << self.me.cell)[1:-1]):
            ways |= (self.others | self.spread(ways)) & ring
        return ways

    def flee(self) -> str:
        here = 1 << self.me.cell
        threat = self.rings(self.others, self.walkable | here, limit=ALARM)
        distance = _ring_of(self.me.cell, threat)
        if distance == len(threat):
            return self.approach(self.board.cells_with(SPECIALS), self.walkable) or self.nearest([here])
        if distance == CLOSE and self.can_lay(avoiding=threat[0] | threat[1]):
            return LAY

        def comfort(move: str) -> tuple[bool, int, int]:
            cell = self.choices[move]
            lead = _ring_of(cell, threat)
            return lead > 1, self.room(cell, threat), lead

        return max(self.choices, key=comfort)

    def room(self, cell: int, threat: list[int]) -> int:
        """How many cells the fox can get to from here before a hunter can."""
        mine, open_cells = 1 << cell, self.walkable & ~threat[0] & ~sum(threat[1:2])
        for ring in threat[2:]:
            open_cells &= ~ring
            mine |= self.spread(mine) & open_cells
        return mine.bit_count()

    def approach(self, goals: int, through: int) -> str | None:
        """The safe move that gets nearest to a goal, if there is a way to one."""
        here = 1 << self.me.cell
        rings = self.rings(goals, through | here, until=here)
        return self.nearest(rings) if rings[-1] & here else None

    def nearest(self, rings: list[int]) -> str:
        # Only the last rings can hold a cell that is one step from here.
        return min(self.choices, key=lambda move: _ring_of(self.choices[move], rings[-2:]))

    def can_lay(self, avoiding: int = 0) -> bool:
        """Whether a bomb can be laid underfoot and survived, without stepping on the cells to avoid."""
        board, me = self.board, self.me
        if not me.stock or me.cell in board.bombs:
            return False
        bombs = board.bombs | {me.cell: Bomb(self.seat, board.now + self.fuse)}
        havens = self.havens(msgspec.structs.replace(board, bombs=bombs), avoiding | 1 << me.cell)
        return bool(havens >> me.cell & 1)

    def havens(self, board: Board, avoiding: int = 0) -> int:
        """The cells to end this round on from which every blast that is coming can be dodged."""
        walkable = self.walkable & ~avoiding
        fires = board.forecast(max((bomb.due for bomb in board.bombs.values()), default=0))
        safe = self.floor
        for ahead in reversed(range(len(fires))):
            if ahead + 1 >= self.me.stun:
                safe |= self.spread(safe & walkable) & self.floor
            if ahead >= self.me.hat:
                safe &= ~_bits(fires[ahead])
        return safe

    def rings(self, start: int, through: int, until: int = 0, limit: int | None = None) -> list[int]:
        """The cells at each number of steps from the start."""
        rings, unseen = [start], through & ~start
        while not rings[-1] & until and len(rings) - 1 != limit and (ring := self.spread(rings[-1]) & unseen):
            rings.append(ring)
            unseen ^= ring
        return rings


def _ring_of(cell: int, rings: list[int]) -> int:
    """The index of the ring that holds the cell, or the number of rings if none does."""
    return next((index for index, ring in enumerate(rings) if ring >> cell & 1), len(rings))
