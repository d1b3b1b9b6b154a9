"""Hangman: guess a secret word or phrase, one letter at a time."""

from turnhall.games.hangman.letters import MAX_SECRET, as_letter, characters, clean_secret, refuse_secret
from turnhall.games.hangman.rules import Hangman
from turnhall.games.hangman.views import (
    BoardView,
    Guessed,
    Hanged,
    HangmanEvent,
    HangmanView,
    SecretSet,
    Solved,
    Stalled,
)

__all__ = [
    "MAX_SECRET",
    "BoardView",
    "Guessed",
    "Hanged",
    "Hangman",
    "HangmanEvent",
    "HangmanView",
    "SecretSet",
    "Solved",
    "Stalled",
    "as_letter",
    "characters",
    "clean_secret",
    "refuse_secret",
]
