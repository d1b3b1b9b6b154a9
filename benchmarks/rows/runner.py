"""A confined round robin of Python files that play at random, on two cores. The whole command is timed."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import tools
from benchmarks.figures import Figure, Sample, interleaved
from benchmarks.servers import CLIENT_CORE, ENVIRONMENT, SERVER_CORE

ENTRANTS = 20
BOT = "def play(turn):\n    return turn.rng.choice(turn.moves)\n"
KAGGLE_AGENT = """
import random
def agent(observation, configuration):
    return random.choice([column for column in range(7) if not observation.board[column]])
"""
KAGGLE_MATCHES = "150"
GAMES = {"memory": ["memory", "--option", "side=6"], "connect": ["connectfour"]}


def run_tournament(folder: Path, game: str, released: bool = False) -> Sample:
    environment = dict(ENVIRONMENT)
    if released:
        environment["PYTHONPATH"] = str(tools.released_source())
    files = [f"bot{number}.py" for number in range(ENTRANTS)]
    command = ["taskset", "-c", f"{SERVER_CORE},{CLIENT_CORE}", sys.executable, "-m", "turnhall"]
    command += ["tournament", "run", *GAMES[game], *files, "--best-of", "9", "--seed", "1", "--json"]
    began = time.perf_counter()
    # The release complains of the games that are installed now and that it lacks.
    errors = subprocess.DEVNULL if released else None
    output = subprocess.check_output(command, cwd=folder, env=environment, stderr=errors)
    seconds, rows = time.perf_counter() - began, json.loads(output)["standings"]
    assert not any(row["forfeits"] for row in rows)
    return {"rate": sum(row["moves"] for row in rows) / seconds}


def run_kaggle(folder: Path) -> Sample:
    """It plays in one process, so each core gets one. Their start is not counted."""
    script = [str(tools.peers_python()), "-P", str(tools.PEERS / "connect_four.py")]
    commands = [
        ["taskset", "-c", str(core), *script, str(folder / "agent.py"), KAGGLE_MATCHES]
        for core in (SERVER_CORE, CLIENT_CORE)
    ]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE, env=ENVIRONMENT) for command in commands]
    totals = [json.loads(process.communicate()[0].splitlines()[-1]) for process in running]
    return {"rate": sum(total["moves"] / total["seconds"] for total in totals)}


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(ENTRANTS):
            (folder / f"bot{number}.py").write_text(BOT)
        (folder / "agent.py").write_text(KAGGLE_AGENT)
        runs = {
            "memory": partial(run_tournament, folder, "memory"),
            "released": partial(run_tournament, folder, "memory", released=True),
            "connect": partial(run_tournament, folder, "connect"),
            "kaggle": partial(run_kaggle, folder),
        }
        rates = {key: sample["rate"] for key, sample in interleaved(runs, lambda key: runs[key]()).items()}
    for what, own, theirs, must, aim in (
        (f"Memory, beside {tools.RELEASE} unconfined", rates["memory"], rates["released"], 3, 5),
        ("Connect Four, beside kaggle-environments", rates["connect"], rates["kaggle"], 2, None),
    ):
        yield Figure(what, own / theirs, "x", must, aim, f"{own:,.0f} moves a second to {theirs:,.0f}")
