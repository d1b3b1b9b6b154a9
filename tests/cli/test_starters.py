"""The starter bots in other languages, built and run by the commands in their `bot.toml`."""

import json
import shlex
import shutil
import subprocess
import tomllib

import pytest

from tests.support.server import turnhall
from turnhall import OfflineMatch
from turnhall.catalog import installed_games

TOOLS = {"java": "javac", "javascript": "node", "c": "gcc"}
AWKWARD = [
    'a "b" \\ ]}, \n\x01 ż 猜 😀',
    {"a": [[], {}, None, True], "moves": -1.5e-7},
    [],
    "",
    None,
    0,
    "x" * 9000,
]


@pytest.fixture(scope="module", params=TOOLS)
def starter(request, tmp_path_factory):
    """Asks the running bot for its move."""
    if not shutil.which(TOOLS[request.param]):
        pytest.skip(f"this starter needs {TOOLS[request.param]}")
    folder = tmp_path_factory.mktemp("starter") / "mine"
    assert turnhall("new", "bot", "mine", "--language", request.param, cwd=folder.parent).returncode == 0
    commands = tomllib.loads((folder / "bot.toml").read_text())
    if "build" in commands:
        subprocess.run(shlex.split(commands["build"]), cwd=folder, check=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(shlex.split(commands["run"]), cwd=folder, **pipes) as bot:

        def ask(**fields):
            turn = {"match": 1, "finished": [], "seed": "5eed", "view": AWKWARD, "events": []} | fields
            print(json.dumps(turn, ensure_ascii=False), file=bot.stdin, flush=True)
            return json.loads(bot.stdout.readline())["move"]

        yield ask
    assert bot.returncode == 0


@pytest.mark.parametrize("rules", installed_games().values(), ids=installed_games())
def test_it_plays_every_game_to_the_end(starter, rules):
    table = OfflineMatch(rules, options=rules.check_options[0])
    bots = [
        lambda turn: starter(view=turn.view, events=turn.events, moves=turn.moves)
    ] * table.match.setup.seats
    assert table.play_out(bots).ending == "played"


def test_it_gives_back_any_move_as_it_was_listed(starter):
    assert [starter(moves=[move]) for move in AWKWARD] == AWKWARD
    assert starter(moves=[]) == "puzzle"


def test_each_match_has_its_own_randomness_which_follows_its_seed(starter):
    def draws(match, seed, finished=()):
        return [starter(match=match, seed=seed, finished=finished, moves=[*range(99)]) for _ in range(6)]

    first = draws(2, "aa")
    assert len(set(first)) > 1
    assert draws(3, "aa") == first != draws(4, "ab")
    assert draws(2, "aa") != first
    draws(4, "ab", finished=[2])
    assert draws(2, "aa") == first


def test_it_draws_from_ranges_and_from_examples(starter):
    steps = {"schema": {"type": "integer", "minimum": -10, "maximum": 10, "multipleOf": 10}}
    forms = [steps, {"schema": {}, "examples": []}, {"schema": {}, "examples": ["a", "b"]}]
    assert {starter(moves=["fold"], forms=forms) for _ in range(200)} == {"fold", -10, 0, 10, "a", "b"}
