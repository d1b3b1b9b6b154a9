"""What grows with the number of people: pairing, boards, exports, lists and logins."""

import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import get_args

from benchmarks.figures import Figure
from benchmarks.load import Load
from benchmarks.servers import Server, serving
from benchmarks.wide.pings import pinging
from benchmarks.wire import Wire
from turnhall.contest.contest import Contest
from turnhall.contest.model import Format, Plan, Played

SIZES = (60, 600)


def slowest_draw(kind: Format, seats: int, entrants: int) -> float:
    """Results are random. A round robin has one draw, so it needs none."""
    plan = Plan(kind, seats, 2, 1, None, "seed", baselines=2 if kind == "gauntlet" else 0)
    contest, rng, slowest = Contest(plan, entrants), random.Random(0), 0.0
    while contest.needs_draw:
        began = time.thread_time()
        contest.apply(contest.draw())
        slowest = max(slowest, time.thread_time() - began)
        for pairing in contest.open_pairings() if kind != "round-robin" else ():
            while due := contest.fixture(pairing):
                places = range(1, len(due.seating) + 1)
                ranks = tuple(rng.sample(places, len(places)))
                contest.apply(Played(pairing, due.leg, due.seating, ranks))
    return slowest


def timed(server: Server, what: str, act: Callable[[], object]) -> Figure:
    with pinging(server.port) as pings:
        cpu = server.cpu()
        act()
        cpu = server.cpu() - cpu
    return Figure(what, cpu * 1e3, "ms", beside=str(pings))


def start_and_wait(server: Server, key: str, metric: str, value: int) -> None:
    server.operate("POST", f"/api/tournaments/{key}/actions/start")
    while server.metric(metric) != value:
        time.sleep(0.2)


def dealing(server: Server, entrants: int) -> Figure:
    options = {"width": 99, "height": 99, "move_seconds": 60}
    key, tokens = server.enrolled(entrants, game="bomberman", format="swiss", seats=2, options=options)
    wires = [Wire(server.port).request("hello", token=token) for token in tokens]
    for wire in wires:
        wire.reply("welcome")
    deal = partial(start_and_wait, server, key, "matches", entrants // 2)
    return timed(server, f"{entrants} entrants: dealing a round of 99x99 Bomberman", deal)


def round_robin(server: Server, entrants: int) -> Iterator[Figure]:
    """Nobody turns up, which is the quickest way to a result for every pairing."""
    key, _ = server.enrolled(entrants, game="nope", no_show_seconds=3)
    path, whole = f"/api/tournaments/{key}", partial(start_and_wait, server, key, "tournaments", 0)
    yield timed(server, f"{entrants} entrants: the draw, all walkovers, and ranking", whole)
    yield timed(server, f"{entrants} entrants: the first board", partial(server.operate, "GET", path))
    for part in ("", "/acts", "/standings?format=csv", "/matches?format=csv", "/matches", "/pairings"):
        yield timed(
            server,
            f"{entrants} entrants: {part or 'a later board'}",
            partial(server.operate, "GET", path + part),
        )
    for what, route in (
        ("tournament", f"tournament/{key}"),
        ("statistic", f"tournament/{key}/statistic"),
        ("match", f"match/{key}m7"),
        ("player", "player/bot7/stats"),
    ):
        yield timed(
            server, f"{entrants} entrants: Nope's {what}", partial(server.operate, "GET", f"/api/{route}")
        )


def lists(server: Server, rooms: int) -> Iterator[Figure]:
    with Load("turnhall", rematch=False) as load:
        load.seat(rooms, server.port)
        load.play()
        for path in ("/api/rooms", "/api/matches"):
            yield timed(server, f"{rooms} rooms: {path}", partial(server.operate, "GET", path))
        yield timed(server, f"{rooms} rooms: an idle second", partial(time.sleep, 1))


def register(server: Server, accounts: int) -> None:
    def one(number: int) -> None:
        given = {
            "username": f"user{number}",
            "password": "a-long-word",
            "firstname": "Ada",
            "lastname": "Bee",
        }
        server.http.post("/api/auth/register", json=given).raise_for_status()

    with ThreadPoolExecutor(accounts) as threads:
        list(threads.map(one, range(accounts)))


def measure() -> Iterator[Figure]:
    for size in SIZES:
        for kind in get_args(Format):
            for seats in (2, 4, 16):
                yield Figure(
                    f"{size} entrants: {kind} draw, {seats} seats",
                    slowest_draw(kind, seats, size) * 1e3,
                    "ms",
                )
        with serving("turnhall") as server:
            yield dealing(server, size)
        with serving("turnhall") as server:
            yield from round_robin(server, size)
        with serving("turnhall") as server:
            yield from lists(server, size * 5)
    with serving("turnhall") as server:
        yield timed(server, "30 password hashes at once", partial(register, server, 30))
