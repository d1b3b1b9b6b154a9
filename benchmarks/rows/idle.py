"""Resident memory for each of 10,000 idle connections, seated in pairs at running matches."""

import time
from collections.abc import Iterator

from benchmarks.figures import Figure, Sample, interleaved
from benchmarks.load import Load
from benchmarks.servers import Kind, serving

CONNECTIONS = 10_000
KINDS: list[Kind] = ["turnhall", "colyseus"]


def run(kind: Kind) -> Sample:
    with serving(kind) as server, Load(kind) as load:
        load.seat(100, server.port)  # what is loaded on first use is not counted
        before = server.resident_bytes()
        load.seat(CONNECTIONS // 2, server.port)
        time.sleep(1)
        return {"KiB": (server.resident_bytes() - before) / CONNECTIONS / 1024}


def measure() -> Iterator[Figure]:
    ours, theirs = interleaved(KINDS, run, runs=1).values()  # memory hardly varies
    yield Figure("memory for each connection", ours["KiB"], "KiB", 12, 7, f"Colyseus {theirs['KiB']:.1f}")
