"""A replay of several pages."""

import pytest
from playwright.sync_api import expect

from tests.support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"), limits={"REPLAY_PAGE_BYTES": 0})
    yield running
    running.close()


def test_the_board_is_shown_before_the_later_pages_have_come(visitors, server):
    first, _ = server.table("memory")
    first.move(0)
    first.move(1)
    match = first.ask("resign", "update", match=first.update["match"])["match"]
    page, held = visitors.open(), []
    page.route("**/replay?start=1", lambda route: held.append(route))
    page.goto(f"{server.url}/m/{match}")
    expect(page.locator(".memory .tile")).to_have_count(16)
    expect(page.locator(".counter")).to_have_text("1 / 1")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(page.locator(".counter")).to_have_text("1 / 4")
