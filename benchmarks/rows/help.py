"""`turnhall --help`, from start to exit."""

import subprocess
import sys
import time
from collections.abc import Iterator

from benchmarks.figures import Figure, Sample, interleaved
from benchmarks.servers import ENVIRONMENT, TURNHALL


def run(command: tuple[str, ...]) -> Sample:
    began = time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=ENVIRONMENT)
    return {"seconds": time.monotonic() - began}


def measure() -> Iterator[Figure]:
    ours, bare = interleaved([(*TURNHALL, "--help"), (sys.executable, "-c", "")], run, runs=15).values()
    yield Figure("turnhall --help", ours["seconds"], "s", 0.2, 0.1, f"Python alone {bare['seconds']:.3f}")
