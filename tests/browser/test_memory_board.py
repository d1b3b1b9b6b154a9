"""Memory's board. No test knows the deal: tiles are learnt by flipping them, as a person does."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.stepping import steps_by_every_way
from tests.browser.visitors import DESKTOP, room_code, set_option
from tests.support.server import Server

FACE_UP = re.compile(r": (?!face down|taken)")
LOOK = """(board) => [
  board.querySelector(".announced").textContent,
  [...board.querySelectorAll(".tile")].map((tile) => [tile.className, tile.ariaLabel]),
  board.querySelectorAll(".tile.up").length,
]"""
# Flips a tile whenever it may, and notes each flip that is drawn. Only the pauses of playback are shortened.
PLAY_AND_RECORD = r"""(speed) => {
  const wait = setTimeout;
  window.setTimeout = (then, ms) => wait(then, ms <= 1600 ? ms / speed : ms);
  Object.assign(window, { flips: [], clocks: [] });
  let last;
  new MutationObserver(() => {
    const flip = document.querySelector(".memory .news .unseen");
    if (flip && flip !== last) {
      const [row, column] = flip.textContent.match(/\d+/g);
      flips.push((row - 1) * 10 + (column - 1));
    }
    last = flip;
    const playable = document.querySelector(".tile[aria-disabled=false]");
    if (playable) clocks.push(document.querySelector("[role=timer]").textContent);
    playable?.click();
  }).observe(document.body, { childList: true, subtree: true });
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"))
    yield running
    running.close()


def tile(page, index):
    return page.locator(".memory .tile").nth(index)


def flip(page, index):
    """Returns the name of its picture. The page's clock must be stopped, or a second tile may be missed."""
    tile(page, index).click()
    expect(tile(page, index)).to_have_attribute("aria-label", FACE_UP)
    return tile(page, index).get_attribute("aria-label").partition(": ")[2]


def stop_clock(page):
    page.clock.install(time=0)
    page.clock.pause_at(3600)


def start(visitors, side, rivals=(), **settings):
    page = visitors.host("memory", **settings)
    set_option(page, "side", side)
    set_option(page, "move_seconds", 600)
    for name in rivals:
        rival = visitors.server.guest(name)
        rival.ask("join", "room", code=room_code(page))
        rival.send("ready", code=rival.code, ready=True)
    expect(page.locator(".members li")).to_have_count(1 + len(rivals))
    page.locator(".people .primary").click()
    expect(page.locator(".memory .tile")).to_have_count(side * side)
    return page


def test_one_tap_plays_the_house_by_keyboard_and_a_reload_keeps_the_flipped_tile(visitors):
    page = visitors.against_bots("memory", device=DESKTOP)
    expect(page.locator(".status")).to_have_text("Your turn: flip a tile")
    page.get_by_role("button", name="Chat").focus()
    for key in ["Tab", "ArrowLeft", "ArrowUp", "ArrowDown", "End", "ArrowRight", "ArrowLeft", "Enter"]:
        page.keyboard.press(key)
    expect(tile(page, 6)).to_have_attribute("aria-label", FACE_UP)
    expect(tile(page, 6)).to_be_focused()
    label = tile(page, 6).get_attribute("aria-label")
    assert label.startswith("Row 2, column 3: ")
    page.reload()
    expect(tile(page, 6)).to_have_attribute("aria-label", label)
    expect(tile(page, 6)).to_be_disabled()
    expect(page.locator(".status")).to_have_text("Now find its twin")
    visitors.inspect(page, "memory-play")


def test_a_whole_match_is_played_by_clicking_and_replayed(visitors):
    page = start(visitors, 4)
    stop_clock(page)
    faces = [flip(page, index) for index in range(16)]
    for face in dict.fromkeys(faces):
        first, second = (index for index in range(16) if faces[index] == face)
        if first // 2 != second // 2:  # otherwise the first look took them
            assert [flip(page, first), flip(page, second)] == [face, face]
            expect(page.locator(".news")).to_contain_text(f"A pair: {face}!")
    expect(page.locator(".ranking strong")).to_have_text("8")
    expect(page.locator(".tile.matched")).to_have_count(2)
    page.clock.resume()
    expect(page.locator(".tiles")).to_be_hidden()
    visitors.inspect(page, "memory-result")

    replay = visitors.open("/" + page.get_by_role("link", name="Replay").get_attribute("href"))
    for index, face in enumerate(faces):
        expect(tile(replay, index)).to_have_attribute("aria-label", re.compile(rf"face down \({face}\)"))
    for _ in range(2):
        replay.get_by_role("button", name="One step on").click()
    expect(replay.locator(".tile.up")).to_have_count(2)
    visitors.inspect(replay, "memory-replay")
    replay.get_by_label("Reveal everything").uncheck()
    replay.get_by_role("slider").fill("1")
    expect(tile(replay, 0)).to_have_attribute("aria-label", f"Row 1, column 1: {faces[0]}")
    expect(replay.get_by_role("button", name=re.compile("face down$"))).to_have_count(15)
    expect(replay.locator(".back .picture")).to_have_count(0)
    face_up = [count for *_, count in steps_by_every_way(replay, LOOK)]
    assert face_up == [0] + [1, 2] * (len(face_up) // 2)


def test_a_miss_stays_up_before_the_next_players_flip_is_shown(visitors, server):
    seats = server.table("memory", side=10, move_seconds=600)
    watcher = visitors.open(f"/m/{seats[0].update['match']}")
    expect(watcher.locator(".status")).to_have_text("Seat 0’s turn")
    expect(watcher.locator(".tile .picture")).to_have_count(0)
    expect(watcher.locator(".tile[aria-disabled=false]")).to_have_count(0)
    stop_clock(watcher)
    for index in range(98):
        seats[0].move(index)
        expect(tile(watcher, index)).to_have_attribute("aria-label", FACE_UP)
        if not seats[0].prompt:
            break
        watcher.clock.run_for(1100)
    seats[1].until("prompt")
    seats[1].move(99)
    watcher.clock.run_for(1200)
    expect(watcher.locator(".tile.missed")).to_have_count(2)
    expect(watcher.locator(".news")).to_contain_text("No match")
    expect(watcher.locator("[aria-current=true] bdi")).to_have_text("Seat 1")
    watcher.clock.run_for(500)
    expect(tile(watcher, 99)).to_have_attribute("aria-label", FACE_UP)
    expect(watcher.locator(".tile.up")).to_have_count(1)


def test_no_flip_of_a_strong_bot_is_skipped_and_each_turn_has_its_whole_clock(visitors, server):
    page = visitors.host("memory")
    set_option(page, "side", 10)
    page.get_by_role("button", name="Strong bot").click()
    expect(page.locator(".members li")).to_have_count(2)
    page.evaluate(PLAY_AND_RECORD, 20)
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".result h2")).to_be_visible(timeout=300_000)
    flips, clocks = page.evaluate("[flips, clocks]")
    match = page.get_by_role("link", name="Replay").get_attribute("href").rpartition("/")[2]
    log = server.get(f"/api/matches/{match}").json()["log"]
    assert flips == [entry["move"] for entry in log]
    assert set(clocks) == {"1:00"}


def test_a_player_is_told_of_the_tile_that_a_timeout_flipped(visitors, server):
    founder = server.guest("Founder")
    founder.ask("create", "room", game="memory", options={"move_seconds": 0.5})
    page = visitors.join(founder.code, "Ada")
    expect(page.locator(".members li")).to_have_count(2)
    founder.ask("leave", "left", code=founder.code)
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".notice", has_text="so a tile was flipped for you").first).to_be_visible()


def test_eight_players_and_fifty_pictures_fit_a_phone(visitors):
    rivals = ["名" * 32, "W" * 32, "<b>Cy</b>", "Di", "Ed", "Alexandra B", "Alexandra C"]
    page = start(visitors, 10, rivals, locale="pl-PL")
    tile(page, 44).click()
    expect(tile(page, 44)).to_have_class(re.compile("up"))
    names = page.locator(".standing bdi")
    assert names.evaluate_all("(all) => all.map((name) => name.title)") == ["Ada", *rivals]
    assert len(set(names.all_inner_texts())) == 8
    visitors.inspect(page, "memory-crowd")
    for width, height in [(320, 568), (568, 320)]:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("scrollTo(0, 0)")
        expect(page.locator(".memory")).to_be_in_viewport(ratio=1)
        assert names.last.evaluate("(name) => name.scrollWidth <= name.clientWidth")

    page.get_by_role("button", name="Przerwij partię").click()
    page.locator("dialog .danger").click()
    replay = visitors.open("/" + page.locator(".result a[href^='m/']").get_attribute("href"), device=DESKTOP)
    pictures = replay.locator(".back use")
    expect(pictures).to_have_count(100)
    replay.wait_for_function(
        "() => [...document.querySelectorAll('use')].every((use) => use.getBBox().width)"
    )
    assert len(set(pictures.evaluate_all("(all) => all.map((use) => use.href.baseVal)"))) == 50
    labels = replay.locator(".tile").evaluate_all("(all) => all.map((tile) => tile.ariaLabel)")
    assert len({label.partition(": ")[2] for label in labels}) == 50
    visitors.inspect(replay, "memory-faces")
