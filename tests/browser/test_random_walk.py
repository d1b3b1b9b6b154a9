"""Whatever several people press, in whatever order, somebody who is waited for has something to press.

TURNHALL_WALKS=20 makes more walks, and TURNHALL_WALK_STEPS=500 longer ones.
"""

import os
import re
import time
from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from playwright.sync_api import Error

from tests.browser import cup_pages as cup
from tests.browser.visitors import SMALL_PHONE, room_code
from tests.browser.walkers import Walker
from tests.support.server import PATIENCE, wait_until

WALKS = int(os.environ.get("TURNHALL_WALKS", "1"))
STEPS = int(os.environ.get("TURNHALL_WALK_STEPS", "60"))
GAMES = ["memory", "hangman", "nope", "werewolf", "bomberman"]
NAMES = ["Ada", "Bo", "Cy"]


def take_step(walker, friend, rng):
    page, dice = walker.page, rng.random()
    if rng.random() < 0.7 and walker.sees_countdown():
        # A walk is so fast that somebody would break off every countdown, and no match would begin.
        wait_until(lambda: not walker.sees_countdown(), "the countdown to end")
        return "waits for the countdown"
    if dice < 0.8:
        return walker.act(rng)
    if dice < 0.85:
        walker.lose_link()
        return "loses the link"
    invited = dice > 0.89 and re.search(r".*/[rt]/[\w-]+", friend.page.url)
    with suppress(Error):  # The page may be on its way elsewhere already.
        page.goto(invited[0]) if invited else page.reload()
    return f"follows {friend.name} to {page.url}" if invited else "reloads"


def check_waits(walkers):
    """Returns the waits, once each has had its button. Pages need a moment to show what they have heard."""
    deadline = time.monotonic() + PATIENCE
    while True:
        waits = {wait for walker in walkers for wait in walker.waits()}
        stuck = [
            (walker.name, path, here, walker.page.url, walker.page.locator("body").inner_text())
            for player, path, here in waits
            for walker in walkers
            if walker.is_player(player) and not walker.can_press(path, here)
        ]
        if not stuck:
            return waits
        assert time.monotonic() < deadline, stuck
        walkers[0].page.wait_for_timeout(50)


def meet_in_a_room(visitors, game):
    host = visitors.host(game, device=SMALL_PHONE)
    return [host, *(visitors.join(room_code(host), name, device=SMALL_PHONE) for name in NAMES[1:])]


def meet_in_a_cup(visitors, game):
    host = cup.open_cup_form(visitors, NAMES[0], game, "round-robin", device=SMALL_PHONE)
    path = cup.create_cup(host)
    pages = [host, *(cup.join_cup(visitors, path, name, device=SMALL_PHONE) for name in NAMES[1:])]
    cup.start_cup(host)
    return pages


@pytest.mark.timeout(3 * STEPS)
@pytest.mark.parametrize("meet", [meet_in_a_room, meet_in_a_cup])
@pytest.mark.parametrize("seed", range(WALKS))
def test_whoever_is_waited_for_has_something_to_press(visitors, meet, seed):
    visitors.tolerated = "status of 4|WebSocket is closed before"
    rng, checked = Random(seed), Counter()
    walkers = [*map(Walker, meet(visitors, GAMES[seed % len(GAMES)]), NAMES)]
    for _ in range(STEPS):
        walker, friend = rng.sample(walkers, 2)
        print(walker.name, take_step(walker, friend, rng))  # A failure shows the whole walk.
        checked.update(here for _, _, here in check_waits(walkers))
    print(checked)
    assert checked
