"""Games that only the benchmarks need. With this folder on the path, they are installed."""

from typing import Any

from turnhall import Game, Options, Seen
from turnhall.games.memory import Memory

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class TicTacToe(Game[Options, int]):
    """The one in the guide to writing games, with types."""

    name = "tictactoe"

    def setup(self) -> None:
        self.board: list[int | None] = [None] * 9
        self.points = [0, 0]
        self.ask(0)

    def moves(self, seat: int) -> list[int]:
        return [cell for cell, mark in enumerate(self.board) if mark is None]

    def play(self, seat: int, move: int) -> None:
        board = self.board
        board[move] = seat
        for a, b, c in LINES:
            if board[a] == board[b] == board[c] == seat:
                self.points[seat] = 1
        if self.points[seat] or None not in board:
            self.finish()
        else:
            self.ask(1 - seat)

    def view(self, seat: int | None) -> dict[str, Any]:
        return {"board": self.board}

    def scores(self) -> list[int]:
        return self.points

    def imagine(self, seen: Seen) -> None:
        self.board = seen.view["board"]
        self.points = [0, 0]
        self.ask(seen.seat)


class ConnectFour(Game[Options, int]):
    """Seven columns of six, with the top row first, as kaggle-environments has it."""

    name = "connectfour"

    def setup(self) -> None:
        self.board = [0] * 42
        self.points = [0, 0]
        self.ask(0)

    def moves(self, seat: int) -> list[int]:
        return [column for column in range(7) if not self.board[column]]

    def play(self, seat: int, move: int) -> None:
        row = max(row for row in range(6) if not self.board[7 * row + move])
        self.board[7 * row + move] = seat + 1
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
            if self.run_from(row, move, down, right) + self.run_from(row, move, -down, -right) > 4:
                self.points[seat] = 1
        if self.points[seat] or 0 not in self.board:
            self.finish()
        else:
            self.ask(1 - seat)

    def run_from(self, row: int, column: int, down: int, right: int) -> int:
        mark, length = self.board[7 * row + column], 0
        while 0 <= row < 6 and 0 <= column < 7 and self.board[7 * row + column] == mark:
            row, column, length = row + down, column + right, length + 1
        return length

    def view(self, seat: int | None) -> dict[str, Any]:
        return {"board": self.board}

    def scores(self) -> list[int]:
        return self.points


class CountedMemory(Memory):
    """Its view says how many have been made."""

    name = "counted"
    views = 0

    def view(self, seat: int | None) -> Any:
        self.views += 1
        return {"views": self.views, "shown": super().view(seat)}
