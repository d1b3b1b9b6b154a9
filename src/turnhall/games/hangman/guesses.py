"""A secret, and one guesser's progress against it."""

from collections.abc import Callable
from typing import Literal

from turnhall.games.hangman.letters import characters

Status = Literal["setting", "guessing", "solved", "hanged"]
Outcome = Literal["hit", "miss", "repeat"]


class Secret:
    """The text to be guessed, cut into characters, with the positions of each letter."""

    def __init__(self, text: str, letter_of: Callable[[str], str | None]) -> None:
        self.characters = characters(text)
        self.text = "".join(self.characters)
        self.positions: dict[str, list[int]] = {}
        self.blank: list[str | None] = list(self.characters)
        for position, character in enumerate(self.characters):
            if letter := letter_of(character):
                self.positions.setdefault(letter, []).append(position)
                self.blank[position] = None


class Board:
    """One guesser's mask, lives and guesses."""

    def __init__(self, secret: Secret, lives: int) -> None:
        self.secret = secret
        self.mask = list(secret.blank)
        self.lives = lives
        self.guessed: list[str] = []
        self.wrong: list[str] = []
        self.repeats = 0
        self.timeouts = 0

    @property
    def status(self) -> Status:
        if not self.mask:
            return "setting"
        if not self.lives:
            return "hanged"
        return "guessing" if None in self.mask else "solved"

    def guess(self, letter: str) -> Outcome:
        if letter in self.guessed:
            self.repeats += 1
            return "repeat"
        self.guessed.append(letter)
        if letter not in self.secret.positions:
            self.wrong.append(letter)
            self.lives -= 1
            return "miss"
        for position in self.secret.positions[letter]:
            self.mask[position] = self.secret.characters[position]
        return "hit"

    def time_out(self) -> None:
        self.timeouts += 1
        self.lives -= 1
