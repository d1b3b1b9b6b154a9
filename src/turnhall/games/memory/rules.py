"""The course of a match. A miss is hidden again at once, so only the events show its second tile."""

from bisect import bisect_left, insort
from collections import Counter
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from turnhall import Event, Game, Options, Rng, Seen
from turnhall.games.memory.bots import PerfectRecall
from turnhall.games.memory.numbering import MemoryNumbering
from turnhall.games.memory.text import MemoryText

HIDDEN = 0
REMOVED = -1

KNOWN_PAIR = 0.9
"""What a search counts a pair for that it has yet to take. Less than 1, so that it does take it."""


class MemoryOptions(Options, frozen=True):
    """The options of a Memory match."""

    side: Annotated[int, Meta(ge=2, le=10, multiple_of=2, description="Tiles along each edge.")] = 4
    faces: Annotated[
        Annotated[int, Meta(ge=1, le=50)] | None,
        Meta(description="Different faces. Without it, each pair has its own."),
    ] = None

    def __post_init__(self) -> None:
        if self.faces is not None and self.faces > self.pairs:
            raise ValueError(f"option faces must be from 1 up to {self.pairs} when side is {self.side}")

    @property
    def pairs(self) -> int:
        return self.side**2 // 2

    @property
    def tiles(self) -> list[int]:
        faces = self.faces or self.pairs
        return [pair % faces + 1 for pair in range(self.pairs)] * 2


class MemoryView(Struct, gc=False):
    """What everybody sees. A tile of `board` is HIDDEN, REMOVED or the value that is face up."""

    board: list[int]
    turn: int
    scores: list[int]


class Flipped(Event):
    """A tile has been turned over."""

    tile: int
    value: int


class Matched(Event):
    """A player has taken a pair."""

    seat: int
    tiles: tuple[int, int]


class Missed(Event):
    """A player's two tiles differ, and are hidden again."""

    seat: int
    tiles: tuple[int, int]


class Memory(Game[MemoryOptions, int]):
    """Tiles lie face down, and their faces are numbers, in pairs. At your turn, flip two, one by one.

    If they are equal, you take the pair and go again. If not, they are hidden again where they lie, and the
    turn passes. Everybody sees every flip. When no tile is left, the most pairs win.
    On the board, ? is face down and . has been taken.
    """

    name = "memory"
    title = "Memory"
    min_seats = 1
    max_seats = 8
    one_view = True
    bots = {"strong": PerfectRecall}
    text_board = MemoryText
    numbering = MemoryNumbering
    contest_options = {"move_seconds": 5}
    check_options = ({"side": 2}, {}, {"side": 6, "faces": 6})
    check_reveals = ("event flipped.value",)

    def setup(self) -> None:
        self.values = self.rng.shuffled(self.options.tiles)
        self.board = [HIDDEN] * len(self.values)
        self.face_down = list(range(len(self.values)))
        self.seen = bytearray(len(self.values))
        self.first: int | None = None
        self.points = [0] * self.seats
        self.turn = 0
        self.ask(self.turn)

    def moves(self, seat: int) -> list[int]:
        return self.face_down

    def refuse_move(self, seat: int, move: int) -> str:
        if move not in range(len(self.board)):
            return f"tiles are numbered from 0 up to {len(self.board) - 1}"
        return f"tile {move} is {'face up already' if move == self.first else 'off the board'}"

    def play(self, seat: int, move: int) -> None:
        value, first = self.values[move], self.first
        self.seen[move] = True
        self.announce(Flipped(move, value))
        if first is None:
            self.first = move
            self.board[move] = value
            del self.face_down[bisect_left(self.face_down, move)]
            self.ask(seat)
        elif self.values[first] == value:
            self.first = None
            self.board[first] = self.board[move] = REMOVED
            del self.face_down[bisect_left(self.face_down, move)]
            self.points[seat] += 1
            self.announce(Matched(seat, (first, move)))
            if self.face_down:
                self.ask(seat)
            else:
                self.finish()
        else:
            self.announce(Missed(seat, (first, move)))
            self.pass_turn()

    def pass_turn(self) -> None:
        if self.first is not None:
            self.board[self.first] = HIDDEN
            insort(self.face_down, self.first)
            self.first = None
        self.turn = (self.turn + 1) % self.seats
        while self.turn in self.departed:
            self.turn = (self.turn + 1) % self.seats
        self.ask(self.turn)

    def leave(self, seat: int) -> None:
        if seat == self.turn:
            self.withdraw(seat)
            self.pass_turn()

    def view(self, seat: int | None) -> MemoryView:
        return MemoryView(self.board, self.turn, self.points)

    def secrets(self) -> dict[str, list[int]]:
        return {"values": self.values}

    def scores(self) -> list[int]:
        return self.points

    def move_cap(self) -> int:
        # Play with no memory at all needs about half of tiles squared.
        return 100 + 2 * len(self.board) ** 2

    def redeal(self, seat: int | None, rng: Rng) -> None:
        unseen = [tile for tile, seen in enumerate(self.seen) if not seen]
        for tile, value in zip(unseen, rng.shuffled(self.values[tile] for tile in unseen), strict=True):
            self.values[tile] = value

    def imagine(self, seen: Seen) -> None:
        view = msgspec.convert(seen.view, MemoryView)
        self.board, self.turn, self.points = view.board, view.turn, view.scores
        tiles = range(len(self.board))
        known = {event["tile"]: event["value"] for event in seen.events if event["type"] == "flipped"}
        rest = (Counter(self.options.tiles) - Counter(known.values())).elements()
        self.values = [known.get(tile) or next(rest) for tile in tiles]
        self.seen = bytearray(tile in known for tile in tiles)
        self.face_down = [tile for tile in tiles if self.board[tile] == HIDDEN]
        self.first = next((tile for tile in tiles if self.board[tile] > HIDDEN), None)
        self.redeal(seen.seat, self.rng)
        self.ask(self.turn)

    def outlook(self) -> list[float]:
        """The pairs that have been seen and not taken are nearly as good as won, by whoever gets to them."""
        known = Counter(self.values[tile] for tile in self.face_down if self.seen[tile])
        taker, outlook = self.turn, list[float](self.points)
        if self.first is not None:
            known[face_up := self.values[self.first]] += 1
            if known[face_up] % 2:  # The player must guess, and will probably miss.
                taker = (taker + 1) % self.seats
        outlook[taker] += KNOWN_PAIR * sum(count // 2 for count in known.values())
        return outlook
