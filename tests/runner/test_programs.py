import json
import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from tests.support.server import PATIENCE, TURNHALL
from turnhall import OfflineMatch, Rng, Turn, limits, random_bot
from turnhall.client import BotClient
from turnhall.client.loading import load_bot
from turnhall.client.simulation import Job, simulate
from turnhall.engine.bots import TooLate
from turnhall.games.memory import Memory
from turnhall.runner.entrants import Settings
from turnhall.runner.errors import BotFailed, BotNotLoaded

EXAMPLE = Path(__file__).parents[2] / "examples" / "bot.js"

PROGRAM = """
import json, os, subprocess, sys, time
for count, line in enumerate(sys.stdin):
    turn = json.loads(line)
    answer = json.dumps({{"move": turn["moves"][0], "note": line}})
    {}
    print(answer, flush=True)
"""


@pytest.fixture
def program(tmp_path):
    """The BOT for a program that runs this statement before each answer. Its note is what it was asked."""

    def write(statement="pass"):
        (tmp_path / "my program.py").write_text(PROGRAM.format(statement))
        return "exec:" + shlex.join([sys.executable, "-S", str(tmp_path / "my program.py")])

    return write


@pytest.fixture
def load():
    with ExitStack() as bots:
        yield lambda spec: bots.enter_context(load_bot(spec, Settings())).by_game["memory"]


def turn(events=(), view=None, seconds=PATIENCE):
    return Turn("memory", {}, 2, 0, view, list(events), [7], None, seconds, Rng("bot"))


def asked(bot, **fields):
    return json.loads(bot.play(turn(**fields)).note)


def test_a_child_is_shown_what_a_python_bot_is_and_nothing_of_the_seed(load, program, monkeypatch):
    monkeypatch.setenv("TURNHALL_TOKEN", "secret")
    shown = []

    def lowest(turn):
        names = (
            "game",
            "options",
            "seats",
            "seat",
            "view",
            "events",
            "moves",
            "kind",
            "seconds",
            "bank_seconds",
        )
        shown.append({name: getattr(turn, name) for name in names})
        return turn.moves[0]

    OfflineMatch(Memory, 2, seed="the deal").play_out([lowest, random_bot])
    table = OfflineMatch(Memory, 2, seed="the deal")
    table.play_out([load(program("assert 'TURNHALL_TOKEN' not in os.environ")), random_bot])
    lines = [json.loads(move.note) for _, move in table.match.log.entries() if move.note]
    (seed,) = {line.pop("seed") for line in lines}
    assert lines == [fields | {"match": 1, "finished": [], "version": 1} for fields in shown]
    assert "the deal" not in seed


def test_one_child_tells_matches_apart_and_its_successor_catches_up(load, program):
    bot = load(program("assert turn['view'] != 'crash'"))
    first, second, third = bot(), bot(), bot()
    assert [asked(each, events="a")["match"] for each in (first, second, third)] == [1, 2, 3]
    del third
    line = asked(first, events="b")
    assert (line["events"], line["finished"]) == (["b"], [3])
    with pytest.raises(BotFailed, match="status 1"):
        asked(second, view="crash")
    assert asked(first, events="c")["events"] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("sys.exit(3)", "it ended with status 3"),
        ("os.close(1); time.sleep(600)", "it closed its output"),
        ("answer = 'hello'", "it printed 'hello'"),
        ("answer = '7'", "it printed '7'"),
        ("answer = '{\"move\":' + '[' * 50_000", "it printed"),
        ('os.write(1, b\'{"move":"\\xff"}\\n\'); continue', "it printed"),
        ("os.write(1, (answer + '\\n').encode() * 2); continue", "is not one line"),
        ("any(print('x' * 999, end='') for _ in iter(int, 1))", "longer than 262144 bytes"),
        ("answer = '{\"move\": 999}'", "tile"),
    ],
)
def test_a_fault_costs_one_match(program, fault, message, caplog):
    bot = program(f"if turn['match'] == 2: {fault}")
    totals = simulate(Job("memory", (bot, "house:random"), "1", {}), 4, cores=1)
    assert [tally.forfeits for tally in totals.bots] == [1, 0]
    assert f"{bot} forfeits match 2" in caplog.text
    assert message in caplog.text


def test_where_loading_cannot_be_seen_the_first_answer_has_time_for_it(load, program, monkeypatch):
    monkeypatch.setattr(limits, "BOT_LATE_SECONDS", 0)
    monkeypatch.setattr("turnhall.runner.bot_process.SEES_READING", False)
    bot = load(program("time.sleep(600 if count else 0.1)"))()
    assert bot.play(turn(seconds=0.01)).move == 7
    with pytest.raises(TooLate, match="hangs"):
        bot.play(turn(seconds=0.01))


def test_a_program_that_never_reads_has_not_loaded():
    with pytest.raises(BotNotLoaded, match=r"not loaded after 0\.05 s"):
        load_bot("exec:sleep 600", Settings(load_seconds=0.05)).__enter__()


def test_a_child_that_stops_reading_cannot_block_a_long_turn(load, monkeypatch):
    monkeypatch.setattr(limits, "BOT_LATE_SECONDS", 0)
    bot = load("exec:sh -c 'head -c 1 >/dev/null; sleep 600'")()
    with pytest.raises(TooLate):
        bot.play(turn(view="x" * 1_000_000, seconds=0.05))


def test_a_turn_may_be_longer_than_a_pipe(load, program):
    assert asked(load(program())(), view="ż" * 20_000)["view"] == "ż" * 20_000


def test_online_a_late_child_misses_a_prompt_and_carries_on(load, program, server):
    client = BotClient(load(program("time.sleep(0.7 if count == 1 else 0)")), server.url)
    client.create("memory", seats=1, options={"side": 2, "move_seconds": 0.5})
    (finished,) = client.play()
    log = server.get(f"/api/matches/{finished.match}").json()["log"]
    kinds = [entry["type"] for entry in log]
    assert "leave" not in kinds
    assert "move" in kinds[kinds.index("timeout") :]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("action", ["simulate", "tournament run"])
def test_no_descendant_outlives_the_command(program, action, stop):
    spec = program("subprocess.Popen(['sleep', '600']); os.write(2, b'stuck\\n'); time.sleep(600)")
    command = [*TURNHALL, *action.split(), "memory", spec, spec, "--option", "move_seconds=600"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c) as run:
        assert run.stderr.readline() == b"stuck\n"
        run.send_signal(stop)
        # They all hold this pipe, so it ends only when the last of them has.
        last_words = run.communicate(timeout=PATIENCE)[1].strip().partition(b",")[0]
        ending = b"Aborted!" if action == "simulate" else b"Stopped after 0 matches"
        assert last_words == (ending if stop == signal.SIGINT else b"")


def test_a_failed_childs_own_children_go_with_it(load, program, tmp_path):
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    start = f"subprocess.Popen(['sleep', '600'], stdout=open({str(tmp_path / 'held')!r}, 'w'))"
    bot = load(program(f"{start}; answer = 'oops'"))
    with pytest.raises(BotFailed, match="oops"):
        bot().play(turn())
    assert select.select([held], [], [], PATIENCE)[0]
    assert os.read(held, 1) == b""
    os.close(held)


def test_a_python_file_in_a_child_may_print_and_is_made_anew_for_each_match(load, tmp_path, capfd):
    (tmp_path / "noisy.py").write_text(
        "import os, sys\nfrom turnhall import Explained\nprint('loading')\n"
        "class Counter:\n    turns = 0\n    def play(self, turn):\n"
        "        os.write(1, b'raw'); self.turns += 1\n"
        "        return Explained(turn.rng.choice(turn.moves), f'{self.turns}{sys.stdin.read()}')\n"
    )
    noisy = load(str(tmp_path / "noisy.py"))
    first, second = noisy(), noisy()
    assert [bot.play(turn()).note for bot in (first, first, second)] == ["1", "2", "1"]
    assert capfd.readouterr() == ("", "loading\nrawrawraw")


@pytest.mark.parametrize(
    ("spec", "message"),
    [("exec:", "needs a command"), ("exec:sh 'x", "no closing quotation"), ("exec:./none", "no executable")],
)
def test_a_bad_command_is_refused_at_once(load, spec, message):
    with pytest.raises(BotNotLoaded, match=message):
        load(spec)


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_the_javascript_example_beats_random_play():
    bot = "exec:" + shlex.join(["node", str(EXAMPLE)])
    script, _ = simulate(Job("memory", (bot, "house:random"), "1", {}), 10, cores=1).bots
    assert (script.wins, script.forfeits) == (10, 0)
