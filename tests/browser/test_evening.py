"""Several people, tabs and pages at once: all stay present, and a screen shows what the server holds."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitors import SMALL_PHONE, Outage, button, room_code, set_option
from tests.support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"), plugins=True)
    yield running
    running.close()


def pair(visitors, game, **settings):
    """A host and a friend who is ready."""
    ada = visitors.host(game, device=SMALL_PHONE, **settings)
    bo = visitors.join(room_code(ada), "Bo", device=SMALL_PHONE)
    button(bo, "I’m ready").click()
    return ada, bo


def mark(page, cell):
    button(page.locator(".board"), str(cell)).click()


def test_somebody_on_another_page_is_present_called_and_told_their_turn(visitors):
    ada, bo = pair(visitors, "tictactoe")
    code = room_code(ada)
    bo.goto(visitors.url + "/tournaments")
    button(ada, "Start").click()
    expect(bo).to_have_url(re.compile(f"/r/{code}"))
    expect(ada).to_have_title(re.compile("^● Your turn"))
    expect(bo.locator(".board")).to_be_visible()
    bo.goto(visitors.url)
    games = bo.locator(".your-games")
    expect(games).to_contain_text("Waiting for the others")
    expect(bo).not_to_have_title(re.compile("Your turn"))
    mark(ada, 0)
    expect(games).to_contain_text("Your turn")
    expect(bo).to_have_title(re.compile("^● Your turn"))
    expect(ada).not_to_have_title(re.compile("Your turn"))
    expect(ada.locator(".members")).not_to_contain_text("offline")
    visitors.inspect(bo, "home-your-turn")
    bo.locator(".calls a").click()
    mark(bo, 4)
    button(ada, "Resign").click()
    ada.locator("dialog .danger").click()
    expect(bo.locator(".result h2")).to_have_text("You win!")
    for page, outcome in ((ada, "You lost"), (bo, "You won")):
        page.goto(visitors.url)
        expect(page.locator(".your-games li", has_text="Replay")).to_contain_text(outcome)


def test_every_running_match_and_a_finished_one_against_bots_are_on_the_front_page(visitors):
    page = visitors.against_bots("memory", device=SMALL_PHONE)
    page.goto(visitors.url)
    page.locator("[data-game=tictactoe] .primary").click()
    expect(page.locator(".board")).to_be_visible()
    page.goto(visitors.url)
    games = page.locator(".your-games")
    expect(games.get_by_role("link", name="Open")).to_have_count(2)
    games.get_by_role("button", name="Leave the room").first.click()
    page.locator("dialog .danger").click()
    expect(games.get_by_role("link", name="Open")).to_have_count(1)
    visitors.inspect(page, "home-your-games")
    games.get_by_role("link", name="Replay").click()
    expect(page.locator(".board")).to_be_visible()


def test_two_tabs_play_as_one_person_and_either_may_close(visitors):
    ada, bo = pair(visitors, "tictactoe")
    tab = ada.context.new_page()
    tab.goto(ada.url)
    button(tab, "Start").click()
    mark(ada, 0)
    mark(bo, 3)
    mark(tab, 1)
    tab.close()
    mark(bo, 4)
    mark(ada, 2)
    expect(ada.locator(".result h2")).to_have_text("You win!")


def test_a_page_that_is_merely_opened_leaves_the_seats_with_the_other_phone(visitors):
    ada, bo = pair(visitors, "tictactoe")
    button(ada, "Start").click()
    button(ada, "Move to another phone").click()
    link = ada.locator("dialog input").input_value()
    other_phone = visitors.open(link.removeprefix(visitors.url))
    expect(ada.locator("h1")).to_contain_text("moved to another phone")
    with ada.expect_websocket() as opened:
        ada.goto(visitors.url)
    while not opened.value.is_closed():
        ada.wait_for_timeout(20)
    mark(other_phone, 0)
    mark(bo, 1)
    expect(button(other_phone, "2")).to_be_enabled()


def test_an_option_is_saved_or_refused_with_its_range_and_nothing_starts_on_a_draft(visitors):
    ada, bo = pair(visitors, "memory")
    set_option(ada, "side", 99)
    expect(ada.locator(".options")).to_contain_text("It can be from 2 to")
    expect(button(ada, "Start")).to_be_disabled()
    visitors.inspect(ada, "lobby-refused-option")
    ada.locator(".options [name=side]").fill("2")  # It still has the focus when Start is pressed.
    button(ada, "Start").click()
    for page in (ada, bo):
        expect(page.locator(".board button")).to_have_count(4)


def test_a_timeout_and_a_resignation_are_told_to_whom_they_concern(visitors, server):
    host = server.guest("Ada")
    host.ask("create", "room", game="memory", options={"move_seconds": 3})
    bo, cy = [visitors.join(host.code, name, device=SMALL_PHONE) for name in ("Bo", "Cy")]
    for page in (bo, cy):
        button(page, "I’m ready").click()
    host.expect("room", lambda room: room["status"] == "needs_start" and len(room["members"]) == 3)
    host.ask("start", "update", code=host.code)
    host.send("pause", code=host.code)
    button(cy, "Resign").click()
    cy.locator("dialog .danger").click()
    expect(cy.locator(".stage")).to_contain_text("You have given up this match.")
    expect(button(cy, "Resign")).to_have_count(0)
    expect(bo.locator(".notice")).to_contain_text("Cy has left the match.")
    visitors.inspect(cy, "resigned")
    host.send("resume", code=host.code)
    expect(bo.locator(".notice", has_text="Your time ran out")).to_be_visible()


def test_chat_shows_its_news_and_outlasts_a_reload_and_watchers_are_listed(visitors):
    ada, bo = pair(visitors, "memory")
    watcher = visitors.open(f"/r/{room_code(ada)}", device=SMALL_PHONE)
    watcher.locator("input[name=name]").fill("Cy")
    button(watcher, "Only watch").click()
    expect(ada.locator(".watchers bdi")).to_have_text(["Cy"])
    button(ada, "Start").click()
    expect(bo.locator(".board")).to_be_visible()
    watcher.locator(".chat-opener").click()
    watcher.get_by_label("Message").fill("<b>good luck</b>")
    watcher.keyboard.press("Enter")
    opener = button(bo, "Chat, 1 unread")
    expect(opener).to_be_in_viewport()
    opener.click()
    expect(bo.get_by_label("Message")).to_be_in_viewport()
    visitors.inspect(bo, "chat-open")
    bo.reload()
    expect(bo.locator(".chat-lines p")).to_have_text(["Cy <b>good luck</b>"])


def test_a_refusal_is_in_the_readers_language_and_a_wrong_code_can_be_tried_again(visitors, server):
    host = server.guest("Ada")
    host.ask("create", "room", game="memory")
    host.send("add_bot", code=host.code)
    page = visitors.join("ZZZZZ", "B\u200bo", locale="de-DE", device=SMALL_PHONE)
    expect(page.get_by_role("alert")).to_contain_text("Zeichen")
    page.locator("input[name=name]").fill("Bo")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("Code")
    visitors.inspect(page, "wrong-code")
    page.locator("main input").fill(host.code.lower())
    page.keyboard.press("Enter")
    expect(page.locator(".members bdi")).to_have_text(["Ada", "Starker Bot 1", "Bo"])


def test_a_connection_attempt_that_stalls_is_retried_though_the_page_wakes_meanwhile(visitors):
    ada, bo = pair(visitors, "tictactoe")
    bo.clock.install()
    bo.reload()
    expect(bo.locator(".lobby")).to_be_visible()
    outage = Outage(bo)
    bo.evaluate("dispatchEvent(new Event('online'))")
    expect(ada.locator(".members")).to_contain_text("offline")
    outage.end(wake=False)
    bo.clock.fast_forward(11_000)
    expect(ada.locator(".members")).not_to_contain_text("offline")
