"""Between matches, the page shows what the room offers and whom it waits for."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitors import Outage, button, room_code, set_option
from tests.support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"), plugins=True)
    yield running
    running.close()


def expect_wait(page, text):
    expect(page.locator(".awaited")).to_have_text(text)


def seated_guest(server, code, name):
    """Somebody without a browser, who is ready."""
    guest = server.guest(name)
    guest.ask("join", "room", code=code)
    guest.ask("ready", "room", code=code)
    return guest


def hosted_by_a_guest(server, game="memory"):
    host = server.guest("Ada")
    host.ask("create", "room", game=game)
    return host


def stop_match(page):
    button(page, "Stop the match").click()
    page.locator("dialog .danger").click()
    expect(page.locator(".result h2")).to_have_text("The match was stopped")


def has_member(name, **fields):
    return lambda room: any(
        member["name"] == name and fields.items() <= member.items() for member in room["members"]
    )


def test_a_newcomer_and_a_player_back_in_the_lobby_are_asked_for_the_rematch(visitors):
    ada = visitors.host("memory")
    bo = visitors.join(room_code(ada), "Bo")
    expect_wait(ada, "Waiting for Bo to be ready.")
    button(bo, "I’m ready").click()
    button(ada, "Start").click()
    stop_match(ada)
    button(bo, "Back to the room").click()
    cy = visitors.join(room_code(ada), "Cy")
    expect_wait(ada, "Waiting for Cy to be ready.")
    button(ada, "Rematch").click()
    expect_wait(ada, "Waiting for Bo and Cy to agree to a rematch.")
    expect_wait(cy, "Do you want a rematch? Waiting for Bo to agree to a rematch.")
    expect(button(ada, "Rematch")).to_be_disabled()
    visitors.inspect(ada, "rematch-asked")
    visitors.inspect(cy, "rematch-newcomer")
    button(cy, "Rematch").click()
    expect_wait(bo, "Do you want a rematch?")
    button(bo, "Rematch").click()
    for page in (ada, bo, cy):
        expect(button(page, "Resign")).to_be_visible()


def test_the_bank_is_set_in_the_lobby_and_runs_once_the_move_s_own_time_is_gone(visitors, server):
    ada = visitors.host("memory")
    ada.clock.install()
    seated_guest(server, room_code(ada), "Bo")
    expect(ada.get_by_label("Added to the bank per move", exact=True)).to_have_value("0")
    set_option(ada, "move_seconds", 600)
    set_option(ada, "bank_seconds", 300)
    button(ada, "Start").click()
    expect(ada.locator(".countdown .bank")).to_have_text("Bank 5:00")
    expect(ada.get_by_role("timer")).to_have_text(re.compile(r"^(10:00|9:\d\d)$"))
    expect(ada.locator(".seat-strip li:not(.running) .clock")).to_have_text("5:00")
    visitors.inspect(ada, "time-bank")
    ada.clock.fast_forward(661_000)
    expect(ada.get_by_role("timer")).to_have_text("0:00")
    expect(ada.locator(".countdown .bank")).to_have_text(re.compile(r"Bank [23]:\d\d"))
    expect(ada.locator(".seat-strip .running .clock")).to_have_text(re.compile(r"^[23]:\d\d$"))


def test_the_result_has_the_button_that_the_room_waits_for(visitors, server):
    ada = hosted_by_a_guest(server)
    ada.ask("start", "update", code=ada.code)
    late = visitors.join(ada.code, "Bo")
    expect(late.locator(".board")).to_be_visible()
    ada.send("abort", code=ada.code)
    expect_wait(late, "Say when you are ready.")
    visitors.inspect(late, "result-needs-ready")
    button(late.locator(".result"), "I’m ready").click()
    expect_wait(late, "Everyone is ready. Waiting for Ada to start the match.")
    expect(button(late, "Start")).to_have_count(0)
    ada.send("leave", code=ada.code)
    expect_wait(late, "Everyone is ready for another match.")
    visitors.inspect(late, "result-needs-start")
    expect(button(late, "Start")).to_have_count(0)
    button(late.locator(".result"), "Rematch").click()
    expect(button(late, "Resign")).to_be_visible()


def test_start_and_a_rematch_wait_for_somebody_who_is_offline(visitors, server):
    ada = visitors.host("tictactoe")
    expect_wait(ada, "One more player is needed.")
    bo = seated_guest(server, room_code(ada), "Bo")
    expect(button(ada, "Start")).to_be_enabled()
    bo.close()
    expect_wait(ada, "Waiting for Bo to come back online.")
    expect(button(ada, "Start")).to_be_disabled()
    visitors.inspect(ada, "lobby-offline")
    bo = server.rejoin(bo)
    button(ada, "Start").click()
    stop_match(ada)
    bo.send("rematch", code=room_code(ada))
    expect_wait(ada, "Do you want a rematch?")
    bo.close()
    expect_wait(ada, "Waiting for Bo to come back online.")
    button(ada, "Rematch").click()
    expect(button(ada, "Rematch")).to_be_disabled()
    server.rejoin(bo)
    expect(button(ada, "Resign")).to_be_visible()


@pytest.mark.parametrize("running", [False, True], ids=["after a match", "during a match"])
def test_a_host_who_opens_another_room_leaves_unless_a_match_is_running(visitors, server, running):
    ada = visitors.host("tictactoe")
    bo = seated_guest(server, room_code(ada), "Bo")
    button(ada, "Start").click()
    match = bo.expect("update")["match"]
    expect(ada.locator(".board")).to_be_visible()
    if not running:
        stop_match(ada)
    ada.goto(visitors.url)
    ada.locator("[data-game=memory] .primary").click()
    expect(ada.locator(".board")).to_be_visible()
    if running:
        bo.send("resign", match=match)
        assert bo.until("result")["result"]["ranks"] == [1, 2]
        ada.get_by_role("link", name="The room is waiting for you").click()
        button(ada, "Leave the room").click()
    room = bo.expect("room", lambda room: room["host"] == bo.id)
    assert [member["name"] for member in room["members"]] == ["Bo"]


def test_somebody_who_opens_another_room_keeps_their_seat_in_a_slow_one(visitors, server):
    maker = server.guest()
    code = maker.ask("create", "room", game="tictactoe", options={"move_seconds": 259_200})["code"]
    page = visitors.join(code, "Student One")
    maker.expect("room", lambda room: len(room["members"]) == 2)
    page.goto(visitors.url)
    page.locator("[data-game=memory] .primary").click()
    expect(page.locator(".board")).to_be_visible()
    page.close()
    maker.expect("room", lambda room: not room["members"][-1]["connected"])
    assert all(len(room["members"]) == 2 for room in maker.heard[2:] + maker.drain())


@pytest.mark.parametrize("restart", [False, True], ids=["outage", "restart"])
def test_a_watcher_and_a_latecomer_who_missed_the_end_get_the_result(visitors, server, restart):
    ada = server.guest("Ada")
    ada.ask("create", "room", game="memory", password="sesame")
    ada.ask("start", "update", code=ada.code)
    pages = [visitors.open(f"/r/{ada.code}?watch"), visitors.join(ada.code, "Bo")]
    for page in pages:
        page.get_by_label("Password").fill("sesame")
        page.keyboard.press("Enter")
        expect(page.locator(".board")).to_be_visible()
    pages[1].reload()  # A member is not asked for the password again, so the page no longer has it.
    expect(pages[1].locator(".board")).to_be_visible()
    outages = [Outage(page) for page in pages]
    ada.send("abort", code=ada.code)
    ada.until("result")
    if restart:
        server.restart()
    for page, outage in zip(pages, outages, strict=True):
        outage.end()
        expect(page.locator(".result h2")).to_have_text("The match was stopped")


@pytest.mark.parametrize("offline", [False, True], ids=["online", "offline"])
def test_a_kicked_player_cannot_watch_in_any_tab(visitors, server, offline):
    ada = hosted_by_a_guest(server)
    bo = visitors.join(ada.code, "Bo")
    member = ada.expect("room", has_member("Bo"))["members"][1]
    tab = bo.context.new_page()
    tab.goto(f"{visitors.url}/r/{ada.code}?watch")
    expect(tab.locator(".lobby")).to_be_visible()
    if offline:
        for page in (bo, tab):
            page.goto("about:blank")
        ada.expect("room", has_member("Bo", connected=False))
    ada.ask("kick", "room", code=ada.code, player=member["id"])
    if offline:
        bo.goto(f"{visitors.url}/r/{ada.code}")
        expect(bo.locator("h1")).to_contain_text("removed you")
        tab.goto(f"{visitors.url}/r/{ada.code}?watch")
    for page in (bo, tab):
        expect(page.locator("h1")).to_contain_text("removed you")
        expect(page.get_by_role("link", name="Watch")).to_have_count(0)
    tab.reload()
    expect(tab.locator("h1")).to_contain_text("removed you")


def test_a_kicked_watcher_can_neither_watch_nor_join(visitors, server):
    ada = hosted_by_a_guest(server)
    page = visitors.open(f"/r/{ada.code}?watch")
    page.get_by_role("textbox", name="Message").fill("Boo")
    page.keyboard.press("Enter")
    ada.send("kick", code=ada.code, player=ada.expect("chat")["player"]["id"])
    expect(page.locator("h1")).to_contain_text("removed you")
    page.reload()
    expect(page.locator("h1")).to_contain_text("removed you")
    page.goto(f"{visitors.url}/r/{ada.code}")
    page.locator("input[name=name]").fill("Bo")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("removed you")


def test_a_new_name_keeps_the_player_and_two_of_one_name_are_told_apart(visitors, server):
    ada = hosted_by_a_guest(server)
    page = visitors.join(ada.code, "Bo")
    before = ada.expect("room", has_member("Bo"))["members"]
    expect(page.locator(".lobby")).to_be_visible()
    page.goto(visitors.url)
    page.locator("input[name=name]").fill("Ada")
    page.locator(".your-games").get_by_role("link", name="Open").click()
    expect(page.locator(".members bdi")).to_have_text(["Ada", "Ada2"])
    after = ada.expect("room", has_member("Ada2", connected=True))["members"]
    assert [member["id"] for member in after] == [member["id"] for member in before]


def test_a_new_name_that_is_refused_costs_no_seat(visitors, server):
    server.operate("POST", "/roster", csv="username\nTaken").raise_for_status()
    page = visitors.host("memory")
    page.goto(visitors.url)
    page.locator("input[name=name]").fill("Taken")
    page.locator(".your-games").get_by_role("link", name="Open").click()
    expect(page.get_by_role("alert")).to_contain_text("That name is taken")
    page.locator("input[name=name]").fill("Eve")
    page.keyboard.press("Enter")
    expect(page.locator(".members li")).to_have_text(["EEve you · host"])
