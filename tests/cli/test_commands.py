import json
import subprocess
import sys

import pytest

from tests.support.server import PLUGINS, turnhall


def test_importing_the_api_loads_no_server():
    code = "import sys, turnhall; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"asyncio", "litestar", "picows", "sqlite3", "uvicorn", "websockets"}.isdisjoint(loaded)


def simulated(*arguments, **variables):
    run = turnhall("simulate", *arguments, "--json", **variables)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout) | {"seconds": None}


@pytest.mark.parametrize(
    "table",
    [
        "bomberman house:strong house:random --option rounds=10",
        "hangman house:strong house:random",
        "memory house:strong house:random",
        "nope house:strong house:random house:random --option rules=boxed",
        "werewolf house:strong house:random house:random --option deck=[0,1,6,7,15,16]",
    ],
)
def test_a_seed_gives_the_same_simulation_under_any_hash_seed(table):
    arguments = [*table.split(), "--matches", 12, "--seed", 5]
    totals = simulated(*arguments, PYTHONHASHSEED="1")
    assert totals == simulated(*arguments, PYTHONHASHSEED="2")
    assert totals["matches"] == 12 < totals["moves"]
    assert [bot["wins"] + bot["draws"] + bot["losses"] for bot in totals["bots"]] == [12] * len(
        totals["bots"]
    )


def test_simulate_rotates_the_seats_of_a_strangers_game_and_bots(tmp_path):
    (tmp_path / "plain.py").write_text("def play(turn):\n    print('noise')\n    return turn.moves[0]\n")
    (tmp_path / "classy.py").write_text(
        "class Lowest:\n    def play(self, turn):\n        return turn.moves[0]\n"
    )
    totals = simulated(
        "tictactoe", "plain.py", "classy.py", "--matches", 10, cwd=tmp_path, PYTHONPATH=str(PLUGINS)
    )
    assert [(bot["name"], bot["wins"]) for bot in totals["bots"]] == [("plain.py", 5), ("classy.py", 5)]


def test_a_bot_that_raises_forfeits_and_its_traceback_is_shown_once(tmp_path):
    (tmp_path / "bad.py").write_text("def play(turn):\n    return 1 / 0\n")
    run = turnhall("simulate", "nope", "bad.py", "house:random", "--matches", 4, cwd=tmp_path)
    assert run.stderr.count("ZeroDivisionError") == 1
    assert run.stdout.splitlines()[1].split()[:6] == ["bad.py", "0", "0", "0", "4", "4"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("simulate chess house:random", "there are: bomberman, hangman, memory, nope, werewolf"),
        ("simulate werewolf house:random house:strong", "takes from 3 up to 10 players, not 2"),
        ("simulate memory house:clever", "there are: random, search, strong"),
        ("simulate memory nowhere.py", "an existing .py file"),
        ("simulate memory house:random --option side=5", "from 2 up to 10 in steps of 2"),
        ("simulate memory house:random --option side", "NAME=VALUE"),
        ("simulate memory house:random --matches 0", "x>=1"),
        ("simulate bomberman" + " house:random" * 6 + " --option rounds=10000", "the limit is 300,000"),
        ("serve --port 70000", "0<=x<=65535"),
        ("serve --list hangman.en=nowhere.txt", "nowhere.txt"),
        ("bot house:random", "--join CODE"),
    ],
)
def test_a_bad_argument_is_refused_with_what_is_allowed(arguments, message):
    run = turnhall(*arguments.split())
    assert run.returncode == 2
    assert message in run.stderr
    assert "Traceback" not in run.stderr


def test_turnhall_bot_plays_a_person_who_hosts(server):
    host = server.guest()
    host.ask("create", "room", game="memory")
    command = [
        sys.executable,
        "-m",
        "turnhall",
        "bot",
        "house:strong",
        "--url",
        server.url,
        "--join",
        host.code,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as bot:
        host.expect("room", lambda room: room["members"][-1]["ready"])
        host.ask("start", "update", code=host.code)
        while "result" not in host.update:
            if host.prompt:
                host.answer(host.prompt["moves"][0])
            host.expect("update")
        host.send("leave", code=host.code)
        assert f"seat 1, rank {host.update['result']['ranks'][1]} of 2" in bot.communicate(timeout=30)[0]
    assert bot.returncode == 0


def test_turnhall_bot_says_why_it_cannot_play(server):
    assert (
        "there is no room 'AAAAA'"
        in turnhall("bot", "house:random", "--url", server.url, "--join", "AAAAA").stderr
    )
    run = turnhall("bot", "house:random", "--url", server.url, "--create", "memory", "--against", "clever")
    assert "one of random, search, strong" in run.stderr
    assert "cannot reach" in turnhall("bot", "house:random", "--url", "ftp://x", "--join", "A").stderr


def test_a_bot_that_is_turned_away_gets_the_reason_and_no_usage(server):
    run = turnhall("bot", "house:random", "--url", server.url, "--token", "made.up.token")
    assert (run.returncode, run.stderr) == (1, "Error: this server did not issue that token\n")


def test_a_busy_port_is_named(server, tmp_path):
    run = turnhall("serve", "--port", server.port, "--data", tmp_path)
    assert run.returncode == 1
    assert f"port {server.port}" in run.stderr


def test_flags_win_over_variables_and_variables_over_the_file(start_server, tmp_path):
    for word in ("file", "variable", "flag"):
        (tmp_path / word).write_bytes(f"\ufeff{word}\r\n\r\n".encode())
    config = tmp_path / "turnhall.toml"
    config.write_text(f"\ufefflist = ['hangman.en={tmp_path / 'file'}']\nrate-limits = false\n", "utf-8")

    def word(*arguments, **variables):
        (client,) = start_server("--config", config, *arguments, **variables).table(
            "hangman", 1, setter="server"
        )
        return "".join(client.ask("resign", "update", match=client.update["match"])["view"]["solution"])

    variable = f"hangman.en={tmp_path / 'variable'}"
    assert word() == "file"
    assert word(TURNHALL_LIST=variable) == "variable"
    assert word("--list", f"hangman.en={tmp_path / 'flag'}", TURNHALL_LIST=variable) == "flag"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prot = 1", "unknown setting 'prot'"),
        ("port = 1.5", "not a valid integer"),
        ("port: 1", "line 1"),
        ('data = ""', "it is empty"),
    ],
)
def test_a_bad_settings_file_is_refused(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    run = turnhall("serve", "--config", tmp_path / "bad.toml")
    assert run.returncode == 2
    assert message in run.stderr
