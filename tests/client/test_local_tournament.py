import csv
import json

import pytest
from click.testing import CliRunner

from tests.support.sandbox import needs_bubblewrap
from turnhall.cli.tournament.run import run
from turnhall.client.tournament import LocalTournament, distinct_names
from turnhall.engine.errors import Refused
from turnhall.games.bomberman import Bomberman
from turnhall.games.memory import Memory


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def command(arguments):
    return CliRunner().invoke(run, arguments.split(), catch_exceptions=False)


def standings(arguments):
    result = command(arguments + " --json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["standings"]


def read(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize("format", ["round-robin", "swiss", "knockout"])
def test_the_strong_bot_wins_and_every_entrant_has_a_row(format, folder):
    bots = "house:random house:random house:strong house:random house:random"
    result = command(f"memory {bots} --format {format} --best-of 3 --seed 1 --csv out.csv")
    rows = read(folder / "out.csv")
    assert (rows[0]["rank"], rows[0]["name"]) == ("1", "house:strong")
    assert sorted(row["name"] for row in rows[1:]) == [f"house:random #{n}" for n in (1, 2, 3, 4)]
    assert result.stdout.splitlines()[1].split()[:2] == ["1", "house:strong"]


@pytest.mark.parametrize(
    "event",
    [
        "werewolf --seats 4 --format swiss --rounds 2",
        "bomberman --seats 3 --option rounds=5",
        "nope --format knockout",
        "hangman",
    ],
)
def test_every_game_can_be_played(event):
    rows = standings(event + " house:random" * 7)
    assert len(rows) == 7
    assert sum(row["moves"] for row in rows) > 0 == sum(row["forfeits"] for row in rows)


def test_options_that_ask_for_too_long_a_match_are_refused():
    with pytest.raises(Refused, match="a match of 6 could take 420,001 steps, and the limit is 300,000"):
        LocalTournament(Bomberman, ["house:random"] * 6, "swiss", "1", options={"rounds": 10_000}, seats=6)


def test_names_stay_distinct():
    assert distinct_names(["a", "b", "a", "a #1"]) == ["a #2", "b", "a #3", "a #1"]


@needs_bubblewrap
def test_a_seed_gives_the_same_results_on_any_number_of_cores(folder):
    # Its play depends on every match that it has had before.
    (folder / "bot.py").write_text(
        "turns = 0\ndef play(turn):\n    global turns\n    turns += 1\n"
        "    return turn.moves[(turns + turn.rng.below(99)) % len(turn.moves)]\n"
    )

    def scores(seed, cores):
        event = LocalTournament(Memory, ["bot.py", "house:random"] * 2, "round-robin", seed, options={})
        event.play(cores=cores)
        return [pairing.legs[0].scores for pairing in event.contest.pairings]

    assert scores("1", 1) == scores("1", 4) != scores("2", 4)


def test_every_leg_has_a_fresh_deal(monkeypatch):
    deals, setup = [], Memory.setup

    def record(game):
        deals.append(game.rng.seed_for("probe"))
        setup(game)

    monkeypatch.setattr(Memory, "setup", record)
    standings("memory house:random house:random house:random --best-of 3 --cores 1")
    assert len(set(deals)) == len(deals) >= 6


@needs_bubblewrap
def test_a_bad_bot_loses_its_own_matches_and_the_cause_is_counted(folder):
    bots = {
        "exits.py": "import sys\ndef play(turn): sys.exit(0)",
        "cheats.py": "def play(turn): return -1",
        "random.py": "does not compile",
        "slow.py": "import time\ndef play(turn):\n    end = time.process_time() + 0.011\n"
        "    while time.process_time() < end: pass\n"
        "    return turn.rng.choice(turn.moves)",
    }
    for name, code in bots.items():
        (folder / name).write_text(code)
    rows = {row["name"]: row for row in standings(f"memory {' '.join(bots)} --seed 1 --matches-csv legs.csv")}
    assert (rows["slow.py"]["rank"], rows["slow.py"]["wins"], rows["slow.py"]["forfeits"]) == (1, 3, 0)
    assert sum(row["forfeits"] for row in rows.values()) == 6
    assert sum(row["illegal"] for row in rows.values()) == rows["cheats.py"]["forfeits"] > 0
    assert rows["slow.py"]["thinking_ms"] >= 10 * rows["slow.py"]["moves"] > 0
    assert len(read(folder / "legs.csv")) == 12


@needs_bubblewrap
def test_a_hang_times_out_until_the_games_patience_ends(folder):
    (folder / "hangs.py").write_text(
        "class Bot:\n    moved = False\n    def play(self, turn):\n"
        "        while self.moved: pass\n        self.moved = True\n        return turn.moves[0]\n"
    )
    _, last = standings("memory hangs.py house:random --best-of 3 --seed 1 --option move_seconds=0.05")
    assert (last["name"], last["timeouts"], last["moves"], last["illegal"]) == ("hangs.py", 6, 2, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--csv nowhere/out.csv", "cannot write nowhere/out.csv"),
        ("--csv new.csv --matches-csv .", "is a directory"),
        ("--csv new.csv --matches-csv kept.csv/x", "cannot write"),
        ("--csv kept.csv --matches-csv ./kept.csv", "the same file"),
        ("--csv kept.csv missing.py", "an existing .py file"),
        ("--seats 99", "not 99"),
        ("--option side=5", "in steps of 2"),
        ("--format swiss --rounds 0", "round"),
    ],
)
def test_a_mistake_is_refused_before_any_play(arguments, message, folder):
    (folder / "kept.csv").write_text("kept")
    (folder / "bot.py").write_text("open('played', 'w')")
    result = command(f"memory bot.py house:random {arguments}")
    assert result.exit_code == 2
    assert message in result.stderr
    assert sorted(path.name for path in folder.iterdir()) == ["bot.py", "kept.csv"]
    assert (folder / "kept.csv").read_text() == "kept"
