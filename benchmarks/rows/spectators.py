"""One match with 1,000 spectators, beside the same with none."""

import json
import selectors
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import get_context
from statistics import mean, median

from benchmarks.figures import Figure, Sample, interleaved
from benchmarks.load import Load
from benchmarks.servers import serving
from benchmarks.wire import Wire, guest

SPECTATORS = 1_000
PACE = 20
"""Moves a second: far quicker than people, and twice the rounds of Bomberman."""
COUNTED_MOVES = 30
SECONDS = 3
_PACED = f"{PACE} moves a second"


def run(spectators: int) -> Sample:
    with serving("turnhall") as server, Load("turnhall", game="counted") as load:
        load.seat(1, server.port)
        crowd = [guest(server.port).request("watch", code=load.rooms[0]) for _ in range(spectators)]
        opening = [wire.reply("update") for wire in crowd]
        sample = {}
        if crowd:
            moves = load.play(pace=PACE, moves=COUNTED_MOVES)
            last = {[wire.expect(b'"flipped"') for _ in range(moves)][-1] for wire in crowd}
            (update,) = map(json.loads, last)  # all were sent the same
            sample["views"] = (update["view"]["views"] - max(u["view"]["views"] for u in opening)) / moves
        with reading(crowd):
            load.play(SECONDS, PACE)
            sample[_PACED] = median(load.latencies())
            load.play(SECONDS)
            sample["flat out"] = median(load.latencies())
            sample["flat out, on average"] = mean(load.latencies())
        return sample


@contextmanager
def reading(crowd: list[Wire]) -> Iterator[None]:
    """Spectators read in another process, and seldom, since they share the players' core."""

    def read() -> None:
        selector = selectors.DefaultSelector()
        for wire in crowd:
            selector.register(wire.socket, selectors.EVENT_READ, wire.socket)
        while True:
            time.sleep(0.5)
            for key, _ in selector.select():
                key.data.recv(1 << 20)

    reader = get_context("fork").Process(target=read)
    reader.start()
    try:
        yield
    finally:
        reader.kill()
        reader.join()


def measure() -> Iterator[Figure]:
    watched, alone = interleaved([SPECTATORS, 0], run).values()
    yield Figure("views made for each move", watched["views"], "", 1)
    for key, must, aim in ((_PACED, 2, 1.1), ("flat out", 2, 1.1), ("flat out, on average", None, None)):
        times = f"{watched[key] * 1e3:.2f} ms to {alone[key] * 1e3:.2f} unwatched"
        yield Figure(f"players' latency, {key}", watched[key] / alone[key], "times", must, aim, times)
