"""In every game, a replay's step looks the same however it was reached."""

import pytest
from playwright.sync_api import expect

from tests.browser.board_checks import assert_on_one_screen
from tests.browser.stepping import look_at_board, steps_by_every_way
from tests.support.server import Server, wait_until

MOVES = 8
TABLES = {
    "memory": (2, {"move_seconds": 600}),
    "hangman": (2, {"move_seconds": 600, "setter": "server"}),
    "nope": (2, {"move_seconds": 600}),
    "bomberman": (2, {"move_seconds": 600, "width": 7, "height": 7, "min_round_seconds": 0}),
    "werewolf": (3, {"step_seconds": 0.05, "confirm_seconds": 0}),
}
# These show the step itself. The story so far may follow below the fold.
STEP_PARTS = {
    "memory": [".board"],
    "hangman": [".status", ".scene", ".puzzle", ".keyboard"],
    "nope": [".seats", ".felt", ".status", ".open-hands"],
    "bomberman": [".status", ".arena", ".scores"],
    "werewolf": [".ww-scene"],
}
LOOK = """(board) => [
  board.textContent,
  [...board.querySelectorAll("[aria-label]")].map((part) => part.getAttribute("aria-label")),
].join()"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"))
    yield running
    running.close()


def short_match(server, game):
    """A few moves, after which the host stops the match unless it is over."""
    count, options = TABLES[game]
    seats, answered = server.table(game, count, **options), []

    def play_on():
        for seat in seats:
            seat.drain()
            if seat.prompt and seat.prompt.get("moves"):
                seat.answer(seat.prompt["moves"][-1])
                answered.append(seat)
        return "result" in seats[0].update or (len(answered) >= MOVES and game != "werewolf")

    wait_until(play_on, "the moves")
    seats[0].send("abort", code=seats[0].code)
    seats[0].drain()
    return seats[0].until("result")["match"]


def see_by(page, label):
    page.get_by_label("Seen by").select_option(label=label)
    expect(page.locator("[aria-busy]")).to_have_count(0)


@pytest.mark.parametrize("game", TABLES)
def test_a_step_depends_neither_on_the_way_there_nor_on_the_seat_before(visitors, server, game):
    page = visitors.open(f"/m/{short_match(server, game)}")
    count = len(steps_by_every_way(page, LOOK))
    for label in ["Seat 0", "Seat 1"]:
        page.get_by_role("slider").fill(str(count - 2))
        see_by(page, label)
        expect(page.locator(".counter")).to_have_text(f"{count - 1} / {count}")
        on_arrival = look_at_board(page, LOOK)
        steps = steps_by_every_way(page, LOOK)
        assert (len(steps), steps[-2]) == (count, on_arrival)
        assert len(set(steps)) > 2
    page.get_by_role("slider").fill(str(count - 2))
    assert_on_one_screen(page, ".replay-steps", *STEP_PARTS[game])


def test_a_seat_whose_steps_do_not_come_is_not_named_as_shown(visitors, server):
    page = visitors.open(f"/m/{short_match(server, 'memory')}")
    visitors.tolerated = "Failed to load"
    page.route("**/replay?*seat=1", lambda route: route.abort())
    see_by(page, "Seat 0")
    see_by(page, "Seat 1")
    expect(page.locator(".notice")).to_be_visible()
    expect(page.get_by_label("Seen by")).to_have_value("0")
