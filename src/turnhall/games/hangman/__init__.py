"""Hangman: guess a secret word or phrase, one letter at a time."""

from turnhall.games.hangman.letters import as_letter, clean_secret, refuse_secret
from turnhall.games.hangman.rules import Hangman
from turnhall.games.hangman.views import HangmanEvent, HangmanView

__all__ = ["Hangman", "HangmanEvent", "HangmanView", "as_letter", "clean_secret", "refuse_secret"]
