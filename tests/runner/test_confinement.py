"""A confined hand-in that misbehaves loses its own matches, and harms nothing else.

Whatever a bot tries here, it tries on the test's own files and port. It forfeits only because it is stopped,
which the same bot shows by playing on under --trust.
"""

import socket
from textwrap import indent

import pytest

from tests.support.sandbox import needs_bubblewrap
from turnhall import limits

pytestmark = needs_bubblewrap

RANDOM = "def play(turn):\n    return turn.rng.choice(turn.moves)\n"


def trying(statements):
    """A bot that does this at its first turn, and then plays on."""
    return (
        "import os, socket, sys, time\nclass Bot:\n    def __init__(self):\n"
        + indent(statements, " " * 8)
        + "\n    def play(self, turn):\n        return turn.rng.choice(turn.moves)\n"
    )


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        yield listening


@pytest.mark.parametrize(
    ("statements", "cause"),
    [
        ("open('{here}/rival/bot.py').read()", "FileNotFoundError"),
        ("open('{here}/grades.csv').read()", "FileNotFoundError"),
        ("open('bot.py', 'a').close()", "Read-only file system"),
        ("os.environ['COURSE_PASSWORD']", "KeyError"),
        ("socket.create_connection(('127.0.0.1', {port})).close()", "ConnectionRefusedError"),
        ("self.held = b'x' * 200 * 2**20; time.sleep(0.2)", "more than 100 MB of memory"),
        (
            "[os.posix_spawn('/bin/sleep', ['sleep', '9'], {{}}) for _ in range(80)]",
            "temporarily unavailable",
        ),
    ],
    ids=["rival", "user's file", "writing", "environment", "network", "memory", "processes"],
)
def test_what_a_trusted_bot_can_do_a_confined_one_cannot(
    classroom, listener, caplog, monkeypatch, statements, cause
):
    monkeypatch.setenv("COURSE_PASSWORD", "secret")
    bad = trying(statements.format(here=classroom.folder, port=listener.getsockname()[1]))
    classroom.write({"bad/bot.py": bad, "rival/bot.py": RANDOM, "grades.csv": ""})
    (classroom.folder / "bad/bot.py").chmod(0o666)
    forfeits = classroom.forfeits("memory bad rival house:random --memory 100")
    assert forfeits == {"bad": 2, "rival": 0, "house:random": 0}
    assert cause in caplog.text
    with pytest.raises(BlockingIOError):
        listener.accept()
    assert classroom.forfeits("memory bad house:random --trust")["bad"] == 0


@pytest.mark.parametrize(
    "statements",
    ["while True: pass", "os.abort()", "while True: print('x' * 9999)", "os.fork(); time.sleep(600)"],
)
def test_a_bot_that_hangs_crashes_or_floods_loses_only_its_own_matches(classroom, monkeypatch, statements):
    monkeypatch.setattr(limits, "BOT_LATE_SECONDS", 0.1)
    classroom.write({"bad/bot.py": trying(statements), "rival/bot.py": RANDOM})
    rows = classroom.standings("memory bad rival house:random --option move_seconds=0.5 --out results")
    assert {name: row["forfeits"] for name, row in rows.items()} == {"bad": 2, "rival": 0, "house:random": 0}
    kept = [path.stat().st_size for path in classroom.folder.glob("results/output/*/*")]
    assert 0 < max(kept) < 2 * limits.BOT_OUTPUT_BYTES


def test_the_scratch_folder_is_each_bots_own(classroom):
    classroom.write({f"{name}/bot.py": "open('/tmp/turnhall-scratch', 'x')\n" + RANDOM for name in "ab"})
    assert classroom.forfeits("memory a b") == {"a": 0, "b": 0}


def test_a_lone_file_sees_its_folder_unless_a_rival_lies_there(classroom, caplog):
    reads = "open('book.txt').read()\n" + RANDOM
    classroom.write({"class/a.py": reads, "class/b.py": RANDOM, "class/book.txt": ""})
    assert classroom.forfeits("memory class/a.py house:random")["class/a.py"] == 0
    assert classroom.forfeits("memory class/a.py class/b.py") == {"class/a.py": 1, "class/b.py": 0}
    assert "sees no other file there" in caplog.text
    assert classroom.forfeits("memory class/a.py class/b.py --share class/book.txt")["class/a.py"] == 0


def test_the_results_are_hidden_even_inside_a_bots_folder(classroom):
    classroom.write({"mine/bot.py": "import os\nassert os.listdir('results') == []\n" + RANDOM})
    assert classroom.forfeits("memory mine house:random --out mine/results")["mine"] == 0


def test_a_build_is_confined_too(classroom):
    manifest = f'build = "cat {classroom.folder}/grades.csv"'
    classroom.write({"mine/bot.py": RANDOM, "mine/bot.toml": manifest, "grades.csv": ""})
    assert classroom.forfeits("memory mine house:random")["mine"] == 1
    assert classroom.forfeits("memory mine house:random --trust")["mine"] == 0


def test_thinking_between_turns_is_stopped_or_charged(classroom):
    ponders = """
        import threading, time
        from turnhall import Explained
        def ponder():
            while True: pass
        class Bot:
            def __init__(self):
                self.began = time.process_time()
                threading.Thread(target=ponder, daemon=True).start()
            def play(self, turn):
                print(time.process_time() - self.began)
                return turn.rng.choice(turn.moves)
    """
    slow = "import time\n" + RANDOM.replace("return", "time.sleep(0.05); return")
    classroom.write({"ponders/bot.py": ponders, "slow/bot.py": slow})
    rows = classroom.standings("memory ponders slow --out results")
    (output,) = classroom.folder.glob("results/output/*ponders*/*")
    used_ms = 1000 * float(output.read_text().split()[-1])
    assert rows["slow"]["thinking_ms"] > 1000
    assert used_ms < rows["ponders"]["thinking_ms"] + 300


def test_without_bubblewrap_only_trust_runs_files(classroom, monkeypatch):
    monkeypatch.setenv("PATH", str(classroom.folder))
    classroom.write({"bot.py": RANDOM})
    refused = classroom.run("memory bot.py house:random")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "bubblewrap is not installed" in refused.stderr
    assert "--trust" in refused.stderr
    assert classroom.forfeits("memory bot.py house:random --trust")["bot.py"] == 0
    assert classroom.forfeits("memory house:strong house:random")["house:strong"] == 0
