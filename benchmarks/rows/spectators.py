"""One match with 1,000 spectators, beside the same with none.

A control has none either, but another program makes as many sends on the server's core. What that
adds is the cost of a move whose code and data have been pushed out of the core's caches.
"""

import json
import os
import selectors
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from multiprocessing import get_context
from statistics import mean, median

from benchmarks.figures import Figure, Sample, interleaved
from benchmarks.load import Load
from benchmarks.servers import HOST, SERVER_CORE, serving
from benchmarks.wire import guest

SPECTATORS = 1_000
PACE = 20
"""Moves a second: far quicker than people, and twice the rounds of Bomberman."""
COUNTED_MOVES = 30
SECONDS = 3
UPDATE_BYTES = 300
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
        with reading([wire.socket for wire in crowd]):
            load.play(SECONDS, PACE)
            sample[_PACED] = median(load.latencies())
            if not crowd:
                with sending():
                    load.play(SECONDS, PACE)
                sample["control"] = median(load.latencies())
            load.play(SECONDS)
            sample["flat out"] = median(load.latencies())
            sample["flat out, on average"] = mean(load.latencies())
        return sample


@contextmanager
def meanwhile(work: Callable[[], None]) -> Iterator[None]:
    process = get_context("fork").Process(target=work)
    process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


def reading(links: list[socket.socket]) -> AbstractContextManager[None]:
    """Spectators read in another process, and seldom, since they share the players' core."""

    def read() -> None:
        selector = selectors.DefaultSelector()
        for link in links:
            selector.register(link, selectors.EVENT_READ, link)
        while True:
            time.sleep(0.5)
            for key, _ in selector.select():
                key.data.recv(1 << 20)

    return meanwhile(read)


@contextmanager
def sending() -> Iterator[None]:
    """The sends come about once between two moves, and give way to the server whenever it has work."""

    def send() -> None:
        os.sched_setaffinity(0, {SERVER_CORE})
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
        while True:
            for link in near:
                link.send(bytes(UPDATE_BYTES))
            time.sleep(0.8 / PACE)

    with socket.create_server((HOST, 0), backlog=SPECTATORS) as listener, ExitStack() as links:
        near = [
            links.enter_context(socket.create_connection(listener.getsockname())) for _ in range(SPECTATORS)
        ]
        for link in near:
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with reading([links.enter_context(listener.accept()[0]) for _ in near]), meanwhile(send):
            yield


def measure() -> Iterator[Figure]:
    watched, alone = interleaved([SPECTATORS, 0], run).values()
    yield Figure("views made for each move", watched["views"], "", 1)
    control = f"{alone['control'] * 1e3:.2f} ms, unwatched beside another program's {SPECTATORS:,} sends"
    yield Figure(f"the control, {_PACED}", alone["control"] / alone[_PACED], "times", beside=control)
    for key, must, aim in ((_PACED, 2, 1.1), ("flat out", 2, 1.1), ("flat out, on average", None, None)):
        times = f"{watched[key] * 1e3:.2f} ms to {alone[key] * 1e3:.2f} unwatched"
        yield Figure(f"players' latency, {key}", watched[key] / alone[key], "times", must, aim, times)
