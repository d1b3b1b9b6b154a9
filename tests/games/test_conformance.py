from pathlib import Path

import pytest

from turnhall.catalog import installed_games
from turnhall.conformance import check_game

GAMES = installed_games()
SHIPPED = ["bomberman", "hangman", "memory", "nope", "werewolf"]


def test_the_five_games_are_registered():
    assert GAMES.keys() >= set(SHIPPED)


@pytest.mark.parametrize("name", SHIPPED)
def test_game_conforms(name):
    report = check_game(GAMES[name])
    assert report.refusals > 0
    assert report.leaks == "none found"
    assert report.imagined_turns > 0


@pytest.mark.parametrize("name", SHIPPED)
def test_game_has_a_strong_bot_and_a_golden_playthrough(name):
    assert "strong" in GAMES[name].bots
    assert (Path(__file__).parents[1] / "golden" / f"{name}.txt").exists()
