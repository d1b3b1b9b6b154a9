"""A game whose moves are forms: a fleet at a free prompt, and then twice the same one or another."""

from typing import Annotated

from msgspec import Meta, Struct

from turnhall import Form, Game, Options


class Ship(Struct):
    row: Annotated[int, Meta(ge=1, le=5)]
    upright: bool = False


class Ships(Struct):
    name: Annotated[str, Meta(min_length=1)]
    ships: Annotated[list[Ship], Meta(min_length=1, max_length=2)]


class Fleet(Game[Options, Ships]):
    name = "fleet"
    min_seats = max_seats = usual_seats = quorum = 1

    def setup(self):
        self.placed = []
        self.ask(0, "fleet", free=True)

    def moves(self, seat):
        return self.placed[:1]

    def described_moves(self, seat):
        return [Form(Ships, "a new fleet")] if self.placed else []

    def refuse_move(self, seat, move):
        return "ships cannot share a row" if len({s.row for s in move.ships}) < len(move.ships) else None

    def play(self, seat, move):
        self.placed.append(move)
        self.finish() if len(self.placed) == 3 else self.ask(0, "fleet")

    def view(self, seat):
        return {"last": self.placed[-1:] and self.placed[-1]}

    def scores(self):
        return [len(self.placed)]
