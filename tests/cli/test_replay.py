import json
import os
import subprocess

import pytest
from click.testing import CliRunner

from tests.support.server import TURNHALL, turnhall
from turnhall.cli import main


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replays")
    turnhall(
        "simulate", "memory", "house:strong", "house:random", "--matches", 2, "--seed", 1, "--save", folder
    )
    return folder / "memory-1.json"


def test_a_simulation_is_the_same_on_any_number_of_cores_and_gives_intervals():
    def totals(cores):
        table = ["bomberman", "house:strong", "house:random", "--option", "rounds=60"]
        run = turnhall("simulate", *table, "--matches", 150, "--seed", 1, "--cores", cores, "--json")
        return json.loads(run.stdout) | {"seconds": None}

    alone = totals(1)
    assert alone == totals(2)
    strong = alone["bots"][0]
    assert 0.8 < strong["interval"][0] < strong["win_rate"] <= strong["interval"][1] <= 1


def test_a_saved_match_is_shown_and_verified_and_a_forged_one_is_not(saved, tmp_path):
    shown = turnhall("replay", saved, "--seat", 1).stdout
    assert "Step 1: house:strong plays" in shown
    assert "1. house:strong" in shown
    assert turnhall("replay", saved, "--verify").stdout.startswith("Verified")
    for forge, problem in [
        (lambda match: match["result"]["ranks"].reverse(), "not the stated"),
        (lambda match: match["log"][1].update(move=match["log"][0]["move"]), "step 2 cannot be played"),
        (lambda match: match["log"][0].update(seat="x"), "log cannot be read"),
        (lambda match: match.pop("setup"), "not an exported match"),
    ]:
        match = json.loads(saved.read_text())
        forge(match)
        (tmp_path / "forged.json").write_text(json.dumps(match))
        run = turnhall("replay", tmp_path / "forged.json", "--verify")
        assert (run.returncode, problem in run.stderr) == (1, True), run.stderr


def test_a_bot_is_rerun_on_one_position_with_the_memory_that_it_had(saved, tmp_path):
    log = json.loads(saved.read_text())["log"]
    step, entry = [(number, entry) for number, entry in enumerate(log, 1) if entry["seat"] == 0][-4]
    run = turnhall("replay", saved, "--step", step, "--bot", "house:strong")
    assert run.stdout.endswith(f"The bot plays {entry['move']}\n")
    (tmp_path / "wild.py").write_text("def play(turn):\n    return 99\n")
    assert "which is illegal" in turnhall("replay", saved, "--step", 1, "--bot", tmp_path / "wild.py").stdout
    assert "from 1 up to" in turnhall("replay", saved, "--step", 9999).stderr


def test_the_debugger_stops_in_the_bots_own_code(saved, tmp_path):
    (tmp_path / "mine.py").write_text("def play(turn):\n    return turn.moves[0]\n")
    command = [*TURNHALL, "replay", saved, "--step", "1", "--bot", tmp_path / "mine.py", "--debug"]
    run = subprocess.run(command, input="p turn.game\nc\n", capture_output=True, text=True, check=True)
    assert "mine.py(1)play()" in run.stdout
    assert "'memory'" in run.stdout
    assert run.stdout.endswith("The bot plays 0\n")


def test_a_replay_ends_quietly_when_its_reader_has_gone(saved):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        run = subprocess.run([*TURNHALL, "replay", saved], stdout=pipe, stderr=subprocess.PIPE, check=False)
    assert run.stderr == b""


def test_a_missing_file_is_not_asked_of_a_server():
    run = CliRunner().invoke(main, ["replay", "matches/p7-0.json", "--url", "http://127.0.0.1:0"])
    assert "there is no file matches/p7-0.json" in run.output


def test_a_servers_match_is_found_by_link_by_id_and_in_a_stopped_servers_folder(start_server, tmp_path):
    server = start_server()
    first, _ = server.table("hangman")
    first.move("secret", note="\x1b[2Jhard to guess")
    match = first.ask("resign", "update", match=first.update["match"])["match"]
    shown = turnhall("replay", f"{server.url}/m/{match}?seat=1#end").stdout
    assert "hard to guess" in shown
    assert "\x1b" not in shown
    assert turnhall("replay", match, "--data", server.data, "--export", tmp_path / "m.json").returncode == 0
    server.kill()
    assert (
        turnhall("replay", match, "--data", server.data).stdout
        == turnhall("replay", tmp_path / "m.json").stdout
        == shown
    )


def test_looking_for_a_match_in_the_wrong_folder_leaves_it_empty(tmp_path):
    run = CliRunner().invoke(main, ["replay", "nothing", "--data", str(tmp_path)])
    assert "is neither a file nor a finished match" in run.output
    assert list(tmp_path.iterdir()) == []
