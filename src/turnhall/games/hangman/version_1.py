"""The rules of the matches that were stored as version 1, in which the guess `i` does not uncover `İ`."""

from turnhall.games.hangman.letters import case_folded
from turnhall.games.hangman.version_2 import HangmanVersion2


class HangmanVersion1(HangmanVersion2):
    """Plays and replays the matches that began under version 1."""

    version = 1
    letter_of = staticmethod(case_folded)
