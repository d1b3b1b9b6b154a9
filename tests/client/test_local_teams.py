"""Teams and cooperative games in `simulate` and in a local tournament."""

import json

from tests.support.example_games import INSTALLED
from tests.support.server import turnhall

SAYS_WHO = "import os\ndef play(turn):\n    print(os.getpid())\n    return turn.moves[0]\n"
GIVES_UP = "def play(turn):\n    raise RuntimeError\n"


def run(folder, command):
    done = turnhall(*command.split(), "--seed", "1", "--cores", "1", cwd=folder, **INSTALLED)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_bot_that_plays_a_whole_team_has_a_process_and_an_output_for_each_seat(tmp_path):
    (tmp_path / "mine.py").write_text(SAYS_WHO)
    printed = run(
        tmp_path, "tournament run whist mine.py house:random --together --trust --out out --option deals=1"
    )
    assert "Each bot played a whole team." in printed
    outputs = [file.read_text() for file in (tmp_path / "out" / "output").glob("1-mine.py/*")]
    assert len({output.split()[-1] for output in outputs}) == 2


def test_simulate_compares_the_bots_of_a_cooperative_game_by_tables_of_their_own(tmp_path):
    (tmp_path / "quits.py").write_text(GIVES_UP)
    totals = json.loads(
        run(tmp_path, "simulate ascent house:random house:careful quits.py --matches 80 --json")
    )
    assert [(bot["rank"], bot["tier"]) for bot in totals["bots"]] == [(2, 2), (1, 1), (3, 3)]
    assert totals["bots"][2]["mean_score"] == 0
