"""Clocks, optional and described moves, and teams, in games that bring no board."""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitors import DESKTOP, SMALL_PHONE, button, room_code, set_option
from tests.support.example_games import INSTALLED
from tests.support.server import Server

FLEET = """
from typing import Annotated, Literal

from msgspec import Meta, Struct

from turnhall import Game, Options

Cell = Annotated[int, Meta(ge=0, le=9)]

class Ship(Struct):
    at: tuple[Cell, Cell]
    heading: Literal["east", "south"]
    armed: bool

class Place(Struct, tag="place"):
    ships: Annotated[list[Ship], Meta(min_length=1, max_length=3)]
    motto: str | None = None

class Hide(Struct, tag="hide"):
    days: Cell

class Fleet(Game[Options, Hide | Place]):
    name = "fleet"

    def setup(self):
        self.orders = []
        self.ask(0, free=True)
        self.ask(1, free=True)

    def moves(self, seat):
        return []

    def refuse_move(self, seat, move):
        if isinstance(move, Hide) or len({ship.at for ship in move.ships}) < len(move.ships):
            return "every ship needs a cell of its own"

    def play(self, seat, move):
        self.orders.append(move)
        self.announce({"type": "gave_orders", "seat": seat})
        if not self.awaited:
            self.finish()

    def view(self, seat):
        return {"orders": self.orders}

    def scores(self):
        return [0, 0]
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "fleet.py").write_text(FLEET)
    package = folder / "fleet-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: fleet\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[turnhall.games]\nfleet = fleet:Fleet\n")
    running = Server(folder, PYTHONPATH=f"{folder}{os.pathsep}{INSTALLED['PYTHONPATH']}")
    yield running
    running.close()


def take_seat(visitors, client, device=SMALL_PHONE, **settings):
    page = visitors.open(f"/r/{client.code}#seat={client.token}", device=device, **settings)
    expect(page.locator(".board")).to_be_visible()
    return page


def moves_of(server, page):
    match = page.locator(".result a[href^='m/']").get_attribute("href").removeprefix("m/")
    return [entry["move"] for entry in server.get(f"/api/matches/{match}").json()["log"] if "move" in entry]


def test_two_people_play_chess_across_a_crash(visitors, server):
    visitors.tolerated = "WebSocket connection"
    first, second = server.table("chess", bank_seconds=3 * 86_400)
    white, black = take_seat(visitors, first), take_seat(visitors, second, DESKTOP)
    expect(black.locator(".clock")).to_have_text(["2 days 23 hours", "3 days"])
    white.locator("[data-square=f3]").tap()
    expect(white.locator(".plain-moves button")).to_have_text(["Nf3", "f3"])

    # The offer arrives between the press of a button and its release.
    button(white, "f3").hover()
    white.mouse.down()
    button(black, "offer a draw").click()
    expect(button(white, "accept the draw")).to_be_visible()
    assert "Your turn" not in black.title()
    white.mouse.up()
    black.get_by_label("Find a move").fill("e5")
    black.keyboard.press("Enter")
    expect(white.locator(".plain-events p").first).to_have_text("Seat 1 moved: e5")
    visitors.inspect(white, "chess")

    server.kill()
    expect(black.locator(".notice")).to_contain_text("Reconnecting")
    button(black, "offer a draw").click()
    server.start()
    expect(button(white, "decline the draw")).to_be_visible()
    button(white, "g4").click()
    button(black, "Qh4#").click()
    expect(black.locator(".result h2")).to_have_text("You win!")
    assert moves_of(server, black) == ["offer a draw", "f3", "e5", "offer a draw", "g4", "Qh4#"]

    black.get_by_role("link", name="Replay").click()
    black.get_by_role("slider").fill("2")
    expect(black.locator(".seat-strip .running")).to_contain_text("Seat 1")
    expect(black.locator(".changed")).to_have_count(2)


def test_a_crossed_offer_a_pause_and_a_resignation(visitors, server):
    white, black = server.table("chess")
    page = take_seat(visitors, white)
    page.clock.install()
    page.evaluate("""() => {
      const send = WebSocket.prototype.send;
      WebSocket.prototype.send = function (text) {
        if (!text.includes("offer")) return send.call(this, text);
        window.arrive = () => send.call(this, text);
      };
    }""")
    button(page, "offer a draw").click()
    black.send("move", match=black.update["match"], prompt=-1, move="offer a draw")
    expect(page.get_by_role("log").first).to_contain_text("Seat 1 moved: offer a draw")
    page.evaluate("arrive()")
    expect(page.locator(".notice")).to_contain_text("had just moved on")
    expect(button(page, "accept the draw")).to_be_visible()

    button(page, "Pause").click()
    expect(page.get_by_role("log").first).to_contain_text("The match was paused.")
    expect(button(page, "accept the draw")).to_have_count(0)
    stopped = page.locator(".clock").all_inner_texts()
    page.clock.fast_forward(3000)
    assert page.locator(".clock").all_inner_texts() == stopped
    black.send("resign", match=black.update["match"])
    expect(page.locator(".result")).to_contain_text("Seat 1 resigned.")


def test_a_bet_is_a_number_in_its_range(visitors, server):
    first, second = server.table("poker", hands=1)
    page = take_seat(visitors, first, locale="de")
    amount = page.get_by_label("raise to (200–20.000)")
    amount.fill("150")
    amount.press("Enter")
    expect(page.locator(".move-form .problem")).to_contain_text("200 bis 20.000")
    page.get_by_role("slider").fill("750")
    amount.press("Enter")
    second.expect("update", lambda update: {"type": "acted", "seat": 0, "move": 750} in update["events"])


def test_a_form_keeps_what_is_typed_through_an_update_and_a_refusal(visitors, server):
    first, second = server.table("fleet")
    page = take_seat(visitors, first)
    button(page, "Fill in an example").click()
    expect(page.get_by_label("Your move")).to_have_value("Place")
    page.get_by_label("Your move").select_option("Hide")
    page.get_by_label("days").fill("7")
    theirs = {"type": "place", "ships": [{"at": [0, 0], "heading": "east", "armed": False}], "motto": None}
    second.send("move", match=second.update["match"], prompt=1, move=theirs)
    expect(page.get_by_role("log").first).to_have_text("Seat 1 gave orders")
    page.keyboard.press("Enter")
    expect(page.locator(".notice")).to_contain_text("every ship needs a cell of its own")
    expect(page.get_by_label("days")).to_have_value("7")
    expect(page.get_by_label("days")).to_be_focused()

    page.get_by_label("Your move").select_option("Place")
    while (remove := page.get_by_label("Remove: Ship 2")).count():
        remove.click()
    page.get_by_label("Add: Ship").click()
    for number, ship in enumerate(page.get_by_role("group", name=re.compile(r"^Ship \d")).all(), 1):
        ship.get_by_label("at 1").fill(str(number))
        ship.get_by_label("at 2").fill("9")
        ship.get_by_label("heading").select_option("south")
        ship.get_by_label("armed").set_checked(number == 2)
    page.get_by_role("combobox", name="motto").select_option("none")
    visitors.inspect(page, "fleet")
    button(page.locator(".board"), "Send").click()
    ships = [{"at": [n, 9], "heading": "south", "armed": n == 2} for n in (1, 2)]
    assert moves_of(server, page) == [theirs, {"type": "place", "ships": ships, "motto": None}]


def test_a_move_may_be_given_days_and_your_games_says_how_long_is_left(visitors):
    page = visitors.host("chess", device=SMALL_PHONE)
    expect(page.get_by_label("Time bank", exact=True)).to_have_value("10")
    expect(page.get_by_label("Time bank: unit").locator(":checked")).to_have_text("minutes")
    page.get_by_label("Time for a move: unit").select_option(label="days")
    set_option(page, "move_seconds", 31)
    expect(page.locator(".options")).to_contain_text("It can be from 0.01 seconds to 30 days.")
    set_option(page, "move_seconds", 3)
    button(page, "+ Random bot").click()
    button(page, "Start").click()
    expect(page.get_by_role("timer")).to_have_text(re.compile("^(3 days|2 days 23 hours)$"))
    page.goto(visitors.url)
    expect(page.locator(".your-games li")).to_contain_text(
        re.compile("Your turn(3 days|2 days 23 hours) left")
    )


def test_the_host_picks_a_partner_who_alone_hears_the_team_chat_and_shares_the_win(visitors, server):
    page = visitors.host("whist", device=SMALL_PHONE)
    partner, rival, other = (server.guest(name) for name in ("Bo", "Cy", "Di"))
    for client in (partner, rival, other):
        client.ask("join", "room", code=room_code(page))
        client.send("ready", code=client.code, ready=True)
    expect(page.locator(".members li")).to_have_count(4)
    page.get_by_label("Bo’s team").select_option("Team 1")
    expect(page.get_by_label("Cy’s team")).to_have_value("Team 2")
    button(page, "Start").click()
    expect(page.locator(".seat-strip > div", has_text="Your team").locator("bdi")).to_have_text(["Ada", "Bo"])
    page.get_by_label("Only to my team").check()
    page.get_by_role("textbox", name="Message").fill("lead trumps")
    page.keyboard.press("Enter")
    assert partner.expect("chat")["team"]
    assert [message for message in rival.drain() if message["type"] == "chat"] == []
    for client in (rival, other):
        client.send("resign", match=rival.update["match"])
    expect(page.locator(".result h2")).to_have_text("Your team wins!")
