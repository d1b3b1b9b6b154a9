"""A cup of whist between pairs, and a cooperative tournament's pages."""

import pytest
from playwright.sync_api import expect

from tests.browser.cup_pages import (
    confirm,
    create_cup,
    expect_stage,
    join_cup,
    open_cup_form,
    press,
    start_cup,
)
from tests.browser.test_contest_pages import board, open_tab
from tests.support.example_games import INSTALLED
from tests.support.server import Server, wait_until


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    started = Server(tmp_path_factory.mktemp("teams"), **INSTALLED)
    yield started
    started.close()


def test_a_guest_chooses_a_partner_and_plays_as_one_of_a_pair(visitors, server):
    host = open_cup_form(visitors, "Player One", "whist")
    expect(host.get_by_label("Teams enter together")).to_be_checked()
    path = create_cup(host)
    partner = join_cup(visitors, path, "Player Two")
    press(partner, "Choose a partner")
    partner.locator("dialog select").select_option(label="Player One")
    confirm(partner, "Choose a partner")
    expect(partner.locator(".check-in li")).to_have_text(
        ["Player One + Player TwoYouonline"], ignore_case=True
    )
    expect(partner.locator(".join-card")).to_be_hidden()
    server.operate("POST", f"/tournaments/{path.removeprefix('/t/')}/actions/enrol", names=["house:random"])
    start_cup(host)
    expect_stage(partner, "needs_ready")
    expect(partner.locator(".pairing li", has_text="Player Two").locator(".tag")).to_be_visible()
    visitors.inspect(partner, "cup-of-pairs")


def test_a_cooperative_tournament_shows_scores(visitors, server):
    tournament = server.operate("POST", "/tournaments", game="ascent", options={"cards": 20}).json()["id"]
    server.operate("POST", f"/tournaments/{tournament}/actions/enrol", names=["house:careful"] * 3)
    server.operate("POST", f"/tournaments/{tournament}/actions/start")
    wait_until(lambda: board(server, tournament)["tournament"]["status"] == "finished")
    page = visitors.open(f"/t/{tournament}")
    best = board(server, tournament)["standings"][0]["mean_score"]
    expect(page.locator(".figures thead")).to_contain_text("Mean score")
    expect(page.locator(".figures td.main").first).to_have_text(f"{best:g}")
    visitors.inspect(page, "cooperative-standings")
    open_tab(page, "Results")
    page.locator(".totals button").first.click()
    expect(page.locator(".pairing:visible")).to_contain_text(["Score: ", "Score: "])
