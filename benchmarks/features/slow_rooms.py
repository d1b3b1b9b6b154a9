"""A restart with many slow matches of the example games, each 60 moves in."""

import random
import time
from collections.abc import Iterator
from functools import partial
from itertools import cycle

from playwright.sync_api import Browser

from benchmarks.features.tables import play, seat_two, stopped, with_strangers
from benchmarks.features.timing import timed, wait_until
from benchmarks.figures import Figure
from benchmarks.servers import Server, serving
from benchmarks.wire import Wire

PLAYED = 5
GAMES = {"chess": {"bank_seconds": 86_400}, "poker": {"move_seconds": 86_400}}


def restart(server: Server, game: str, rooms: int) -> Iterator[Figure]:
    for number in range(PLAYED):
        wires, token, _ = seat_two(server, game, GAMES[game])
        play(wires, 60, random.Random(number))
    with stopped(server) as (store, changes):
        stored = store.load()
        for number, room in zip(range(rooms - PLAYED), cycle(stored.rooms), strict=False):
            code = f"{number:05}"
            changes.rooms[code], match = with_strangers(room, stored.matches[room.match or ""], code)
            changes.matches.append(match)
    what, began = f"{rooms} of {game}", time.monotonic()
    server.start()
    Wire(server.port).request("hello", token=token).reply("update")
    waited = f"waited {time.monotonic() - began:.2f} s"
    yield Figure(f"{what}: start, to a player's update", server.cpu() * 1e3, "ms", beside=waited)
    yield timed(server, f"{what}: replaying the rest", partial(wait_until, partial(is_idle, server)))


def is_idle(server: Server) -> bool:
    cpu = server.cpu()
    time.sleep(0.3)
    return server.cpu() - cpu < 0.015


def measure(scale: int, _browser: Browser) -> Iterator[Figure]:
    for game in GAMES:
        with serving("turnhall") as server:
            yield from restart(server, game, 100 * scale)
