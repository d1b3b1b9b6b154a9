"""Server CPU for each move: 200 matches in a closed loop, with one connection for each player."""

from collections.abc import Iterator

from benchmarks.figures import Figure, Sample, interleaved
from benchmarks.load import Load
from benchmarks.servers import Kind, serving

TABLES = 200
WARM_UP_SECONDS = 3  # for Node's compiler above all
SECONDS = 5
KINDS: list[Kind] = ["turnhall", "colyseus", "boardgame.io"]


def run(kind: Kind) -> Sample:
    with serving(kind) as server, Load(kind) as load:
        load.seat(TABLES, server.port)
        load.play(WARM_UP_SECONDS)
        before = server.cpu()
        moves = load.play(SECONDS)
        return {"µs": (server.cpu() - before) / moves * 1e6}


def measure() -> Iterator[Figure]:
    ours, colyseus, boardgameio = (sample["µs"] for sample in interleaved(KINDS, run).values())
    yield Figure("beside Colyseus", colyseus / ours, "x", 1, 2, f"{ours:.1f} µs a move to {colyseus:.1f}")
    yield Figure("beside boardgame.io", boardgameio / ours, "x", 5, beside=f"to {boardgameio:.0f}")
