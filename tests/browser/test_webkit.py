"""A match of each game in WebKit, played by real clicks against house bots, and then its replay."""

import random
import time

import pytest
from selenium.webdriver import Keys

from tests.browser.webkit import webkit
from tests.support.server import wait_until

LONG = 600
# The options of a short match in which no clock runs out, its seats, and what to press, best first.
MATCHES = {
    "bomberman": (
        {"rounds": 3, "min_round_seconds": 0, "width": 13, "height": 11},
        2,
        [".controls :is(.lay, .rest, .arrow)"],
    ),
    "hangman": ({"setter": "server", "lives": 3}, 2, [".key[data-key]"]),
    "memory": ({"side": 2}, 1, [".tile"]),
    "nope": ({}, 2, ["[data-key=put]", ".hand [aria-pressed=false]", "[data-key=pass]"]),
    "werewolf": (
        {"reading_seconds": 0, "step_seconds": 0.05, "confirm_seconds": 0, "day_seconds": LONG},
        5,
        [".ww-confirm", "[data-key^=place-]"],
    ),
}

# A click that is on its way as the match ends would land on the result's buttons.
ONLY_THE_BOARD = """
document.body.style.pointerEvents = "none";
document.querySelector(".board").style.pointerEvents = "auto";
"""


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    with webkit(tmp_path_factory.mktemp("webkit")) as opened:
        opened.resize(568, 320)
        yield opened


def take_seat(window, server, game, seats, options):
    """The room is made through the protocol, since the form takes no clocks as short as these."""
    host = server.guest("Ada")
    host.ask("create", "room", game=game, seats=seats, options={"move_seconds": LONG, **options})
    for _ in range(seats - 1):
        host.ask("add_bot", "room", code=host.code, level="random")
    window.open(f"{server.url}/r/{host.code}#seat={host.token}")
    return host.id


def play_to_the_end(window, choices):
    window.driver.execute_script(ONLY_THE_BOARD)
    pick, deadline = random.Random(0).choice, time.monotonic() + 120
    while not window.offered(".result h2"):
        assert time.monotonic() < deadline, "the match does not end"
        if offered := next(filter(None, (window.offered(f".board {each}") for each in choices)), None):
            window.try_to_press(pick(offered))
        else:
            time.sleep(0.05)


@pytest.mark.parametrize("game", MATCHES)
def test_a_match_is_played_and_replayed(window, server, game):
    options, seats, choices = MATCHES[game]
    player = take_seat(window, server, game, seats, options)
    window.press("[data-key=start]")
    window.find(", ".join(f".board {each}" for each in choices))
    window.picture(f"{game}-play")
    if game == "nope":  # Its matches are long, and a page out of view does not linger over the bot's moves.
        window.driver.execute_script("Object.defineProperty(document, 'hidden', {value: true})")
    play_to_the_end(window, choices)
    window.picture(f"{game}-result")
    assert window.errors() == []

    window.open(window.find(".result a[href^='m/']").get_property("href"))
    window.find(".replay .board > *")
    match = server.get(f"/api/matches/{window.driver.current_url.rpartition('/')[2]}").json()
    seat = [each["id"] for each in match["players"]].index(player)
    assert "ending" not in match["result"]
    assert [entry for entry in match["log"] if entry.get("seat") == seat and "move" in entry]

    window.find(".replay input[type=range]").send_keys(Keys.END)
    window.find(".result h2")
    window.picture(f"{game}-replay")
    assert window.driver.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    assert window.errors() == []


def test_an_error_in_the_page_would_be_noticed(window, server):
    window.open(server.url)
    window.find("[data-game]")
    window.driver.execute_script("setTimeout(() => missingFunction())")
    (error,) = wait_until(window.errors, "the error")
    assert "missingFunction" in error
