"""From starting a killed server, which had 10,000 matches about half played, until it answers."""

import time
from collections.abc import Iterator

from benchmarks.figures import Figure, Sample, interleaved
from benchmarks.load import Load
from benchmarks.servers import Server, serving

MATCHES = 10_000
MOVES_EACH = 25
WAVE = 500


def fill(server: Server) -> None:
    """The players go away, in waves, and their matches stay."""
    for _ in range(MATCHES // WAVE):
        with Load("turnhall") as load:
            load.seat(WAVE, server.port)
            load.play(moves=WAVE * MOVES_EACH)


def restart(server: Server, matches: int) -> Sample:
    server.kill()
    began = time.monotonic()
    server.start()
    seconds = time.monotonic() - began
    if (running := server.metric("matches")) != matches:
        raise RuntimeError(f"{running} matches are running, of {matches}")
    return {"seconds": seconds}


def measure() -> Iterator[Figure]:
    with serving("turnhall") as empty, serving("turnhall") as full:
        fill(full)
        matches = {full: MATCHES, empty: 0}
        ours, bare = interleaved(matches, lambda server: restart(server, matches[server])).values()
    yield Figure(f"{MATCHES:,} live matches", ours["seconds"], "s", 3, 1, f"{bare['seconds']:.2f} with none")
