"""`tournament run` as a real process, which is stopped in the middle of a match."""

import csv
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server import turnhall, wait_until

# It notes each match that it begins. While the file `gate` exists, it waits in the sixth of them.
BOT = """
import json, os, random, sys, time
match = None
for line in sys.stdin:
    turn = json.loads(line)
    if turn["match"] != match:
        match, rng = turn["match"], random.Random(turn["seed"])
        with open("begun", "a") as begun:
            print(turn["seed"], file=begun)
        if len(open("begun").readlines()) >= 6 and os.path.exists("gate"):
            open("waiting", "w").close()
            while os.path.exists("gate"):
                time.sleep(0.02)
    print(json.dumps({"move": rng.choice(turn["moves"])}), flush=True)
"""
EVENT = [
    *("tournament", "run", "memory", f"exec:{shlex.quote(sys.executable)} -S bot.py"),
    *["house:random"] * 5,
    *("--best-of", "3", "--option", "move_seconds=300"),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(BOT)


def stopped(stop, *arguments):
    """Returns its status and what it has printed."""
    Path("gate").touch()
    process = subprocess.Popen(
        [sys.executable, "-m", "turnhall", *EVENT, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    )
    try:
        wait_until(Path("waiting").exists, "the bot's sixth match")
        stop(process)
        said, _ = process.communicate(timeout=60)
    finally:
        process.kill()
        Path("gate").unlink()
    return process.returncode, said


def ctrl_c(process):
    os.killpg(process.pid, signal.SIGINT)


def rows(path):
    listed = csv.DictReader(Path(path).read_text("utf-8-sig").splitlines())
    return [row | {"thinking_ms": None} for row in listed]


def lines(path):
    return Path(path).read_text().splitlines()


@pytest.mark.parametrize(
    ("stop", "status", "format"),
    [(ctrl_c, 130, "round-robin"), (subprocess.Popen.kill, -9, "swiss")],
    ids=["ctrl-c", "kill"],
)
def test_the_same_command_goes_on_to_the_results_of_an_unbroken_run(stop, status, format):
    arguments = ["--format", format, "--cores", "2", "--out", "results"]
    ended, said = stopped(stop, *arguments)
    assert (ended, "Traceback" in said) == (status, False), said
    assert Path("results/report.html").exists() == (stop is ctrl_c)
    kept = lines("results/results.jsonl")
    with Path("results/results.jsonl").open("a") as results:
        results.write(kept[0][:30])  # This is a line that the crash has cut short.

    Path("begun").unlink()
    resumed = turnhall(*EVENT, *arguments, "--json")
    assert f"Resuming after {len(kept)} matches" in resumed.stderr
    assert lines("results/results.jsonl")[: len(kept)] == kept
    later = [json.loads(line)["played"] for line in lines("results/results.jsonl")[len(kept) :]]
    assert len(lines("begun")) == sum(0 in leg["seating"] for leg in later) > 0

    seed = json.loads(resumed.stdout)["seed"]
    turnhall(*EVENT, "--format", format, "--cores", "1", "--out", "unbroken", "--seed", seed)
    for table in ("standings.csv", "matches.csv"):
        assert rows(f"results/{table}") == rows(f"unbroken/{table}")


@pytest.mark.parametrize("stop", [ctrl_c, subprocess.Popen.terminate], ids=["ctrl-c", "terminate"])
def test_without_a_folder_what_was_played_is_written_and_the_seed_printed(stop):
    status, said = stopped(stop, "--cores", "1", "--csv", "table.csv", "--matches-csv", "legs.csv")
    played = int(re.search(r"Stopped after (\d+) matches, with seed [0-9a-f]{32}\n", said)[1])
    assert status == 130
    assert re.search(r"\d+ of 15 pairings", said)
    assert len(rows("table.csv")) == 6
    assert len(rows("legs.csv")) == 2 * played
    assert sum(row["entrant"] == "0" for row in rows("legs.csv")) == 5
    assert {row["forfeits"] for row in rows("legs.csv")} == {"0"}


def test_a_folder_serves_one_tournament_at_a_time():
    def start_another(process):
        second = turnhall(*EVENT, "--out", "results")
        assert (second.returncode, second.stderr) == (1, "Error: results is in use by another tournament\n")
        process.kill()

    stopped(start_another, "--cores", "1", "--out", "results")
