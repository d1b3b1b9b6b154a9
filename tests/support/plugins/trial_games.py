"""Games as a stranger would write them. With this folder on the path, they are installed."""

import os
import queue
import sys
import time
from contextlib import suppress

from turnhall import Game, Options

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class TicTacToe(Game[Options, int]):
    name = "tictactoe"

    def setup(self):
        self.board = [None] * 9
        self.ask(0)

    def moves(self, seat):
        return [cell for cell, mark in enumerate(self.board) if mark is None]

    def play(self, seat, move):
        self.board[move] = seat
        if any(self.scores()) or None not in self.board:
            self.finish()
        else:
            self.ask(1 - seat)

    def view(self, seat):
        return {"board": self.board}

    def scores(self):
        return [int(any(all(self.board[cell] == seat for cell in line) for line in LINES)) for seat in (0, 1)]


class FaultyOptions(Options, frozen=True):
    hook: str = ""
    """The hook that fails. The variable FAULTY_HOOK names one for every match."""
    how: str = "raise"

    def __post_init__(self):
        if self.hook == "options":
            fail("options", self.how)


def fail(hook, how):
    while how == "loop":
        with suppress(Exception):
            sum(range(1000))
    while how == "swallow":
        try:  # noqa: SIM105
            time.sleep(1)
        except:  # noqa: E722
            pass
    if how == "block":
        queue.Queue().get()
    if how == "sleep":
        time.sleep(3600)
    if how == "exit":
        sys.exit(0)
    raise RuntimeError(f"planted in {hook}")


class Faulty(Game[FaultyOptions, int]):
    """Three seats answer 0 in turn, with a short wait after the first."""

    name = "faulty"
    version = int(os.environ.get("FAULTY_VERSION", "1"))
    min_seats = max_seats = 3

    def trap(self, hook):
        if hook in (self.options.hook, os.environ.get("FAULTY_HOOK")):
            fail(hook, self.options.how)

    @classmethod
    def draw(cls, options, lists, rng):
        if options.hook == "draw":
            fail("draw", options.how)

    def setup(self):
        self.trap("setup")
        self.played = 0
        self.ask(0)

    def moves(self, seat):
        self.trap("moves")
        return [0]

    def listed_form(self, move):
        self.trap("listed_form")
        return move

    def refuse_move(self, seat, move):
        self.trap("refuse_move")

    def play(self, seat, move):
        self.played += 1
        self.trap("play")
        if seat == 0:
            self.wait(0.01)
        elif seat == 1:
            self.ask(2)
        else:
            self.finish()

    def wake(self):
        self.trap("wake")
        self.ask(1)

    def timeout(self, seat):
        if self.options.hook == "timeout" and self.options.how == "ask again":
            time.sleep(0.01)
            self.ask(seat)
            return
        self.trap("timeout")
        super().timeout(seat)

    def leave(self, seat):
        self.trap("leave")

    def refuse_control(self, command):
        self.trap("refuse_control")

    def view(self, seat):
        self.trap("view")
        return {"played": self.played}

    def scores(self):
        self.trap("scores")
        return [1, 0, 0]

    def secrets(self):
        self.trap("secrets")

    def tiebreaks(self):
        self.trap("tiebreaks")
        return [0, 0, 0]

    def move_cap(self):
        self.trap("move_cap")
        return 100
