"""Rooms and cups in the frames of another site, which signs its users in."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.browser.cup_pages import expect_match, expect_stage, say_ready
from tests.browser.visitors import DESKTOP, button
from tests.support.server import Server
from tests.support.tokens import TICKET_KEY, ticket

NO_STORAGE = """Object.defineProperty(window, "localStorage", {
  get() { throw new DOMException("blocked", "SecurityError"); },
});"""
ADD_FRAME = """(src) => new Promise((onload) => document.body.append(
  Object.assign(document.createElement("iframe"), { src, onload, width: 600, height: 760 }),
))"""


class EmptyPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<!doctype html><title>A site</title><body>")

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def sites():
    """To a browser, the first is the hall's own site on another port, and the second is a third party."""
    with ThreadingHTTPServer(("127.0.0.1", 0), EmptyPage) as site:
        threading.Thread(target=site.serve_forever, args=[0.01]).start()
        yield [f"http://{host}:{site.server_port}" for host in ("127.0.0.1", "localhost")]
        site.shutdown()


@pytest.fixture(scope="module")
def server(tmp_path_factory, sites):
    variables = {"TURNHALL_TICKET_KEY": TICKET_KEY, "TURNHALL_ALLOW_ORIGIN": " ".join(sites)}
    running = Server(tmp_path_factory.mktemp("server"), plugins=True, **variables)
    yield running
    running.close()


def visit(visitors, site):
    visitors.url = site
    return visitors.open(device=DESKTOP)


def add_frame(page, server, path, ticket):
    page.evaluate(ADD_FRAME, f"{server.url}{path}#ticket={ticket}")
    return page.frames[-1]


def reload(frame):
    with frame.expect_navigation():
        frame.evaluate("setTimeout(() => location.reload())")


def move(frame, cell):
    button(frame, str(cell)).click()


def test_two_users_play_in_frames_across_reloads_and_a_restart(visitors, server, sites):
    visitors.tolerated = "WebSocket|ERR_CONNECTION"
    tickets = [ticket("one@example.org", "Student One"), ticket("two@example.org", "Student Two")]
    host = server.connect().hello(ticket=tickets[0])
    path = "/r/" + host.ask("create", "room", game="tictactoe", auto_start=True)["code"]
    host.close()
    page = visit(visitors, sites[0])
    own = page.context.new_page()
    own.goto(server.url + "/healthz")
    own.evaluate("localStorage.setItem('turnhall:/:token', 'mine')")
    one = add_frame(page, server, path, tickets[0])
    expect(one.locator(".lobby")).to_be_visible()
    visitors.first_script = NO_STORAGE
    two = add_frame(visit(visitors, sites[1]), server, path, tickets[1])
    move(one, 0)
    move(two, 3)
    assert [one.url, two.url] == [server.url + path] * 2
    reload(two)
    move(one, 1)
    expect(button(two, "4")).to_be_enabled()
    server.restart()
    move(two, 4)
    move(one, 2)
    expect(two.locator(".result")).to_contain_text("Student One")
    assert own.evaluate("localStorage.getItem('turnhall:/:token')") == "mine"
    assert "eyJ" not in own.evaluate("JSON.stringify(localStorage)")

    two.get_by_role("link", name="Replay").click()
    expect(two.locator(".replay")).to_be_visible()
    button(one, "Leave the room").click()
    expect(one.locator("h1")).to_have_text("You have left the room.")
    stale = ticket("one@example.org", "Student One", exp=1)
    page.evaluate("src => document.querySelector('iframe').src = src", f"{server.url}{path}#ticket={stale}")
    expect(one.locator("h1")).to_contain_text("You are not signed in")


def test_a_cup_is_played_in_two_users_frames_on_one_page(visitors, server, sites):
    tickets = [ticket("3", "Student Three"), ticket("4", "Student Four")]
    players = [server.connect().hello(ticket=each) for each in tickets]
    terms = {"game": "tictactoe", "for_people": True, "guests": True, "pause_seconds": 0}
    cup = players[0].ask("create_tournament", "tournament", terms=terms)["id"]
    for player, action in [*zip(players, ["join"] * 2, strict=True), (players[0], "start")]:
        player.ask("tournament", "tournament", tournament=cup, action=action)
    for player in players:
        player.close()
    page = visit(visitors, sites[1])
    frames = [add_frame(page, server, f"/t/{cup}", each) for each in tickets]
    for frame in frames:
        say_ready(frame)
    expect_match(*frames)
    button(frames[0], "Resign").click()
    frames[0].locator("dialog .danger").click()
    expect_stage(frames[1], "over")
    reload(frames[1])
    expect(frames[1].locator("main")).to_contain_text("Student Four")
