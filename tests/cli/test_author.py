"""`turnhall new` and `turnhall check`."""

import os
import subprocess
import sys

import pytest

from tests.support.server import PLUGINS, TURNHALL, environment, turnhall


def test_a_new_game_passes_its_own_tests_and_the_check(make_game):
    package, variables = make_game("my-game2")
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=package,
        env=environment(**variables),
        capture_output=True,
        text=True,
    )
    assert "2 passed" in run.stdout
    assert "Leaks: none found" in turnhall("check", "my-game2", **variables).stdout


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("self.pile if self.over else None", "self.pile", "depends on hidden state"),
        ("self.taken += move", "self.taken += move // (move - 3)", "ZeroDivisionError"),
        ("self.taken += move", "while True: pass", "one step has run for 5 seconds"),
        ('"stones": move', '"stones": list(set("abcdefgh"))', "different processes"),
        ("    def moves(", "    def moves(((", "SyntaxError"),
    ],
)
def test_the_check_fails_for_a_game_that_is_broken_on_purpose(make_game, old, new, problem):
    package, variables = make_game("stones")
    rules = package / "turnhall_stones" / "__init__.py"
    rules.write_text(rules.read_text().replace(old, new))
    run = turnhall("check", "stones", **variables)
    assert run.returncode == 1
    assert problem in run.stderr
    assert problem == "SyntaxError" or "seed" in run.stderr


def test_only_a_strict_check_fails_for_secrets_that_it_cannot_check(make_game):
    package, variables = make_game("stones")
    rules = package / "turnhall_stones" / "__init__.py"
    rules.write_text(rules.read_text().partition("    def redeal(")[0])
    for flags, status in (([], 0), (["--strict"], 1)):
        run = turnhall("check", "stones", "--rounds", "1", *flags, **variables)
        assert (run.returncode, "NOT CHECKED" in run.stdout) == (status, True)


def test_a_game_may_print_and_an_endless_loop_leaves_no_server_behind(make_game):
    package, variables = make_game("stones")
    rules = package / "turnhall_stones" / "__init__.py"
    looping = 'print("in play", __import__("os").getpid())\n        while True: pass'
    rules.write_text(rules.read_text().replace("self.taken += move", looping) + 'print("at import")\n')
    command = [*TURNHALL, "play", "--local", "--name", "Ada", "--game", "stones"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment(**variables), text=True, **pipes) as play:
        print(1, file=play.stdin, flush=True)
        assert play.stderr.readline() == "at import\n"
        server = int(play.stderr.readline().removeprefix("in play"))
        play.terminate()
    with pytest.raises(ProcessLookupError):
        os.kill(server, 0)


def test_a_broken_plug_in_is_named_and_others_are_still_checked():
    assert "missing (no_such_module:Game)" in turnhall("check", "missing", PYTHONPATH=str(PLUGINS)).stderr
    assert "perfect information" in turnhall("check", "tictactoe", PYTHONPATH=str(PLUGINS)).stdout


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [("game ../up", "letters"), ("game memory", "installed already"), ("bot taken", "exists already")],
)
def test_new_refuses_a_bad_name_and_overwrites_nothing(tmp_path, arguments, problem):
    (tmp_path / "taken.py").write_text("mine")
    assert problem in turnhall("new", *arguments.split(), cwd=tmp_path).stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("taken.py", "mine")]
