"""What surrounds a board on the smallest phone, upright and sideways, and the board of a game without one."""

import pytest
from playwright.sync_api import expect

from tests.browser.visitors import PHONE
from tests.support.server import Server

SIZES = [{"width": 320, "height": 568}, {"width": 568, "height": 320}]
SMALLEST = PHONE | {"viewport": SIZES[0]}
CROWDED = """
from turnhall import Game, Options

class Crowded(Game[Options, int]):
    name = "crowded"
    max_seats = 12

    def setup(self):
        self.cells = [None] * 121
        self.ask(0)

    def moves(self, seat):
        return list(range(121))

    def play(self, seat, move):
        self.cells[move] = seat
        self.finish()

    def view(self, seat):
        return {"cells": self.cells, "hands": [[1, 2, 3]] * self.seats}

    def scores(self):
        return list(range(self.seats))
"""
# Where the board begins, and where the height that it is offered ends.
SPAN = """(board) => {
  const probe = board.appendChild(document.createElement("div"));
  probe.style.height = "var(--board-height)";
  const [top, height] = [board.getBoundingClientRect().top + scrollY, probe.offsetHeight];
  probe.remove();
  return [top, top + height];
}"""
NATURAL_WIDTH = """(picker) => {
  const copy = document.querySelector(".masthead").appendChild(picker.cloneNode(true));
  copy.style.position = "absolute";
  const width = copy.offsetWidth;
  copy.remove();
  return width;
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "crowded.py").write_text(CROWDED)
    package = folder / "crowded-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: crowded\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[turnhall.games]\ncrowded = crowded:Crowded\n")
    running = Server(folder, PYTHONPATH=str(folder))
    yield running
    running.close()


def at_each_size(page):
    for size in SIZES:
        page.set_viewport_size(size)
        page.evaluate("scrollTo(0, 0)")
        yield size["height"]


def test_a_crowded_turn_its_result_and_its_replay_each_fit_one_screen(visitors, server):
    first, *_ = server.table("crowded", 12, move_seconds=600)
    page = visitors.open(f"/r/{first.code}#seat={first.token}", device=SMALLEST)
    for height in at_each_size(page):
        for part in (".room-heading", ".countdown", ".plain-turn", ".plain-moves button >> nth=0"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert page.locator(".plain-state").bounding_box()["height"] > height / 3
        top, bottom = page.locator(".board").evaluate(SPAN)
        assert (top <= 64, bottom) == (True, height)
    visitors.inspect(page, "crowded")
    expect(page.locator(".masthead").get_by_role("link", name="Turnhall")).to_be_visible()

    page.get_by_role("button", name="120", exact=True).tap()
    expect(page.locator(".ranking li")).to_have_count(12)
    for _ in at_each_size(page):
        for part in (".result h2", ".result .primary >> nth=0", ".result a[href^='m/']"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.set_viewport_size(SIZES[0])
    visitors.inspect(page, "crowded-result")

    page.get_by_role("link", name="Replay").tap()
    expect(page.locator(".counter")).to_be_visible()
    for _ in at_each_size(page):
        expect(page.get_by_role("slider")).to_be_in_viewport(ratio=1)
        expect(page.locator(".plain-turn")).to_be_in_viewport(ratio=1)


def test_the_language_picker_is_never_squeezed(visitors):
    page = visitors.open(device=SMALLEST)
    picker = page.locator(".masthead select")
    for language in ("en", "pt"):  # They have the longest links, and the longest name.
        with page.expect_navigation():
            picker.select_option(language)
        expect(picker).to_be_in_viewport(ratio=1)
        assert picker.evaluate("(picker) => picker.offsetWidth") == picker.evaluate(NATURAL_WIDTH)
