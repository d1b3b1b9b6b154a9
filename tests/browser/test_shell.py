"""The pages around a board, with a game that brings none of its own."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitors import DESKTOP, PHONE, room_code, set_option
from tests.support.proxy import sub_path_proxy
from tests.support.server import Server

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"), plugins=True)
    yield running
    running.close()


def two_at_a_table(visitors, **settings):
    host = visitors.host("tictactoe", **settings)
    guest = visitors.join(room_code(host), "Bo")
    guest.get_by_role("button", name="I’m ready").click()
    host.get_by_role("button", name="Start").click()
    return host, guest


def cell(page, number):
    return page.locator(".board").get_by_role("button", name=str(number), exact=True)


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_two_people_meet_play_replay_and_rematch(visitors, device):
    host = visitors.host("tictactoe", name=HOSTILE, device=device)
    home = visitors.named("Bo", device=device)
    row = home.locator(".list li").filter(has=home.locator(f"[href='r/{room_code(host)}']"))
    expect(row).to_contain_text(HOSTILE)
    visitors.inspect(home, "home")
    row.get_by_role("link", name="Join").click()
    guest = home
    expect(host.get_by_role("button", name="Start")).to_be_disabled()
    set_option(host, "move_seconds", 90)
    expect(guest.locator("[name=move_seconds]")).to_have_value("90")
    guest.get_by_role("textbox", name="Message").fill(HOSTILE)
    guest.keyboard.press("Enter")
    expect(host.get_by_role("log")).to_have_text(f"Bo {HOSTILE}")
    expect(host.locator(".qr")).to_be_visible()
    visitors.inspect(host, "lobby")

    guest.get_by_role("button", name="I’m ready").click()
    host.get_by_role("button", name="Start").click()
    expect(host.get_by_role("timer")).to_have_text(re.compile(r"1:\d\d"))
    visitors.inspect(host, "plain-board")
    for page, number in zip([host, guest] * 3, [0, 3, 1, 4, 2], strict=False):
        cell(page, number).click()
    expect(host.locator(".result h2")).to_have_text("You win!")
    expect(guest.locator(".result h2")).to_have_text(f"{HOSTILE} wins")
    visitors.inspect(host, "result")

    replay = visitors.open("/" + host.get_by_role("link", name="Replay").get_attribute("href"), device=device)
    expect(replay.locator(".counter")).to_have_text("1 / 6")
    replay.get_by_role("slider").fill("3")
    expect(replay.locator(".plain-cells")).to_have_text("00·1·····")
    replay.get_by_label("Seen by").select_option(label="Bo")
    expect(replay.locator(".status")).to_contain_text("Bo, seat 1")
    replay.get_by_label("Speed").select_option("8")
    replay.get_by_role("button", name="Play", exact=True).click()
    expect(replay.locator(".result")).to_be_visible()
    visitors.inspect(replay, "replay")

    for page in (host, guest):
        page.get_by_role("button", name="Rematch").click()
    expect(cell(guest, 0)).to_be_visible()


def test_one_tap_plays_the_house_and_a_double_tap_moves_once(visitors, server):
    page = visitors.against_bots("tictactoe")
    cell(page, 4).hover()
    page.mouse.down()
    page.mouse.up()
    page.evaluate(
        "performance.now = (frozen => () => frozen)(0)"
    )  # however slow the machine, it is a quick tap
    expect(page.locator(".plain-cells")).to_have_text(re.compile("1"))
    page.locator(".board .centre button").first.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.get_by_role("button", name="Resign").click()
    page.locator("dialog .danger").click()
    match = page.get_by_role("link", name="Replay").get_attribute("href").removeprefix("m/")
    assert [entry["seat"] for entry in server.get(f"/api/matches/{match}").json()["log"]] == [0, 1, 0]


def test_a_reload_a_restart_and_another_phone_keep_the_seat(visitors, server):
    visitors.tolerated = "WebSocket connection"
    host, guest = two_at_a_table(visitors)
    cell(host, 4).click()
    guest.reload()
    expect(cell(guest, 0)).to_be_visible()
    server.kill()
    expect(guest.locator(".notice")).to_contain_text("Reconnecting")
    cell(guest, 0).click()
    server.start()
    expect(host.locator(".plain-cells")).to_have_text("1···0····")
    expect(guest.locator(".notice")).to_have_count(0)

    host.get_by_role("button", name="Move to another phone").click()
    link = host.locator("dialog").get_by_role("textbox")
    expect(link).to_have_value(re.compile("#seat="))
    other = visitors.open(link.input_value().removeprefix(server.url))
    cell(other, 8).click()
    assert "seat=" not in other.url
    expect(host.locator("h1")).to_contain_text("moved to another")
    expect(guest.locator(".plain-cells")).to_have_text("1···0···0")


def test_a_mistyped_code_or_a_broken_seat_link_costs_no_seat(visitors):
    page = visitors.against_bots("tictactoe")
    room = page.url
    page.goto(f"{visitors.url}/r/ZZZZZ")
    expect(page.locator("h1")).to_contain_text("No room has that code")
    page.goto(f"{room}#seat=truncated")
    expect(page.locator("h1")).to_contain_text("does not bring a seat")
    page.get_by_role("link", name="Join").click()
    expect(cell(page, 4)).to_be_visible()


def test_a_phone_that_wakes_with_a_dead_link_comes_back_without_a_tap(visitors):
    host, guest = two_at_a_table(visitors)
    expect(guest.locator(".board")).to_be_visible()
    guest.evaluate("""() => new Promise((cut) => {
      const send = WebSocket.prototype.send;
      WebSocket.prototype.send = function () {
        WebSocket.prototype.send = send;
        this.send = this.close = () => {};
        this.onmessage = this.onclose = null;
        cut();
      };
      document.dispatchEvent(new Event("visibilitychange"));
    })""")
    cell(host, 4).click()
    expect(cell(guest, 0)).to_be_visible()


def test_a_wrong_code_a_password_and_a_full_room_each_say_what_to_do(visitors):
    lost = visitors.join("AAAAA", "Cy")
    expect(lost.locator("h1")).to_contain_text("No room has that code")
    visitors.inspect(lost, "wrong-code")
    code = room_code(visitors.host("tictactoe", password="sesame"))
    guest = visitors.join(code, "Bo")
    for attempt in ("barley", "sesame"):
        guest.get_by_label("Password").fill(attempt)
        guest.keyboard.press("Enter")
        if attempt == "barley":
            expect(guest.get_by_role("alert")).to_contain_text("not the password")
            visitors.inspect(guest, "password")
    expect(guest.locator(".members li")).to_have_count(2)
    late = visitors.join(code, "Di")
    late.get_by_label("Password").fill("sesame")
    late.keyboard.press("Enter")
    expect(late.locator("h1")).to_contain_text("full")
    expect(late.get_by_role("link", name="Watch")).to_be_visible()


def test_a_running_match_is_watched_by_its_link_and_the_host_can_pause_and_kick(visitors, server):
    first, _ = server.table("tictactoe")
    watcher = visitors.open(f"/m/{first.update['match']}")
    expect(watcher.locator(".board")).to_be_visible()
    first.move(4)
    expect(watcher.locator(".plain-cells")).to_have_text("····0····")
    expect(watcher.locator(".board button:visible")).to_have_count(0)

    host, guest = two_at_a_table(visitors)
    host.get_by_role("button", name="Pause").click()
    expect(cell(host, 0)).to_have_count(0)
    guest.get_by_role("button", name="Resume").click()
    expect(cell(host, 0)).to_be_visible()
    host.get_by_role("button", name="Remove: Bo").click()
    host.locator("dialog").get_by_role("button", name="Remove").click()
    expect(guest.locator("h1")).to_contain_text("removed you")


@pytest.mark.parametrize(
    ("locale", "words"), [("pl-PL", "Twoje imię"), ("zh-CN", "你的昵称"), ("fr-FR", "Your name")]
)
def test_the_page_follows_the_browsers_language(visitors, locale, words):
    page = visitors.open(locale=locale)
    expect(page.get_by_label(words)).to_be_visible()
    page.locator(".masthead select").select_option("de")
    expect(page.get_by_label("Dein Name")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_it_all_works_under_a_sub_path(visitors, server):
    with sub_path_proxy(server.port, "/games") as url:
        visitors.url = url
        host, guest = two_at_a_table(visitors)
        cell(host, 4).click()
        expect(guest.locator(".plain-cells")).to_have_text("····0····")
        host.get_by_role("button", name="Invite friends").click()
        expect(host.locator("dialog").get_by_role("textbox")).to_have_value(f"{url}/r/{room_code(host)}")
        visitors.close()


def test_a_held_match_says_why_and_goes_on_by_itself(visitors, server):
    visitors.tolerated = "WebSocket connection|Failed to load resource"
    host, guest = two_at_a_table(visitors)
    cell(host, 4).click()
    expect(cell(guest, 0)).to_be_visible()
    server.restart(PYTHONPATH="")
    expect(host.get_by_role("heading", level=1)).to_contain_text("is on hold")
    guest.reload()
    expect(guest.get_by_role("status").first).to_contain_text("tictactoe is not installed")
    visitors.inspect(guest, "held")
    server.restart()
    cell(guest, 0).click()
    expect(cell(host, 1)).to_be_visible()
    expect(cell(host, 0)).to_have_count(0)


def test_a_private_rooms_link_lets_in_those_whose_address_has_guessed_too_often(start_server, visitors):
    server = start_server(plugins=True, limits={"WRONG_GUESSES": 1, "WRONG_GUESSES_PER_MINUTE": 0})
    visitors.url = server.url
    host = visitors.named("Ada")
    host.locator("[data-game=tictactoe] .row button").first.click()
    host.locator("dialog [type=checkbox]").check()
    host.locator("dialog .primary").click()
    link = host.get_by_label("Link", exact=True)
    expect(link).to_have_value(re.compile(r"/r/\w{5}-\w{16}$"))
    server.guest().refused("join", code="BBBBB")
    typist = visitors.join(room_code(host), "Cy")
    expect(typist.get_by_role("heading", level=1)).to_contain_text("Use the host’s link")
    visitors.inspect(typist, "too-many-guesses")
    guest = visitors.join(link.input_value().rpartition("/")[2], "Bo")
    guest.get_by_role("button", name="I’m ready").click()
    host.get_by_role("button", name="Start").click()
    host.get_by_role("button", name="Remove: Bo").click()
    expect(host.locator("dialog")).to_contain_text("no winner")
    host.locator("dialog .danger").click()
    expect(host.locator(".result h2")).to_have_text("The match was stopped")
