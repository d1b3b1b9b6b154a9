"""Friends' phones reach the server by plain HTTP under another address, and some of them block storage."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import cup_pages as cup
from tests.browser.visitors import button, room_code
from tests.support.server import Server

PUBLIC_URL = "https://example.org/games"
BLOCK_STORAGE = """
for (const name of ["localStorage", "sessionStorage", "indexedDB"]) {
  Object.defineProperty(window, name, { get() { throw new DOMException("denied", "SecurityError"); } });
}
"""


@pytest.fixture
def server(request, tmp_path):
    running = Server(tmp_path, *request.param)
    yield running
    running.close()


def shared_link(page):
    return page.locator(".share input").last


@pytest.mark.parametrize("server", [["--lan"]], indirect=True)
@pytest.mark.parametrize("script", [None, BLOCK_STORAGE], ids=["storage", "blocked storage"])
def test_a_room_and_a_cup_are_played_on_the_local_network(visitors, server, script):
    visitors.url, visitors.first_script = f"http://127.0.0.1:{server.port}", script
    host = visitors.host("memory")
    code = room_code(host)
    expect(shared_link(host)).to_have_value(f"{server.url}/r/{code}")  # That is the banner's address.

    visitors.url = f"http://laptop.test:{server.port}"
    guest = visitors.join(code, "Bo")
    expect(shared_link(guest)).to_have_value(f"{visitors.url}/r/{code}")
    assert not guest.evaluate("isSecureContext")
    button(guest, "Copy").click()
    guest.get_by_role("textbox", name="Message").press("Control+v")
    expect(guest.get_by_role("textbox", name="Message")).to_have_value(f"{visitors.url}/r/{code}")
    button(guest, "I’m ready").click()
    button(host, "Start").click()
    cup.expect_match(host, guest)
    guest.reload()
    cup.resign(guest)
    expect(host.locator(".result h2")).to_contain_text("You win")
    guest.get_by_role("link", name="Turnhall").click()
    expect(guest.locator(".your-games")).to_contain_text("You lost")

    founder = cup.open_cup_form(visitors, "Cy", "memory")
    friend = cup.join_cup(visitors, cup.create_cup(founder), "Di")
    cup.start_cup(founder)
    cup.play_match(friend, founder)
    expect(friend.locator(".step-card")).to_have_text("You are the champion!")


@pytest.mark.parametrize("server", [["--public-url", PUBLIC_URL]], indirect=True)
@pytest.mark.parametrize("name", ["127.0.0.1", "laptop.test"])
def test_every_link_has_the_public_address_however_the_page_was_reached(visitors, server, name):
    visitors.url = f"http://{name}:{server.port}"
    host = visitors.host("memory")
    expect(shared_link(host)).to_have_value(f"{PUBLIC_URL}/r/{room_code(host)}")
    host.get_by_role("button", name="Strong bot").click()
    button(host, "Start").click()
    button(host, "Move to another phone").click()
    expect(shared_link(host)).to_have_value(re.compile(f"{PUBLIC_URL}/r/{room_code(host)}#seat=."))

    founder = cup.open_cup_form(visitors, "Cy", "memory")
    path = cup.create_cup(founder)
    expect(shared_link(founder)).to_have_value(PUBLIC_URL + path)
