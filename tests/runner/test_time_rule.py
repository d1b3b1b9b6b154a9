"""One bot meets the same time rule in `simulate`, in `tournament run` and on a server."""

import json
import sys
import time

import pytest

from tests.support.sandbox import needs_bubblewrap
from turnhall import limits
from turnhall.client import BotClient
from turnhall.client.loading import load_bot
from turnhall.runner.entrants import Settings

pytestmark = needs_bubblewrap

PAUSES_ONCE = """
    import time
    class Bot:
        turns = 0
        def play(self, turn):
            self.turns += 1
            time.sleep(1.5 if self.turns == 2 else 0)
            return turn.rng.choice(turn.moves)
"""
SLOW_TO_LOAD = "import time\ntime.sleep(1.5)\n"


def faults_in(log):
    return [entry["type"] for entry in log if entry["type"] in ("timeout", "leave")]


def play_in_each_command(classroom, server, spec, options):
    """The timeouts and departures of one match from each."""
    flags = " ".join(f"--option {name}={value}" for name, value in options.items())
    tally, _ = classroom.simulate(f"memory {spec} house:strong --matches 1 --save saved {flags}")
    classroom.standings(f"memory {spec} house:strong --out results {flags}")
    files = [*classroom.folder.glob("saved/*.json"), *classroom.folder.glob("results/matches/*.json")]
    logs = [json.loads(path.read_text())["log"] for path in files]
    assert tally["timeouts"] == faults_in(logs[0]).count("timeout")
    with load_bot(spec, Settings()) as loaded:
        client = BotClient(loaded.by_game, server.url)
        client.create("memory", seats=1, options=options)
        (finished,) = client.play()
    return [faults_in(log) for log in (*logs, server.get(f"/api/matches/{finished.match}").json()["log"])]


@pytest.mark.parametrize(("bank", "faults"), [(0, ["timeout"]), (30, [])])
def test_a_late_answer_misses_one_prompt_unless_the_bank_covers_it(classroom, server, bank, faults):
    classroom.write({"bot.py": PAUSES_ONCE})
    options = {"side": 4, "move_seconds": 1.2, "bank_seconds": bank}
    assert play_in_each_command(classroom, server, "bot.py", options) == [faults] * 3


def test_online_a_bot_is_told_what_its_late_answer_has_left_of_the_next_move(server):
    told = []

    def late_once(turn):
        told.append(turn.seconds)
        time.sleep(2.5 if len(told) == 1 else 0)
        return turn.rng.choice(turn.moves)

    client = BotClient(late_once, server.url)
    client.create("memory", seats=1, options={"side": 2, "move_seconds": 1.5})
    list(client.play())
    assert told[1] < 1.2


def test_loading_costs_no_move(classroom, server):
    program = "import json, sys\nfor line in sys.stdin:\n"
    program += "    print(json.dumps({'move': json.loads(line)['moves'][0]}), flush=True)\n"
    manifest = f'run = "{sys.executable} main.py"'
    classroom.write({"mine/main.py": SLOW_TO_LOAD + program, "mine/bot.toml": manifest})
    assert play_in_each_command(classroom, server, "mine", {"side": 2, "move_seconds": 1}) == [[]] * 3


def test_the_allowance_for_loading_can_be_set(classroom, caplog):
    classroom.write({"bot.py": SLOW_TO_LOAD + "def play(turn): return turn.moves[0]"})
    assert classroom.forfeits("memory bot.py house:strong --load-seconds 0.2")["bot.py"] == 1
    assert "had not loaded after 0.2 s (--load-seconds)" in caplog.text


def test_a_bot_that_loops_for_ever_loses_a_simulation(classroom, monkeypatch):
    monkeypatch.setattr(limits, "BOT_LATE_SECONDS", 0.1)
    classroom.write({"bot.py": "def play(turn):\n    while True: pass\n"})
    looping, _ = classroom.simulate("memory bot.py house:random --matches 2 --option move_seconds=0.1")
    assert (looping["losses"], looping["forfeits"]) == (2, 2)
