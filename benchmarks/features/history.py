"""One player's many finished matches of 60 moves: looking them up, backing them up, erasing and pruning."""

import random
from collections.abc import Iterator

from playwright.sync_api import Browser

from benchmarks.features.tables import copy_of, play, seat_two, stopped
from benchmarks.features.timing import command, page, request, timed
from benchmarks.figures import Figure
from benchmarks.servers import serving


def measure(scale: int, browser: Browser) -> Iterator[Figure]:
    what = f"{2_000 * scale} matches"
    with serving("turnhall") as server:
        wires, token, code = seat_two(server, "memory", {"side": 6})
        play(wires, 60, random.Random(0))
        wires[1].request("leave", code=code).reply("left")
        with stopped(server) as (store, changes):
            (match,) = store.load().matches.values()
            changes.matches = [copy_of(match) for _ in range(2_000 * scale)]
        server.start()
        own, far = {"Authorization": f"Bearer {token}"}, changes.matches[100].summary.id
        yield timed(
            server,
            f"{what}: a far page of one's own",
            lambda: server.http.get(f"/api/me/matches?before={far}", headers=own).raise_for_status(),
        )
        yield request(server, f"{what}: a replay", f"/api/matches/{far}/replay")
        yield page(browser, server, f"{what}: Your games", server.url, ".your-games a[href*='m/']", token)
        yield command(server, f"{what}: admin backup", "admin", "backup", server.data.with_name("copy"))
        yield command(server, f"{what}: admin erase", "admin", "erase", match.summary.players[0].id, "--yes")
        yield command(server, f"{what}: admin prune", "admin", "prune", "--older-than", "0", "--yes")
