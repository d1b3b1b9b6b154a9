"""The conformance check must fail for games that are broken on purpose."""

import itertools

import pytest

from tests.support.plugins.trial_games import TicTacToe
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
        (ListsTooMuch, "IndexError"),
    ],
)
def test_a_broken_game_fails_with_its_seed(rules, problem):
    with pytest.raises(ConformanceError, match=problem) as raised:
        check_game(rules)
    assert "seed 'check-" in str(raised.value)


def test_leaks_are_unchecked_without_a_redeal():
    assert check_game(TicTacToe).leaks == "unchecked"
