"""Each game offline, on the native protocol, against house bots, as a replay and in the browser.

On a server one match is played at a time, so a move pays for a whole commit.
"""

import queue
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from benchmarks.figures import Figure
from benchmarks.servers import Server, serving
from benchmarks.wide.pings import pinging
from turnhall import Bot, OfflineMatch
from turnhall.catalog import load_game
from turnhall.client import BotClient
from turnhall.engine.match import Match

SECONDS = 0.5
"""Matches are repeated for this long."""


@dataclass
class Case:
    game: str
    size: str
    seats: int
    options: dict[str, Any]

    def figure(self, what: str, value: float, unit: str, beside: object = "") -> Figure:
        return Figure(f"{self.game} {self.size}: {what}", value, unit, beside=str(beside))

    @cached_property
    def bot(self) -> Bot:
        return load_game(self.game).bots["strong"]


_NO_WAITS = {"min_round_seconds": 0, "move_seconds": 60}
_SHORT_NIGHT = {"step_seconds": 0.01, "confirm_seconds": 0}
CASES = [
    Case("memory", "4x4, 2", 2, {}),
    Case("memory", "10x10, 8", 8, {"side": 10}),
    Case("hangman", "2", 2, {"setter": "server"}),
    Case("hangman", "8", 8, {"setter": "server", "lives": 26}),
    Case("nope", "2", 2, {}),
    Case("nope", "6", 6, {"rules": "boxed"}),
    Case("werewolf", "5", 5, _SHORT_NIGHT),
    Case("werewolf", "10", 10, _SHORT_NIGHT),
    Case("bomberman", "20x20, 2", 2, _NO_WAITS),
    Case("bomberman", "99x99, 16", 16, _NO_WAITS | {"width": 99, "height": 99, "rounds": 100}),
]


def repeatedly() -> Iterator[int]:
    until, number = time.monotonic() + SECONDS, 0
    while time.monotonic() < until:
        yield (number := number + 1)


def offline(case: Case) -> Iterator[Figure]:
    rules, bots = load_game(case.game), [case.bot] * case.seats
    played, began = [], time.thread_time()
    for number in repeatedly():
        table = OfflineMatch(rules, case.seats, case.options, str(number))
        table.play_out(bots)
        played.append(table.match)
    moves = sum(match.moves_made for match in played)
    yield case.figure("simulate", (time.thread_time() - began) / moves * 1e6, "µs", "a move")
    began = time.thread_time()
    for match in played:
        Match(rules, match.setup).replay(match.log.entries())
    yield case.figure("restore", (time.thread_time() - began) / moves * 1e6, "µs", "a move")


def play_online(case: Case, server: Server, house: bool) -> str:
    """Returns the match's id."""
    codes = queue.Queue[str]()
    host = BotClient(case.bot, server.url, on_room=lambda room: codes.put(room.code))
    host.create(case.game, seats=case.seats, options=case.options, against="strong" if house else None)
    with ThreadPoolExecutor(case.seats) as threads:
        hosted, code = threads.submit(list, host.play()), codes.get()
        for _ in range(0 if house else case.seats - 1):
            client = BotClient(case.bot, server.url)
            client.join(code, matches=1)
            threads.submit(list, client.play())
        (finished,) = hosted.result()
    if finished.result.ending != "played":
        raise RuntimeError(f"{case.game} has ended as {finished.result}")
    return finished.match


def online(case: Case, server: Server, browser: Browser) -> Iterator[Figure]:
    for what, house in (("native", False), ("house bots", True)):
        with pinging(server.port) as pings:
            cpu = server.cpu()
            matches = [play_online(case, server, house) for _ in repeatedly()]
            cpu = server.cpu() - cpu
        logs = [server.http.get(f"/api/matches/{match}").json()["log"] for match in matches]
        moves = sum(entry["type"] == "move" for log in logs for entry in log)
        yield case.figure(what, cpu / moves * 1e6, "µs", f"a move; {pings}")

    with pinging(server.port) as pings:
        cpu, start, frames = server.cpu(), 0, 0
        while start is not None:
            page = server.http.get(f"/api/matches/{matches[0]}/replay", params={"start": start}).json()
            start, frames = page.get("next"), frames + len(page["frames"])
        cpu = server.cpu() - cpu
    yield case.figure("replay", cpu * 1e3, "ms", f"{frames} frames; {pings}")

    with browser.new_context() as context:
        tab, began = context.new_page(), time.monotonic()
        tab.goto(f"{server.url}/m/{matches[0]}", wait_until="commit")
        tab.locator(".board > *").first.wait_for(timeout=120_000)
        yield case.figure("first paint", time.monotonic() - began, "s", "of the replay's board, uncached")


def measure() -> Iterator[Figure]:
    with serving("turnhall") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        for case in CASES:
            yield from offline(case)
            yield from online(case, server, browser)
