"""Matches per minute of `llm:` against an endpoint that takes 200 ms, and our processor time for a request.

Run `python -m benchmarks.language_models`. The endpoint is the tests' stand-in, on loopback.
"""

import json
import os
import resource
import subprocess
import sys
import time
from contextlib import closing
from typing import Any

from tests.client.llm.stand_in import StandIn, choose

_ANSWER_SECONDS = 0.2
_RUNS = (("nope", 1, 8), ("nope", 8, 64), ("nope", 64, 512), ("bomberman --option rounds=20", 64, 128))


def _respond(body: dict[str, Any]) -> Any:
    time.sleep(_ANSWER_SECONDS)
    return choose(body["messages"])


def _measure(game: str, cap: int, matches: int) -> tuple[float, int, float]:
    """Returns the seconds of play, the requests, and the command's processor time."""
    with closing(StandIn()) as api:
        api.respond = _respond
        line = f"simulate {game} llm:m house:random --matches {matches} --llm-requests {cap} --seed 1 --json"
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", "turnhall", *line.split()]
        run = subprocess.run(command, env=os.environ | api.variables, capture_output=True, check=True)
        used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        return json.loads(run.stdout)["seconds"], len(api.requests), used


def main() -> None:
    _, _, start = _measure("memory --option side=2", 1, 1)
    for game, cap, matches in _RUNS:
        seconds, requests, used = _measure(game, cap, matches)
        print(
            f"{game}, cap {cap}: {60 * matches / seconds:.0f} matches a minute, {requests} requests, "
            f"{requests / seconds:.1f} a second, {1000 * (used - start) / requests:.1f} ms of CPU for each"
        )


if __name__ == "__main__":
    main()
