"""Server CPU for each move of a round robin of 60 bots, with all 1,770 matches at once.

Turnhall's bots use the bot library, with one connection each, and its figure is for the whole tournament.
Colyseus needs a connection for each seat. It is timed both with and without opening and closing its rooms.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from math import comb

from benchmarks.figures import Figure, Sample, interleaved
from benchmarks.load import Load
from benchmarks.servers import Kind, Server, serving
from turnhall.client import BotClient
from turnhall.games.memory import Memory

BOTS = 60
MATCHES = comb(BOTS, 2)
KINDS: list[Kind] = ["turnhall", "colyseus"]


def at_turnhall(server: Server) -> Sample:
    key, tokens = server.enrolled(BOTS, game="memory", options={"side": 6, "move_seconds": 60})
    path = f"/api/tournaments/{key}"

    def play(token: str) -> None:
        client = BotClient(Memory.bots["strong"], server.url, token=token, concurrency=BOTS)
        list(islice(client.play(), BOTS - 1))

    with ThreadPoolExecutor(BOTS) as threads:
        bots = threads.map(play, tokens)
        while len(server.http.get(path).json()["connected"]) < BOTS:
            time.sleep(0.05)
        before = server.cpu(), time.process_time(), time.monotonic()
        server.operate("POST", f"{path}/actions/start")
        list(bots)
    cpu, bots_cpu, seconds = (
        server.cpu() - before[0],
        time.process_time() - before[1],
        time.monotonic() - before[2],
    )
    standings = server.http.get(f"{path}/standings").json()
    if sum(row["legs"] for row in standings) != 2 * MATCHES or any(row["timeouts"] for row in standings):
        raise RuntimeError("not every match was played out")
    moves = sum(row["moves"] for row in standings)
    return {"whole": cpu / moves * 1e6, "bots": bots_cpu / moves * 1e6, "seconds": seconds, "moves": moves}


def at_colyseus(server: Server) -> Sample:
    with Load("colyseus") as warm_up:
        warm_up.seat(200, server.port)
        warm_up.play(3)
    time.sleep(0.3)
    opened = server.cpu()
    with Load("colyseus", rematch=False) as load:
        load.seat(MATCHES, server.port)
        began = server.cpu()
        moves = load.play()
        ended = server.cpu()
    time.sleep(1)  # for it to close the rooms
    return {"whole": (server.cpu() - opened) / moves * 1e6, "play": (ended - began) / moves * 1e6}


def run(kind: Kind) -> Sample:
    with serving(kind) as server:
        return at_turnhall(server) if kind == "turnhall" else at_colyseus(server)


def measure() -> Iterator[Figure]:
    ours, theirs = interleaved(KINDS, run).values()
    for what, key in (("beside Colyseus, rooms and all", "whole"), ("beside its play alone", "play")):
        costs = f"{ours['whole']:.1f} µs a move to {theirs[key]:.1f}"
        yield Figure(what, theirs[key] / ours["whole"], "x", 2, 3, costs)
    yield Figure("the bots' own CPU", ours["bots"], "µs", beside="a move, thinking included")
    yield Figure("from start to finish", ours["seconds"], "s", beside=f"{ours['moves']:,.0f} moves")
