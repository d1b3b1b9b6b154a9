"""What viewers are sent."""

from msgspec import Struct

from turnhall import Event
from turnhall.games.hangman.guesses import Outcome, Status


class BoardView(Struct, gc=False):
    status: Status
    mask: list[str | None]
    """An entry for each character of the secret: None where it is hidden."""
    lives: int
    guessed: list[str]
    wrong: list[str]


class HangmanView(BoardView, gc=False):
    """The board that this viewer follows, and whatever else it may know."""

    setter: int | None
    secret: str | None = None
    solution: list[str] | None = None
    """The secret, cut into characters as the mask is."""
    boards: list[BoardView | None] | None = None
    """By seat, once the match is over. The setter has none."""


class SecretSet(Event):
    pass


class Guessed(Event):
    seat: int
    letter: str
    outcome: Outcome
    positions: list[int]
    """Those that this guess uncovered."""
    lives: int


class Stalled(Event):
    seat: int
    lives: int


class Solved(Event):
    seat: int


class Hanged(Event):
    seat: int


HangmanEvent = SecretSet | Guessed | Stalled | Solved | Hanged
