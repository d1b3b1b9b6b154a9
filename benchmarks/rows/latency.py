"""From a move until both players have its update, at a steady 5,000 moves a second over 500 matches."""

from collections.abc import Iterator

from benchmarks.figures import Figure, Sample, interleaved, percentile
from benchmarks.load import Load
from benchmarks.servers import Kind, serving

TABLES = 500
PACE = 5_000
SECONDS = 6  # about one match at each table, so with its end and the rematch
KINDS: list[Kind] = ["turnhall", "colyseus"]


def run(kind: Kind) -> Sample:
    with serving(kind) as server, Load(kind) as load:
        load.seat(TABLES, server.port)
        load.play(3)  # warms up, and spreads the matches' ends
        load.play(0.5, PACE)
        load.play(SECONDS, PACE)
        return {
            "median": percentile(load.latencies(), 0.5),
            "99th percentile": percentile(load.latencies(), 0.99),
        }


def measure() -> Iterator[Figure]:
    ours, theirs = interleaved(KINDS, run).values()
    for key, must, aim in (("99th percentile", 10, 3), ("median", None, None)):
        yield Figure(key, ours[key] * 1e3, "ms", must, aim, f"Colyseus {theirs[key] * 1e3:.2f}")
