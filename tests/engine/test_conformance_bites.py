"""The conformance check must fail for games that are broken on purpose."""

import itertools
import textwrap
from collections import defaultdict

import pytest

from tests.support.plugins.trial_games import TicTacToe
from turnhall import Game, GameFault, OfflineMatch, Options
from turnhall.conformance import ConformanceError, check_game
from turnhall.games.memory import Memory

COUNTER = itertools.count()


class LeakyView(Memory):
    def view(self, seat):
        return {"corner": self.values[-1]}


class LeakyMoves(Memory):
    def moves(self, seat):
        return sorted(self.face_down, key=self.values.__getitem__)


class Forgetful(Memory):
    def refuse_move(self, seat, move):
        self.points[seat] -= 1
        return "no"


class Unrepeatable(TicTacToe):
    def play(self, seat, move):
        self.announce({"type": "counted", "count": next(COUNTER)})
        super().play(seat, move)


class ChangedByLooking(TicTacToe):
    def view(self, seat):
        self.rng.random()
        return super().view(seat)


class Endless(TicTacToe):
    patience = None

    def play(self, seat, move):
        self.ask(1 - seat)

    def move_cap(self):
        return 50


class Unfinishable(Endless):
    patience = 3


class Contrary(TicTacToe):
    def ask(self, seat):
        super().ask(seat, free=True)

    def refuse_move(self, seat, move):
        return "never the centre" if move == 4 or move not in self.moves(seat) else None


class FailsLate(TicTacToe):
    def play(self, seat, move):
        assert self.board[0] is None or move != 8
        super().play(seat, move)


class LeaksOnce(Memory):
    check_options = ({"side": 10},)

    def view(self, seat):
        return self.values if sum(self._stage.asked) == 60 else None


class Touchy(Game[Options, dict[str, int]]):
    name = "touchy"

    def setup(self):
        self.grudges = defaultdict(lambda: 0)
        self.ask(0)

    def moves(self, seat):
        return [{"cell": 1}]

    def refuse_move(self, seat, move):
        if "cell" in move:
            self.grudges[seat] += 1
        return "no"

    def play(self, seat, move):
        self.finish()

    def view(self, seat):
        return None

    def scores(self):
        return [0, 0]


class ListsTooMuch(TicTacToe):
    def moves(self, seat):
        return [*super().moves(seat), 9]


@pytest.mark.parametrize(
    ("rules", "problem"),
    [
        (LeakyView, "view of .* depends on hidden state"),
        (LeakyMoves, "moves of seat .* depend on hidden state"),
        (Forgetful, "changed the state"),
        (Unrepeatable, "replay"),
        (ChangedByLooking, "replay"),
        (Endless, "move cap"),
        (LeaksOnce, "depends on hidden state"),
        (Touchy, "changed the state"),
        (Unfinishable, "no match of random play ends"),
        (Contrary, "offered 4, which refuse_move refuses"),
        (ListsTooMuch, "IndexError"),
    ],
)
def test_a_broken_game_fails_with_its_seed(rules, problem):
    with pytest.raises(ConformanceError, match=problem) as raised:
        check_game(rules)
    assert "seed='check-" in str(raised.value)


def test_a_failure_comes_with_a_short_recipe_that_reproduces_it():
    with pytest.raises(ConformanceError) as raised:
        check_game(FailsLate, rounds=10)
    recipe = textwrap.dedent(str(raised.value).partition("To get there:")[2])
    assert recipe.count("table.") <= 4
    with pytest.raises(GameFault):
        exec(recipe, {"OfflineMatch": OfflineMatch, "FailsLate": FailsLate})


def test_a_game_of_perfect_information_is_told_so():
    assert check_game(TicTacToe).leaks == "no secrets"
