"""Thinking ahead: copy an opening and play it out at random, on one core, by each program's own CPU time."""

import json
import subprocess
import sys
from collections.abc import Iterator

from benchmarks import tools
from benchmarks.figures import Figure, Sample, interleaved
from benchmarks.servers import ENVIRONMENT

SECONDS = "1.5"
GAMES = ["bomberman", "hangman", "memory", "nope", "werewolf"]
PEERS = {"python_tic_tac_toe": "OpenSpiel's Python game", "tic_tac_toe": "OpenSpiel's C++ game"}


def run(game: str) -> Sample:
    if game in PEERS:
        program = [str(tools.peers_python()), "-P", str(tools.PEERS / "rollouts.py")]
    else:
        program = [sys.executable, "-m", "benchmarks.rollouts"]
    rates: Sample = json.loads(subprocess.check_output([*program, game, SECONDS], env=ENVIRONMENT))
    return rates


def measure() -> Iterator[Figure]:
    rates = interleaved(["tictactoe", *PEERS, *GAMES], run)
    for peer, title in PEERS.items():
        own, theirs = rates["tictactoe"]["moves"], rates[peer]["moves"]
        must, aim = (4, 6) if peer.startswith("python") else (None, None)
        both = f"{own:,.0f} moves a second to {theirs:,.0f}"
        yield Figure(f"beside {title}", own / theirs, "x", must, aim, both)
    for game in ["tictactoe", *GAMES]:
        moves, copies, worlds = (rates[game][name] for name in ("moves", "copies", "worlds"))
        others = f"a copy {1e6 / copies:,.1f} µs, a new world {1e6 / worlds:,.0f} µs"
        yield Figure(f"a move of {game}", 1e6 / moves, "µs", beside=others)
