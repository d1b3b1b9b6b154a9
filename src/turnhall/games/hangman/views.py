"""What viewers are sent."""

from msgspec import Struct

from turnhall import Event
from turnhall.games.hangman.guesses import Outcome, Status


class BoardView(Struct, gc=False):
    """One guesser's board, without the secret."""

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
    """Once the match is over, this has every seat's board. The setter has none."""
    unlisted: bool = False
    """Whether the secret has a letter that is not in the language's alphabet, found or not."""
    stand_in: bool = False
    """Whether the setter ran out of time, so that the secret is a word from the list."""


class SecretSet(Event):
    """The secret has been chosen, and guessing begins."""


class Guessed(Event):
    """A guesser has tried a letter."""

    seat: int
    letter: str
    outcome: Outcome
    positions: list[int]
    """These are the positions that this guess uncovered."""
    lives: int


class Stalled(Event):
    """A guesser has run out of time, and lost a life."""

    seat: int
    lives: int


class Solved(Event):
    """A guesser has uncovered the whole secret."""

    seat: int


class Hanged(Event):
    """A guesser has no life left."""

    seat: int


HangmanEvent = SecretSet | Guessed | Stalled | Solved | Hanged
