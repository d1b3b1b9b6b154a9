"""A gauntlet in the browser, and who sees which names and matches."""

from playwright.sync_api import expect

from tests.browser.cup_pages import press
from tests.browser.test_contest_pages import WALL, answer, board, logged_in, open_tab, organiser
from tests.browser.visitors import DESKTOP, SMALL_PHONE
from tests.support.server import wait_until

ROSTER = "username,firstname,lastname\ns1,Student,One\n"


def test_an_organiser_sees_real_names_and_replays_that_others_do_not(visitors, server):
    (student,) = server.operate("POST", "/roster", csv=ROSTER, pseudonyms=True).json()
    page = logged_in(visitors, organiser(server), "/tournaments", device=DESKTOP)
    press(page, "New tournament")
    page.get_by_role("combobox", name="Game").select_option("nope")
    page.get_by_role("combobox", name="Format").select_option("gauntlet")
    page.get_by_label("house:strong").uncheck()
    page.get_by_label("Deals against each").fill("2")
    page.get_by_label("Play on until the order is sure").check()
    page.get_by_label("At most this many matches").fill("8")
    press(page, "Create")
    press(page, "Add house bots")
    page.get_by_label("house:strong").fill("1")
    answer(page, "Enrol")
    tournament = page.url.rpartition("/")[2]
    server.operate("POST", f"/tournaments/{tournament}/actions/enrol", names=["s1"])
    expect(page.locator(".check-in li")).to_have_text(
        [f"{student['pseudonym']}Student One, s1offline", "house:strongonline", "house:randombaseline"]
    )
    server.operate("POST", f"/tournaments/{tournament}/actions/start")
    wait_until(lambda: board(server, tournament)["matches"] == 2)  # The student is waited for.
    expect(page.locator(".contest-progress")).to_contain_text("2 of at most 8 matches")
    expect(page.locator(".figures")).to_contain_text("Student One")
    press(page, "Disqualify")
    expect(page.locator("dialog option")).to_contain_text([f"{student['pseudonym']} (Student One, s1)"])
    press(page, "Back")
    open_tab(page, "Results")
    expect(page.locator(".totals thead th")).to_have_text(["Entrant", "house:random"])

    match = server.get(f"/api/tournaments/{tournament}/matches").json()[0]["match"]
    page.goto(f"{visitors.url}/m/{match}")
    expect(page.locator(".board")).to_be_visible()
    page.set_viewport_size(WALL["viewport"])
    page.goto(f"{visitors.url}/t/{tournament}?projector")
    expect(page.locator(".wall")).to_contain_text("Tier 1(1–2)")
    expect(page.locator("main")).not_to_contain_text("Student")

    visitors.tolerated = "403"
    stranger = visitors.open(f"/t/{tournament}", device=SMALL_PHONE, locale="de")
    expect(stranger.locator(".figures thead th:visible")).to_contain_text(["Spanne", "Stufe"])
    expect(stranger.locator("main")).not_to_contain_text("Student")
    visitors.inspect(stranger, "gauntlet-standings")
    stranger.goto(f"{visitors.url}/m/{match}")
    expect(stranger.locator("main")).to_contain_text("nur die Turnierleitung")
