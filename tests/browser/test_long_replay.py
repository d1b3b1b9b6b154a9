"""The steps of a replay, which here comes one frame to a page."""

import pytest
from playwright.sync_api import expect

from tests.support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"), limits={"REPLAY_PAGE_BYTES": 0})
    yield running
    running.close()


def resigned_memory(server, flips):
    first, _ = server.table("memory")
    for tile in flips:
        first.move(tile)
    return first.ask("resign", "update", match=first.update["match"])["match"]


def test_the_board_is_shown_before_the_later_pages_have_come(visitors, server):
    match = resigned_memory(server, [0, 1])
    page, held = visitors.open(), []
    page.route("**/replay?start=1", lambda route: held.append(route))
    page.goto(f"{server.url}/m/{match}")
    expect(page.locator(".memory .tile")).to_have_count(16)
    expect(page.locator(".counter")).to_have_text("1 / 1")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(page.locator(".counter")).to_have_text("1 / 4")


PROBE = """
export function createBoard({ h }) {
  const [now, past, told] = ["now", "past", "told"].map((name) => h("p", { class: name }));
  const flips = ({ events }) => events.flatMap((event) => event.tile ?? []).join("");
  const render = (frame) => {
    now.textContent = flips(frame);
    past.textContent = frame.past().map((each) => `[${flips(each)}]`).join("");
    told.append(flips(frame));
  };
  return { element: h("div", null, now, past, told), render };
}
"""


def test_a_jump_brings_its_events_and_its_past_and_no_board_adds_them_twice(visitors, server):
    match = resigned_memory(server, [5, 7])
    page = visitors.open()
    page.route("**/memory/board.js", lambda route: route.fulfill(body=PROBE, content_type="text/javascript"))
    page.goto(f"{server.url}/m/{match}")
    expect(page.locator(".counter")).to_have_text("1 / 4")
    page.get_by_role("slider").fill("2")
    expect(page.locator(".board p")).to_have_text(["7", "[][5]", "7"])
    page.get_by_role("button", name="One step back").click()
    expect(page.locator(".board p")).to_have_text(["5", "[]", "5"])
    page.get_by_role("button", name="One step on").click()
    expect(page.locator(".board p")).to_have_text(["7", "[][5]", "57"])


def test_seen_by_keeps_the_step_although_a_seat_has_sealed_moves(visitors, server):
    seats = server.table("bomberman", width=5, height=5, rounds=2, min_round_seconds=0, move_seconds=600)
    for _ in range(4):
        for seat in seats:
            seat.until("prompt")
            seat.move("n")
    seats[0].until("result")
    page = visitors.open(f"/m/{seats[0].update['match']}")
    expect(page.locator(".counter")).to_have_text("1 / 5")
    page.get_by_role("slider").fill("3")
    page.get_by_label("Seen by").select_option(label="Seat 0")
    expect(page.locator(".pawn.own")).to_have_count(1)
    expect(page.locator(".counter")).to_have_text("4 / 5")


def test_the_buttons_and_the_board_share_a_small_screen_under_a_whole_title(visitors, server):
    page = visitors.open(f"/m/{resigned_memory(server, [0])}", locale="de-DE")
    expect(page.locator(".memory .tile")).to_have_count(16)
    for width, height in [(320, 568), (390, 720), (568, 320)]:
        page.set_viewport_size({"width": width, "height": height})
        for part in (".replay-buttons", ".replay-position", ".board"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert page.locator("h1").evaluate("(h1) => h1.scrollWidth <= h1.clientWidth && h1.offsetHeight < 30")


def test_a_replay_from_a_tournament_links_back_to_it(visitors, server):
    roster = server.operate("POST", "/roster", csv="username\nHeron\nLynx").json()
    first, _ = [server.connect().hello(token=row["token"]) for row in roster]
    terms = {"game": "memory", "name": "Spring final", "options": {"move_seconds": 600}}
    tournament = server.operate("POST", "/tournaments", **terms).json()["id"]
    for action, given in [("enrol", {"names": ["Heron", "Lynx"]}), ("start", {})]:
        server.operate("POST", f"/tournaments/{tournament}/actions/{action}", **given).raise_for_status()
    match = first.expect("update")["match"]
    first.send("resign", match=match)
    first.until("result")
    page = visitors.open(f"/m/{match}")
    page.get_by_role("link", name="To the tournament").click()
    expect(page.get_by_role("heading", name="Spring final")).to_be_visible()
