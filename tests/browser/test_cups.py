"""A cup among friends, from the front page to its champion."""

from playwright.sync_api import expect

from tests.browser import cup_pages as cup
from tests.browser.cup_pages import expect_stage, press
from tests.support.server import wait_until

SMALL = {"device": {"viewport": {"width": 320, "height": 568}, "has_touch": True, "is_mobile": True}}


def test_three_friends_play_a_knockout_wherever_they_are_on_the_site(visitors, server):
    host = cup.open_cup_form(visitors, "Ann", "memory", **SMALL)
    host.get_by_text("Game options and clocks").click()
    host.locator("[name=side]").fill("99")
    press(host, "Create")
    expect(host.locator(".options .problem")).to_be_visible()
    visitors.inspect(host, "cup-form")
    path = cup.create_cup(host, side=4)
    options = server.get(f"/api/tournaments/{path[3:]}").json()["tournament"]["options"]
    assert (options["side"], options["move_seconds"]) == (4, 60)
    expect(host.get_by_label("Link", exact=True)).to_have_value(server.url + path)
    expect(host.get_by_role("button", name="Start")).to_be_disabled()

    stranger = visitors.open(path, locale="de", **SMALL)
    expect(stranger.locator(".page-heading")).to_contain_text("ungewertet · Gastgeber: Ann")
    visitors.inspect(stranger, "cup-join")
    stranger.close()
    pages = {"Ann": host} | {name: cup.join_cup(visitors, path, name, **SMALL) for name in ("Bo", "Cy")}
    expect(host.locator(".check-in li")).to_have_count(3)
    visitors.inspect(host, "cup-waiting")
    for name in ("Bo", "Cy"):
        pages[name].goto(server.url)
        expect(pages[name].locator(".your-games")).to_contain_text("Ann\u2019s cupYou are in.")
    cup.start_cup(host)

    drawn = server.get(f"/api/tournaments/{path[3:]}/pairings").json()
    (lucky,), (winner, loser) = (
        [list(pages.values())[entrant] for entrant in row["entrants"]]
        for row in sorted(drawn, key=lambda row: len(row["entrants"]))
    )
    for page in {winner, loser} - {host}:
        expect(cup.call_to(page, path)).to_be_visible()
        visitors.inspect(page, "cup-called")
        cup.call_to(page, path).click()
    cup.say_ready(winner)
    expect_stage(winner, "needs_opponents")
    visitors.inspect(winner, "cup-ready")
    loser.reload()
    expect(loser.locator(".step-card")).to_contain_text("Your match is waiting for you.")
    cup.say_ready(loser)
    cup.expect_match(winner, loser)
    winner.reload()
    cup.expect_match(winner)
    cup.resign(loser)

    expect_stage(loser, "knocked_out")
    expect(winner.get_by_role("button", name="I\u2019m ready")).to_be_in_viewport(ratio=1)
    expect(winner.locator(".bracket .pairing").last).to_contain_text("you")
    visitors.inspect(winner, "cup-result")
    winner.locator(".result > .row > a", has_text="Replay").click()
    loser.reload()
    expect_stage(loser, "knocked_out")
    if lucky is not host:
        cup.call_to(lucky, path).click()
    cup.say_ready(lucky)
    expect(cup.call_to(winner, path)).to_contain_text("Your match is waiting for you.")
    cup.call_to(winner, path).click()
    cup.say_ready(winner)
    cup.expect_match(winner, lucky)
    cup.resign(lucky)

    expect(winner.locator(".step-card")).to_have_text("You are the champion!")
    expect(lucky.locator(".step-card")).to_contain_text("Your place is 2 of 3")
    visitors.inspect(winner, "cup-champion")
    press(loser, "Another cup")
    sequel = cup.create_cup(loser)
    expect(winner.locator(".step-card a")).to_have_attribute("href", sequel[1:])
    winner.reload()
    expect(winner.locator(".step-card .lead")).to_have_text("You are the champion!")
    expect(winner.locator(".bracket")).to_be_visible()
    visitors.inspect(winner, "cup-finished")
    assert server.get("/api/tournaments").json() == server.get("/api/ratings/memory").json() == []


def test_a_round_robin_goes_on_without_those_who_leave_or_are_disqualified(visitors, server):
    host = cup.open_cup_form(visitors, "Ann", "nope", "round-robin", **SMALL)
    path = cup.create_cup(host)
    bo, cy = (cup.join_cup(visitors, path, name, **SMALL) for name in ("Bo", "Cy"))
    press(bo, "Withdraw")
    cup.confirm(bo, "Withdraw")
    press(bo, "Join")
    expect_stage(bo, "not_started")
    late = visitors.open(path, locale="de", **SMALL)
    late.locator(".join-card input").fill("Di\u200b")
    late.keyboard.press("Enter")
    expect(late.get_by_role("alert")).to_contain_text("Zeichen")
    cup.start_cup(host)
    expect(late.locator(".join-card")).to_be_hidden()
    late.close()

    expect(host.locator(".step-card .lead")).to_contain_text(" or ")
    for page in (bo, host):
        cup.say_ready(page)
    cup.expect_match(bo, host)
    server.operate("POST", f"/tournaments/{path[3:]}/actions/disqualify", names=["Bo"]).raise_for_status()
    expect(bo.locator(".step-card")).to_have_text("An organiser has disqualified you.")
    expect(bo.locator(".result")).not_to_contain_text("ended early")
    cy.close()
    cup.say_ready(host)
    expect(host.locator(".step-card")).to_contain_text("Not ready yet: Cy.")
    wait_until(lambda: host.locator(".next-step tbody tr").count() == 3)
    for title in ("Range", "Tier"):
        expect(host.locator(".next-step").get_by_role("columnheader", name=title)).to_be_visible()
    visitors.inspect(host, "cup-round-robin")
    host.get_by_role("link", name="The tournament\u2019s page").click()
    expect_stage(host, "needs_ready")
    for title in ("Range", "Tier"):
        expect(host.get_by_role("columnheader", name=title)).to_be_visible()
    visitors.inspect(host, "cup-hosting")
    wall = visitors.open(f"{path}?projector")
    expect(wall.locator(".wall li").first).to_contain_text("Tier 1(1")
    visitors.inspect(wall, "cup-projector")
    wall.close()
    cup.remove_player(host, "Cy")
    expect(host.locator(".step-card")).to_have_text("You are the champion!")
    host.get_by_role("tab", name="Log").click()
    expect(host.locator(".acts li")).to_contain_text(["RemovedCy", "DisqualifiedBo", "WithdrewBo"])


def test_a_pause_is_shown_at_the_table_and_leads_the_host_back_to_resume(visitors):
    host = cup.open_cup_form(visitors, "Ann", "memory", **SMALL)
    path = cup.create_cup(host)
    players = [cup.join_cup(visitors, path, name, **SMALL) for name in ("Bo", "Cy")]
    press(host, "Withdraw")
    cup.confirm(host, "Withdraw")
    cup.start_cup(host)
    for page in players:
        cup.say_ready(page)
    cup.expect_match(*players)

    press(host, "Pause")
    cup.confirm(host, "Pause")
    host.get_by_role("link", name="Turnhall").click()
    for page in (host, *players):
        expect(cup.call_to(page, path)).to_contain_text("The tournament is paused.")
    visitors.inspect(players[0], "cup-paused")
    cup.call_to(host, path).click()
    press(host, "Resume")
    for page in players:
        expect(cup.call_to(page, path)).to_have_count(0)
