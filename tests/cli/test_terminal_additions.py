"""Described and optional moves, clocks and teams in `turnhall play` and `turnhall replay`."""

import os
from pathlib import Path

import pytest
from turnhall_chess import OFFER, Chess

from tests.cli.test_terminal import answer, exit_status, terminal  # noqa: F401
from tests.support.example_games import INSTALLED
from tests.support.server import Server
from turnhall import OfflineMatch, Result
from turnhall.client.review import Review
from turnhall.client.terminal.narration import tell_duration, tell_result
from turnhall.engine.commands import Leave
from turnhall.engine.export import ExportedMatch, Named
from turnhall.engine.log import describe, read_log


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    path = os.pathsep.join([INSTALLED["PYTHONPATH"], str(Path(__file__).parents[1] / "support" / "forms")])
    server = Server(tmp_path_factory.mktemp("server"), PYTHONPATH=path)
    yield server.url
    server.close()


def test_one_person_fills_in_forms_bets_offers_a_draw_and_talks_to_a_partner(terminal, url):  # noqa: F811
    def start(title):
        answer(player, ("What now", "1"))
        player.expect(rf"(\d+)  {title}")
        answer(player, ("Which game", player.match[1]))

    player = terminal(url, "--name", "One", "--option", "move_seconds=259200")
    start("[Ff]leet")
    answer(player, ("field by field.*name", "Grey"), ("how many", "2"), ("ships 1 row", "6"))
    answer(player, ("Type a whole number from 1 up to 5.*ships 1 row", "2"), ("upright", "y"))
    answer(player, ("ships 2 row", "2"), ("Enter for false", ""), ("cannot share a row.*name", "{"))
    answer(player, ("cannot be read as JSON.*name", '{"name": "Blue", "ships": [{"row": 1}]}'))
    answer(player, ("Blue.*2  a new fleet, to fill in", "2"), ("name", "/back"), ("1 to 2, or JSON", "2"))
    answer(player, ("name", "Red"), ("how many", "1"), ("row", "5"), ("upright", "y"))
    answer(player, ('Red.*"row": 5, "upright": true.*or JSON', "1"))
    answer(player, ("One: 3.*Play again", "n"))

    start("Heads-up poker")
    question = "fold, call, raise to: a whole number from 200 up to 20000"
    answer(player, (f"You have 3 days.*{question}", "150"), (f"Type one of fold.*{question}", "350"))
    answer(player, ("One acted: move 350", "/resign"), ("has resigned.*by resignation.*Play again", "n"))

    start("Chess")
    answer(player, (r"Clocks: One 3 days \(running\), .* 10 min.*/1 offer a draw.*Your move", "/2"))
    answer(
        player, ("not one of your optional moves", "/1"), ("One moved: move offer a draw.*Your move", "e4")
    )
    answer(player, ("/1 offer a draw", OFFER), ("One moved: move offer a draw", "/leave"))

    start("Whist")
    answer(player, ("Teams: One and .* against .*Your move", "/team lead hearts"))
    answer(player, (r"<One> \(to the team\) lead hearts", "/quit"))
    assert exit_status(player) == 0


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (4.96, "5 s"),
        (598, "9 min 58 s"),
        (3599.7, "1 hour"),
        (7500, "2 hours 5 min"),
        (86_399, "1 day"),
        (259_199.9, "3 days"),
        (100_000, "1 day 4 hours"),
    ],
)
def test_a_time_is_worded_in_its_largest_units(seconds, words):
    assert tell_duration(seconds) == words


def test_partners_share_a_line_and_a_cooperative_game_is_no_draw():
    teams = Result([3, 1, 3, 1], [1, 5, 1, 5], teams=[0, 1, 0, 1])
    assert tell_result(teams, "ABCD", 3) == "Your team wins!\n  1. B and D: 5\n  2. A and C: 1"
    assert tell_result(teams, "ABCD", 0).startswith("The match is over.")
    together = Result([1, 1, 1], [23, 23, 23], teams=[0, 0, 0])
    assert tell_result(together, "ABC", 0) == "The match is over. A, B and C scored 23."


def test_a_replay_names_optional_moves_and_a_resignation_and_asks_a_bot_out_of_turn():
    class Passes:
        def play(self, turn):
            return turn.moves[0]

        def out_of_turn(self, turn):
            return None

    table = OfflineMatch(Chess)
    table.move(1, OFFER)
    table.move(0, "e4")
    table.apply(Leave(1, "forfeit"))
    log = [describe(entry) for entry in read_log(table.match.log.stored())]
    exported = ExportedMatch([Named("A"), Named("B")], table.result, table.match.setup, log)
    shown = "\n".join(Review(Chess, exported).show(None))
    for words in ("B makes the optional move offer a draw", "Step 3: B resigns", "It ended by resignation."):
        assert words in shown
    assert "\n  4    . . . . ♙ . . .\n" in shown
    assert [*Review(Chess, exported).position(1, None, Passes, False)][-1] == "The bot passes"
    assert [*Review(Chess, exported).position(3, None, Passes, False)][-1] == "The bot plays Na6"
