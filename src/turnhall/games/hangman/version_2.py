"""The rules of the matches that were stored as version 2, in which a race also ranks those who failed."""

from turnhall.games.hangman.guesses import Board
from turnhall.games.hangman.rules import Hangman


class HangmanVersion2(Hangman):
    """Plays and replays the matches that began under version 2."""

    version = 2

    def tiebreak_of(self, board: Board) -> int:
        return -self.effort_of(board)
