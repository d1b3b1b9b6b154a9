"""Bomberman's board. Most tables have long clocks and a rival that the test moves, so no round slips by."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.board_checks import assert_on_one_screen, looks_of_step
from tests.browser.visitors import DESKTOP, PHONE, room_code, set_option
from tests.support.server import Server
from turnhall.games.bomberman.moves import DIRECTIONS

UNHURRIED = {"move_seconds": 600, "min_round_seconds": 0, "width": 13, "height": 11}
ARROWS = {"w": "ArrowUp", "a": "ArrowLeft", "s": "ArrowDown", "d": "ArrowRight"}
BUTTONS = {"w": "Up", "a": "Left", "s": "Down", "d": "Right"}

PRESS_WHEN_RESUMED = """() => {
  const board = document.querySelector(".bomberman");
  const press = () => board.matches(".starting:not(.paused)") && board.querySelector(".lay").click();
  new MutationObserver(press).observe(board, { attributeFilter: ["class"] });
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"), "--no-rate-limits")
    yield running
    running.close()


def against_rival(visitors, device=PHONE, **options):
    """A page in seat 1, and a client in seat 0."""
    rival = visitors.server.guest("Bo")
    rival.ask("create", "room", game="bomberman", seats=2, options=UNHURRIED | options, auto_start=True)
    page = visitors.join(rival.code, "Ada", device=device)
    expect(page.locator(".pawn.own .figure")).to_be_visible()
    rival.expect("update")
    return page, rival


def end_round(rival, move="n"):
    """Returns once the others have moved too."""
    rival.answer(move)
    rival.expect("update", lambda update: any(event["type"] == "round_ended" for event in update["events"]))


def expect_rounds_left(page, count):
    expect(page.get_by_role("timer")).to_have_text(re.compile(f"^{count} rounds? left"))


def moves_of_page(server, rival):
    """Stops the match, to read its log."""
    rival.send("abort", code=rival.code)
    log = server.get(f"/api/matches/{rival.until('result')['match']}").json()["log"]
    return [entry["move"] for entry in log if entry.get("seat") == 1 and "move" in entry]


def steps_from(view, x, y):
    near = {step: (x + across, y + down) for step, (across, down) in DIRECTIONS.items()}
    return {step: (x, y) for step, (x, y) in near.items() if view["map"][y][x] not in "Ww"}


def place(view, seat):
    return view["players"][seat]["x"], view["players"][seat]["y"]


def way(view, start, goal):
    ways = [(start, "")]
    seen = {start}
    for cell, steps in ways:
        if cell == goal:
            return steps
        for step, near in steps_from(view, *cell).items():
            if near not in seen:
                seen.add(near)
                ways.append((near, steps + step))
    raise AssertionError("players start in one region")


def control(page, name):
    return page.get_by_role("group", name="Controls").get_by_role("button", name=name)


def expect_pawn_at(page, seat, x, y):
    expect(page.locator(".pawn").nth(seat)).to_have_css("translate", f"{x * 100}% {y * 100}%")


def test_one_tap_plays_the_house_on_one_phone_screen_and_goes_on_without_a_press(visitors):
    page = visitors.against_bots("bomberman")
    expect(page.locator(".pawn.own .figure")).to_be_visible()
    assert_on_one_screen(page, ".status", ".arena", ".scores", ".pad", ".arms")
    expect(page.get_by_role("timer")).not_to_have_text(re.compile("^(120|119) "))

    page.get_by_role("button", name="Rules").click()
    expect(page.locator(".status")).to_have_text("Paused")
    expect(page.get_by_role("dialog")).to_contain_text("You score an extra point")
    page.keyboard.press("Escape")
    expect(page.locator(".status")).not_to_have_text("Paused")
    page.keyboard.press("Space")
    expect(page.locator(".lay .stock")).to_have_text("0")
    expect(page.get_by_role("dialog")).to_have_count(0)

    page.get_by_role("button", name="Pause").click()
    expect(page.locator(".status")).to_have_text("Paused")
    visitors.inspect(page, "bomberman-paused")


def test_friends_get_a_countdown_that_explains_the_points(visitors):
    ada = visitors.host("bomberman")
    bo = visitors.join(room_code(ada), "Bo", locale="de")
    set_option(ada, "countdown_seconds", 60)
    set_option(ada, "min_round_seconds", 1)
    expect(ada.locator(".options")).to_contain_text("The shortest round cannot be longer than the longest.")
    set_option(ada, "move_seconds", 2)
    expect(bo.locator("[name=min_round_seconds]")).to_have_value("1")
    bo.get_by_role("button", name="Ich bin bereit").click()
    ada.get_by_role("button", name="Start").click()
    expect(ada.locator(".briefing")).to_contain_text("Catch it for 1 extra")
    expect(bo.locator(".seconds")).to_have_text(re.compile(r"^[1-5]\d$"))
    expect_rounds_left(ada, 120)
    assert_on_one_screen(bo, ".briefing", ".pawn.own", ".pad", ".arms")
    briefing = bo.locator(".briefing").bounding_box()
    assert briefing["y"] + briefing["height"] < 1 + min(
        pawn.bounding_box()["y"] for pawn in bo.locator(".pawn").all()
    )
    visitors.inspect(bo, "bomberman-countdown")


def test_the_countdown_hides_nobody_at_a_large_table_and_marks_of_danger_follow_chains(visitors, server):
    first, *_ = server.table("bomberman", 6, width=13, height=11, countdown_seconds=60)
    page = visitors.open(f"/r/{first.code}#seat={first.token}", locale="pl")
    expect(page.locator(".briefing")).to_be_visible()
    for width, height in ((320, 568), (568, 320), (1000, 700)):
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function("""() => {
          const [note, map] = [".briefing", ".field-of-play"].map(
            (name) => document.querySelector(name).getBoundingClientRect());
          const border = map.width / 13 + 1;
          const isClear = note.top > map.bottom - border || note.left > map.right - border;
          return isClear && note.right <= innerWidth && note.bottom <= innerHeight;
        }""")

    fuses = page.evaluate("""async () => {
      const own = performance.getEntriesByType("resource").find(({ name }) => name.endsWith("/view.js"));
      const bombs = [[0, 2], [1, 6], [2, 5], [4, 4]].map(([x, fuse]) => ({ x, y: 0, fuse, reach: 1 }));
      return [...(await import(own.name)).dueSoon({ map: ["_____"], bombs })].map(({ fuse }) => fuse);
    }""")
    assert fuses == [2, 6, 5]


def test_a_press_in_the_countdown_lays_no_bomb(visitors, server):
    rival = server.guest("Bo")
    rival.ask("create", "room", game="bomberman", seats=2, options=UNHURRIED | {"countdown_seconds": 1})
    page = visitors.join(rival.code, "Ada")
    page.get_by_role("button", name="ready").click()
    rival.expect("room", lambda room: room["status"] == "needs_start")
    rival.send("start", code=rival.code)
    rival.send("pause", code=rival.code)
    expect(page.locator(".status")).to_have_text("Paused")
    page.evaluate(PRESS_WHEN_RESUMED)
    rival.send("resume", code=rival.code)
    rival.expect("update", lambda update: "prompt" in update)
    expect(page.locator(".briefing")).to_be_hidden()
    control(page, "Stand still").tap()
    end_round(rival)
    assert moves_of_page(server, rival) == ["n"]


def test_a_whole_match_by_touch_with_a_blast_a_stun_and_a_reload(visitors):
    page, rival = against_rival(visitors, rounds=3, fuse_rounds=2)
    control(page, "Lay a bomb").tap()
    end_round(rival)
    expect(page.locator(".bomb")).to_have_attribute("data-label", "2")
    page.reload()
    expect(page.locator(".bomb")).to_have_attribute("data-label", "2")
    expect(page.locator(".threat").first).to_be_visible()
    control(page, "Lay a bomb").tap()
    end_round(rival)
    expect(page.locator(".bomb")).to_have_attribute("data-label", "1")
    control(page, "Stand still").tap()
    end_round(rival)
    expect(page.locator(".status")).to_contain_text("Stunned")
    expect(page.locator(".own .stunned")).to_be_visible()
    expect(page.locator(".blast")).to_have_count(len(rival.update["view"]["last"]["blasts"]))
    visitors.inspect(page, "bomberman-blast")
    for left in (3, 2, 1):
        expect_rounds_left(page, left)
        control(page, "Stand still").tap()
        end_round(rival)
    expect(page.locator(".result h2")).to_have_text("A draw")
    expect(page.locator(".score")).to_have_text(["3", "3"])
    expect(page.locator(".controls")).to_be_hidden()
    visitors.inspect(page, "bomberman-result")


def test_the_pad_walks_while_it_is_held_and_throws_when_armed(visitors, server):
    page, rival = against_rival(visitors)
    step = next(iter(steps_from(rival.update["view"], *place(rival.update["view"], 1))))
    box = control(page, BUTTONS[step]).bounding_box()
    finger = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    screen = page.context.new_cdp_session(page)
    screen.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
    end_round(rival)
    expect_rounds_left(page, 199)
    expect(page.locator(".intent")).to_be_visible()
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    for name in ("Throw length", re.compile("^Throw$"), "Left"):
        control(page, name).tap()
    end_round(rival)
    end_round(rival)
    assert moves_of_page(server, rival) == [step, step, "b4a"]


def test_keys_are_kept_between_prompts_repeat_while_held_and_leave_the_chat_alone(visitors, server):
    page, rival = against_rival(visitors, DESKTOP, fuse_rounds=30)
    page.set_viewport_size({"width": 1280, "height": 500})
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Space")
    end_round(rival)
    end_round(rival)
    expect_rounds_left(page, 198)
    page.keyboard.down("a")
    end_round(rival)
    expect_rounds_left(page, 197)
    expect(page.locator(".intent")).to_be_visible()
    page.keyboard.up("a")
    end_round(rival)
    assert page.evaluate("scrollY") == 0
    chat = page.get_by_role("textbox", name="Message")
    chat.press_sequentially("was b 7 x", delay=40)
    expect(chat).to_have_value("was b 7 x")
    page.keyboard.press("Tab")
    page.keyboard.press("5")
    page.keyboard.press("Shift+ArrowUp")
    end_round(rival)
    assert moves_of_page(server, rival) == ["s", "b", "a", "a", "b5w"]


def test_a_catch_is_announced_and_the_fox_changes(visitors):
    page, rival = against_rival(visitors, DESKTOP)
    view = rival.update["view"]
    was_fox = view["fox"] == 1
    run, hunt = "You are the fox. Run!", "Catch the fox: Bo"
    expect(page.locator(".status")).to_have_text(run if was_fox else hunt)
    for played, step in enumerate(way(view, place(view, 1), place(view, 0))):
        expect_rounds_left(page, 200 - played)
        page.keyboard.press(ARROWS[step])
        end_round(rival)
    news = "Bo catches the fox: +1" if was_fox else "+1 for the catch. Now run!"
    expect(page.locator(".banner")).to_have_text(news)
    expect(page.locator(".status")).to_have_text(hunt if was_fox else run)
    expect(page.locator(".own .fox")).to_have_count(0 if was_fox else 1)
    expect_pawn_at(page, 1, *place(rival.update["view"], 1))
    visitors.inspect(page, "bomberman-caught")


def test_at_a_steady_table_the_board_stands_still_for_a_player_before_the_time_runs_out(visitors, server):
    page, rival = against_rival(visitors, min_round_seconds=60, move_seconds=120)
    visitors.tolerated = "WebSocket"  # the leap may give up on a ping
    page.clock.install()
    with page.expect_websocket() as opened:
        page.reload()
    expect(page.locator(".pawn.own .figure")).to_be_visible()
    with opened.value.expect_event("framereceived", lambda text: '"sealed":"n"' in text):
        page.clock.fast_forward(60_000)
    assert moves_of_page(server, rival) == ["n"]


def test_a_spectator_sees_no_secret_and_a_replay_reveals_the_buried_specials(visitors, server):
    # A map this large always has some buried specials.
    first, second = server.table("bomberman", **UNHURRIED | {"width": 99, "height": 99, "rounds": 1})
    match, opening = first.update["match"], first.update["view"]
    page = visitors.open(f"/m/{match}", device=DESKTOP)
    expect(page.locator(".status")).to_have_text(f"The fox is Seat {opening['fox']}")
    step = next(iter(steps_from(opening, *place(opening, 0))))
    first.move(step)
    expect(page.locator(".buried, .intent, .own, .controls:visible")).to_have_count(0)
    end_round(second)
    first.drain()
    first.move("b")
    end_round(second)
    expect(page.locator(".result")).to_be_visible()

    page.reload()
    buried = server.get(f"/api/matches/{match}/replay").json()["frames"][0]["secrets"]["buried"]
    assert buried
    expect(page.locator(".buried")).to_have_count(len(buried))
    page.get_by_label("Reveal everything").uncheck()
    expect(page.locator(".buried")).to_have_count(0)
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator(".bomb")).to_have_count(1)
    page.get_by_role("slider").fill("0")
    expect(page.locator(".bomb")).to_have_count(0)
    expect_pawn_at(page, 0, *place(opening, 0))


def test_a_replay_step_looks_the_same_however_it_is_reached_and_from_either_seat(visitors, server):
    seats = server.table("bomberman", **UNHURRIED | {"rounds": 3, "fuse_rounds": 3})
    match = seats[0].update["match"]
    for _ in range(6):
        seats[0].answer("b")
        end_round(seats[1])
        seats[0].expect("update", lambda update: any(e["type"] == "round_ended" for e in update["events"]))
    page = visitors.open(f"/m/{match}")

    def look():
        marks = page.locator(".cell, .pawn").evaluate_all(
            "marks => marks.map((mark) => JSON.stringify([mark.dataset, mark.getBoundingClientRect()]))"
        )
        return page.locator(".banner").inner_text(), page.locator(".score").all_inner_texts(), sorted(marks)

    page.emulate_media(reduced_motion="reduce")
    forwards, backwards, by_slider = looks_of_step(page, 4, look)
    assert forwards == backwards == by_slider
    assert forwards[0].startswith("Game 2.")
    page.get_by_label("Seen by").select_option(label="Seat 1")
    expect(page.locator(".pawn.own")).to_have_count(1)
    expect(page.locator(".counter")).to_have_text("5 / 7")
    assert look()[1] == forwards[1]
    assert_on_one_screen(page, "input[type=range]", ".arena", ".scores")


def test_a_full_table_of_bots_is_watched_to_its_last_round(visitors, server):
    host = server.guest("W" * 32)
    options = UNHURRIED | {"width": 21, "height": 21, "rounds": 15}
    host.ask("create", "room", game="bomberman", seats=16, options=options, auto_start=True)
    for _ in range(15):
        host.send("add_bot", code=host.code, level="strong")
    match = host.expect("update")["match"]
    page = visitors.open(f"/m/{match}")
    expect(page.locator(".pawn:visible")).to_have_count(16)
    visitors.inspect(page, "bomberman-crowd")
    host.send("resign", match=match)  # the bots now have nobody to wait for
    expect(page.locator(".result")).to_be_visible()
    view = host.until("result")["view"]
    expect(page.locator(".score")).to_have_text([str(player["score"]) for player in view["players"]])
    expect(page.locator(".pawn:visible")).to_have_count(15)
    expect(page.locator(".art-crate")).to_have_count("".join(view["map"]).count("w"))
    expect_pawn_at(page, 15, *place(view, 15))
