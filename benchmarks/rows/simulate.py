"""Random tic-tac-toe on one core, timed by each program around its own loop."""

import json
import subprocess
from collections.abc import Iterator

from benchmarks import tools
from benchmarks.figures import Figure, Sample, interleaved
from benchmarks.servers import ENVIRONMENT, TURNHALL

MATCHES = "5000"
PEERS = {"pettingzoo": "PettingZoo", "bare": "PettingZoo without its checks", "openspiel": "OpenSpiel"}


def run(name: str) -> Sample:
    if name == "turnhall":
        bots = ["house:random"] * 2
        command = [*TURNHALL, "simulate", "tictactoe", *bots, "--matches", MATCHES, "--cores", "1", "--json"]
    else:
        command = [str(tools.peers_python()), "-P", str(tools.PEERS / "tictactoe.py"), name, MATCHES]
    totals = json.loads(subprocess.check_output(command, env=ENVIRONMENT).splitlines()[-1])
    return {"rate": totals["moves"] / totals["seconds"]}


def measure() -> Iterator[Figure]:
    rates = {name: sample["rate"] for name, sample in interleaved(["turnhall", *PEERS], run).items()}
    for peer, title in PEERS.items():
        both = f"{rates['turnhall']:,.0f} moves a second to {rates[peer]:,.0f}"
        must, aim = (None, None) if peer == "bare" else (2, 5)
        yield Figure(f"beside {title}", rates["turnhall"] / rates[peer], "x", must, aim, both)
