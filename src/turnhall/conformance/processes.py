"""Checks that need a process to themselves: a hook that never returns, and rules that depend on hashing."""

import hashlib
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NoReturn

from turnhall.catalog import load_game
from turnhall.conformance.play import transcript
from turnhall.conformance.report import ConformanceError
from turnhall.engine.game import GameType
from turnhall.limits import HOOK_SECONDS

_MATCHES = 3


@contextmanager
def step_time_limit() -> Iterator[Callable[[], object]]:
    """Yields a function to call at each step. A step that takes too much CPU is made to raise."""
    if sys.platform == "win32":
        yield lambda: None
        return

    def interrupt(*_: object) -> NoReturn:
        raise TimeoutError(f"one step has run for {HOOK_SECONDS} seconds")

    earlier = signal.signal(signal.SIGVTALRM, interrupt)
    try:
        yield lambda: signal.setitimer(signal.ITIMER_VIRTUAL, HOOK_SECONDS, HOOK_SECONDS)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


def check_other_processes(rules: GameType, seed: str) -> None:
    """Play under several hash seeds, since after a restart a set of strings has another order."""
    command = [sys.executable, "-m", __name__, rules.name, seed]

    def play(hash_seed: str) -> subprocess.CompletedProcess[bytes]:
        variables = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.run(command, capture_output=True, env=variables, check=False)

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(play, "123"))
    if any(run.returncode or run.stdout != runs[0].stdout for run in runs):
        raise ConformanceError(
            f"{rules.name}: the seed {seed!r} gives different matches in different processes. "
            "Does a rule or a view depend on the order of a set, or on hash() or id()?"
        )


if __name__ == "__main__":
    game = load_game(sys.argv[1])
    for options in game.check_options:
        for number in range(_MATCHES):
            played = transcript(game, None, options, f"{sys.argv[2]}-{number}")
            print(hashlib.sha256(played.encode()).hexdigest())
