"""Tournaments, ladders and accounts, as entrants, organisers and onlookers use them."""

import csv
import itertools
import json
import re
import threading
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from tests.browser import cup_pages as cup
from tests.browser.cup_pages import press
from tests.browser.visitors import DESKTOP, PHONE
from tests.support.proxy import sub_path_proxy
from tests.support.server import Server, wait_until
from turnhall import Refused
from turnhall.client import BotClient
from turnhall.games.memory import Memory
from turnhall.house_bots import house_bots

HOSTILE = "<img src=x onerror=alert(1)>"
WIDE = "W" * 32
SLOW = {"move_seconds": 600}
WALL = {"viewport": {"width": 1920, "height": 1080}}
SERIAL = itertools.count(1)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"))
    yield running
    running.close()


@pytest.fixture(scope="module")
def bots(server):
    """The names of six accounts whose bots play whatever they are given."""
    tokens = accounts(server, HOSTILE, WIDE, "Heron", "Lynx", "Otter", "Wren")

    def play(token, level):
        with suppress(Refused):  # its token is revoked at the end
            for _ in BotClient(house_bots(Memory)[level], server.url, token=token, concurrency=4).play():
                pass

    levels = itertools.cycle(["strong", "random"])
    threads = [
        threading.Thread(target=play, args=pair, daemon=True)
        for pair in zip(tokens.values(), levels, strict=False)
    ]
    for thread in threads:
        thread.start()
    wait_until(lambda: set(tokens) <= connected(server))
    yield list(tokens)
    for name in tokens:
        server.operate("POST", "/tokens", username=name)
    for thread in threads:
        thread.join(30)


def accounts(server, *names):
    rows = server.operate("POST", "/roster", csv="\n".join(["username", *names])).json()
    return {row["username"]: row["token"] for row in rows}


def connected(server):
    return {row["username"] for row in server.operate("GET", "/accounts").json() if row["connected"]}


def organiser(server):
    return server.operate("POST", "/organisers", username=f"Organiser {next(SERIAL)}").json()["token"]


def logged_in(visitors, token, path=None, **settings):
    page = visitors.open(f"/account#token={token}", **settings)
    expect(page.locator(".page-heading")).to_be_visible()
    if path:
        page.goto(visitors.url + path)
    return page


def board(server, tournament):
    return server.get(f"/api/tournaments/{tournament}").json()


def started(server, names, **terms):
    terms = {"game": "memory", "name": "Spring final", "options": {"side": 4, **SLOW}} | terms
    tournament = server.operate("POST", "/tournaments", **terms).json()["id"]
    for action, given in [("enrol", {"names": list(names)}), ("start", {})]:
        server.operate("POST", f"/tournaments/{tournament}/actions/{action}", **given).raise_for_status()
    return tournament


def finished(server, names, **terms):
    tournament = started(server, names, **terms)
    wait_until(lambda: board(server, tournament)["tournament"]["status"] == "finished")
    return tournament


def pairings(server, tournament):
    return server.get(f"/api/tournaments/{tournament}/pairings").json()


def answer(page, name, reason=None):
    dialog = page.get_by_role("dialog")
    if reason:
        dialog.get_by_label("Reason").fill(reason)
    press(dialog, name)
    expect(page.locator("dialog")).to_have_count(0)  # it loses its role a frame before it is removed


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def stored(page, key):
    return page.evaluate("key => localStorage.getItem(`turnhall:/:${key}`)", key)


def rows_of(download):
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_an_organiser_runs_a_tournament_from_its_form_to_its_exports(visitors, server):
    tokens = accounts(server, "Ada", "Bo", "Cy")
    ada, bo = (server.connect().hello(token=tokens[name]) for name in ("Ada", "Bo"))
    page = logged_in(visitors, organiser(server), "/tournaments", device=DESKTOP)
    press(page, "New tournament")
    page.get_by_role("combobox", name="Game").select_option("memory")
    page.get_by_label("Name", exact=True).fill(HOSTILE)
    page.get_by_text("Game options and clocks").click()
    page.locator("[name=side]").wait_for()
    expect(page.locator("[name=move_seconds]")).to_have_value("5")
    page.locator("[name=move_seconds]").fill("600")
    page.get_by_label("Seconds offline").fill("600")
    visitors.inspect(page, "contest-create")
    press(page, "Create")
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    tournament = page.url.rpartition("/")[2]
    assert board(server, tournament)["tournament"]["options"]["move_seconds"] == 600

    visitors.tolerated = "status of 400"
    press(page, "Start")
    press(page.get_by_role("dialog"), "Start")
    expect(page.get_by_role("alert")).to_have_text("There are too few entrants to start.")
    answer(page, "Back")
    press(page, "Enrol")
    for name in tokens:
        page.get_by_role("checkbox", name=name, exact=True).check()
    answer(page, "Enrol")
    expect(page.locator(".check-in li")).to_have_text(["Cyoffline", "Adaonline", "Boonline"])
    visitors.inspect(page, "contest-check-in")

    press(page, "Start")
    page.get_by_label("At this time").fill("2001-01-01T10:00")
    press(page.get_by_role("dialog"), "Start")
    expect(page.get_by_role("alert")).to_have_text("That time has passed.")
    page.get_by_label("At this time").fill("2099-01-01T10:00")
    answer(page, "Start")
    expect(page.locator(".outlook")).to_contain_text("1 Jan 2099, 10:00")
    press(page, "Start")
    answer(page, "Start")
    expect(page.get_by_role("button", name="Pause")).to_be_focused()
    first = ada.expect("update")["match"]
    expect(page.get_by_role("link", name="Watch")).to_have_attribute("href", f"m/{first}")
    visitors.inspect(page, "contest-running")

    press(page, "Pause")
    answer(page, "Pause", "a fire drill")
    bo.expect("update", lambda update: update.get("paused"))
    press(page, "Resume")
    answer(page, "Resume")
    press(page, "Void")
    answer(page, "Void", "a power cut")
    second = ada.expect("update", lambda update: update["match"] != first)["match"]
    expect(page.get_by_role("link", name="Watch")).to_have_attribute("href", f"m/{second}")

    press(page, "Disqualify")
    page.get_by_role("dialog").get_by_role("combobox").select_option("Cy")
    page.get_by_label("Reason").fill("copied")
    bo.send("resign", match=second)
    expect(page.locator(".figures tbody tr").first).to_contain_text("1–0–0")
    expect(page.get_by_label("Reason")).to_be_focused()
    answer(page, "Disqualify")
    expect(page.locator(".outlook")).to_have_text("Ada wins")
    expect(page.locator(".figures tbody tr").last).to_contain_text("Cydisqualified")

    with page.expect_download() as download:
        press(page, "Standings as CSV")
    assert [row["username"] for row in rows_of(download)] == ["Ada", "Bo", "Cy"]
    open_tab(page, "Results")
    press(page, "Ada – Bo: won, 1")
    expect(page.get_by_role("dialog").get_by_role("link")).to_have_attribute("href", f"m/{second}")
    press(page, "Void")
    answer(page, "Void")
    expect(page.locator(".contest-progress .tag")).to_have_text("Running")
    press(page, "Cancel tournament")
    answer(page, "Cancel tournament", HOSTILE)
    open_tab(page, "Log")
    for text in (HOSTILE, "Cy: copied", "Ada – Bo: a power cut", "a fire drill"):
        expect(page.locator(".acts")).to_contain_text(text)
    expect(page.locator(".acts a").last).to_have_attribute("href", f"m/{first}")
    visitors.inspect(page, "contest-log")

    other_tab = page.context.new_page()
    other_tab.goto(f"{server.url}/account")
    press(other_tab, "Log out")
    expect(other_tab.get_by_role("tab", name="Register")).to_be_visible()
    press(page, "Standings as CSV")
    expect(page.locator(".notice")).to_have_text("Your session has ended. Log in again.")


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_an_onlooker_follows_a_round_robin_to_a_replay(visitors, server, bots, device):
    tournament = finished(server, bots, best_of=3)
    standings = board(server, tournament)["standings"]
    page = visitors.open("/tournaments", device=device)
    link = page.locator(f"[href='t/{tournament}']")
    expect(link).to_be_visible()
    visitors.inspect(page, "contest-list")
    link.click()
    expect(page.locator(".figures tbody th")).to_have_text([row["name"] for row in standings])
    expect(page.locator(".contest-controls > *")).to_have_count(0)
    visitors.inspect(page, "contest-standings")

    open_tab(page, "Ratings")
    expect(page.locator(".plot .band")).to_have_count(3)
    page.get_by_label("Entrant for line 1").select_option(label=standings[-1]["name"])
    mean, _ = server.get(f"/api/tournaments/{tournament}/ratings").json()[standings[-1]["entrant"]][-1]
    shown = page.locator(".rating-chart .tally").first
    wait_until(lambda: abs(float(shown.inner_text().split()[0]) - mean) < 0.051)
    visitors.inspect(page, "contest-ratings")

    open_tab(page, "Results")
    expect(page.locator(".cross-table td > *")).to_have_count(30)
    visitors.inspect(page, "contest-cross-table")
    page.locator(".cross-table").focus()
    for key in ("ArrowDown", "ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    met = {standings[1]["entrant"], standings[2]["entrant"]}
    legs = next(row["legs"] for row in pairings(server, tournament) if set(row["entrants"]) == met)
    replays = page.get_by_role("dialog").get_by_role("link", name="Replay")
    expect(replays).to_have_count(len(legs))
    replays.last.click()
    expect(page).to_have_url(f"{server.url}/m/{legs[-1]['match']}")
    page.go_back()
    expect(page.locator(".cross-table")).to_be_visible()


def test_a_knockout_has_a_bracket_and_a_swiss_has_rounds(visitors, server, bots):
    knockout = finished(server, bots, format="knockout")
    page = visitors.open(f"/t/{knockout}#results", device=DESKTOP)
    expect(page.locator(".bracket h2")).to_have_text(["Round 1", "Round 2", "Final"])
    expect(page.locator(".bracket .bye")).to_have_count(2)
    champion = board(server, knockout)["standings"][0]["name"]
    expect(page.locator(".bracket section").last.locator(".win bdi")).to_have_text(champion)
    visitors.inspect(page, "contest-bracket")

    swiss = finished(server, bots[:5], format="swiss", rounds=2)
    page = visitors.open(f"/t/{swiss}", locale="de")
    expect(page.get_by_role("columnheader", name="Freilose", include_hidden=True)).to_have_count(1)
    press(page, "Heron")
    expect(page.locator(".pairing:visible")).to_contain_text(["Heron", "Heron"])
    page.get_by_label("Ergebnisse von").select_option("")
    page.get_by_role("combobox", name="Runde").select_option("1")
    expect(page.get_by_role("heading", name="Runde 1")).to_be_visible()
    matches = [
        f"m/{leg['match']}" for row in pairings(server, swiss) if row["round"] == 1 for leg in row["legs"]
    ]
    assert [link.get_attribute("href") for link in page.locator(".pairing a:visible").all()] == matches
    visitors.inspect(page, "contest-rounds")


def test_a_larger_table_shows_its_placings(visitors, server, bots):
    tournament = finished(server, bots[:4], seats=3)
    page = visitors.open(f"/t/{tournament}#results")
    last = pairings(server, tournament)[-1]
    expect(page.locator(".pairing").last.locator("li > :last-child")).to_have_text(
        [f"#{rank}" for rank in last["legs"][0]["ranks"]]
    )


def test_sixty_entrants_stay_in_place_as_results_come_and_fit_a_wall(visitors, server, bots):
    tokens = accounts(server, *(f"Student {number}" for number in range(54)))
    tournament = started(server, [*bots, *tokens], no_show_seconds=600)
    wait_until(lambda: board(server, tournament)["decided"] == 15)
    page = visitors.open(f"/t/{tournament}#results", device=DESKTOP)
    table, fetched = page.locator(".cross-table"), []
    expect(table.locator("td > a")).to_have_count(30)
    page.on("request", lambda request: fetched.append(request.url.rpartition("/")[2]))
    table.locator("td > a").last.focus()
    position = table.evaluate("area => [area.scrollLeft, area.scrollTop]")
    assert min(position) > 0
    for _ in range(2):
        page.wait_for_event("request")
    assert set(fetched) == {tournament}

    latecomer = server.connect().hello(token=tokens["Student 7"])
    match = latecomer.expect("update")["match"]
    expect(table.locator("a.running").first).to_have_attribute("href", f"m/{match}")
    latecomer.send("resign", match=match)
    expect(table.locator(f"a.loss[href='m/{match}']")).to_have_text("0")
    expect(table.locator("td > a:focus")).to_have_count(1)
    assert table.evaluate("area => [area.scrollLeft, area.scrollTop]") == position
    visitors.tolerated = "ERR_INTERNET_DISCONNECTED"
    for offline in (True, False):
        page.context.set_offline(offline)
        expect(page.get_by_text("this page may be out of date")).to_be_visible(visible=offline)
    page.close()

    wall = visitors.open(f"/t/{tournament}?projector", device=WALL)
    expect(wall.locator(".wall li")).to_have_count(60)
    expect(wall.locator(".wall li").last).to_be_in_viewport(ratio=0.99)
    expect(wall.locator(".screen .board")).to_be_in_viewport(ratio=0.99)
    expect(wall.locator(":is(a, button, select):visible:not([inert] *)")).to_have_count(0)
    visitors.inspect(wall, "contest-projector-60")
    server.operate("POST", f"/tournaments/{tournament}/actions/cancel")


def test_the_projector_replays_one_match_after_another(visitors, server, bots):
    tournament = finished(server, bots[2:], options={"side": 2, **SLOW})
    wall = visitors.open("/account", device=WALL)
    wall.get_by_role("tablist").wait_for()
    wall.clock.install()
    with sub_path_proxy(server.port, "/hall") as url:
        wall.goto(f"{url}/t/{tournament}?projector")
        caption = wall.locator(".screen > h2")
        first = caption.inner_text()
        visitors.inspect(wall, "contest-projector")
        wait_until(lambda: wall.clock.fast_forward(10_000) or caption.inner_text() != first)
        wall.close()


def test_a_newcomer_registers_looks_after_a_token_and_logs_out(visitors, server):
    visitors.tolerated = "status of (401|409)"
    accounts(server, "Taken")
    page = visitors.open("/account")
    form = page.get_by_role("tabpanel")
    form.get_by_label("Username").fill("Dee")
    form.get_by_label("Password").fill("a long secret")
    press(form, "Log in")
    expect(page.get_by_role("alert")).to_have_text("The username or the password is wrong.")
    open_tab(page, "Register")
    given = {"Username": "Taken", "Password": "a long secret", "First name": "First", "Last name": "Last"}
    for label, text in given.items():
        form.get_by_label(label).fill(text)
    press(page, "Create the account")
    expect(page.get_by_role("alert")).to_contain_text("That name is taken")
    visitors.inspect(page, "account-register")
    form.get_by_label("Username").fill("Dee")
    press(page, "Create the account")

    press(page, "Issue a token")
    token = page.locator("dialog code").first.inner_text()
    expect(page.locator("dialog code").last).to_have_text(
        f"turnhall bot house:strong --url {server.url} --token {token}"
    )
    visitors.inspect(page, "account-token")
    answer(page, "Close")
    assert token not in page.content()
    bot = server.connect().hello(token=token)
    press(page, "Revoke")
    answer(page, "Revoke")
    assert bot.expect("error")["code"] == "bad_token"

    press(page, "Play as this account")
    assert stored(page, "token") == stored(page, "login") is not None
    press(page, "Log out")
    open_tab(page, "Token")
    assert [stored(page, key) for key in ("login", "token", "name")] == [None] * 3
    for wrong in (token, "żółw"):
        form.get_by_label("Token").fill(wrong)
        with page.expect_response("**/api/me"):
            press(form, "Log in")
        expect(page.get_by_role("alert")).to_contain_text("That token does not work")


def test_a_join_link_leaves_the_bot_alone_until_its_owner_plays(visitors, server):
    tokens = accounts(server, "Eve", "Fox")
    bot, rival = (server.connect().hello(token=token) for token in tokens.values())
    tournament = server.operate("POST", "/tournaments", game="memory", options=SLOW).json()["id"]
    server.operate("POST", f"/tournaments/{tournament}/actions/enrol", names=["Fox"])
    page = logged_in(visitors, tokens["Eve"])
    assert (page.url, stored(page, "token")) == (f"{server.url}/account", None)
    page.goto(f"{server.url}/t/{tournament}")
    press(page, "Join")
    press(page, "Withdraw")
    answer(page, "Withdraw")
    expect(page.locator(".check-in li")).to_have_count(1)
    press(page, "Join")
    press(page, "Play in this browser")
    expect(page.get_by_role("dialog")).to_contain_text("takes over from a connected bot")
    assert bot.drain() == []

    answer(page, "Play in this browser")
    assert bot.expect("error")["code"] == "replaced"
    expect(page.locator(".step-card")).to_contain_text("You are in.")
    server.operate("POST", f"/tournaments/{tournament}/actions/start")
    match = rival.expect("update")["match"]
    expect(page).to_have_url(f"{server.url}/r/{rival.code}")
    expect(page.locator(".board")).to_be_visible()
    rival.send("resign", match=match)
    expect(page.locator(".result h2")).to_be_visible()

    page.goto(f"{server.url}/account")
    expect(page.locator(".links li")).to_contain_text("1 match")
    visitors.inspect(page, "account-playing")
    session = stored(page, "login")
    visitors.tolerated = "status of 401"  # a poll may fall between the old session and the new
    press(page, "Replace")
    press(page.get_by_role("dialog"), "Replace")
    new = page.locator("dialog code").first.inner_text()
    assert stored(page, "login") == stored(page, "token") not in (session, new)

    rival.ask("ladder", "pong", game="memory")
    page.goto(f"{server.url}/ladder/memory")
    expect(page.get_by_role("row").filter(has_text="queued")).to_contain_text(re.compile(r"Fox.*\d ± \d"))
    visitors.inspect(page, "ladder")
    page.get_by_role("row").filter(has_text="Eveyou").get_by_role("button").click()
    expect(page.get_by_role("dialog").get_by_role("link")).to_have_attribute("href", f"m/{match}")
    visitors.inspect(page, "ladder-matches")
    page.goto(f"{server.url}/account")
    page.get_by_role("combobox", name="Queue for").select_option("memory")
    rival.expect("update", lambda update: update["match"] != match)
    expect(page).to_have_url(f"{server.url}/r/{rival.code}")
    rival.ask("ladder", "pong", game="memory", queued=False)


def test_joining_a_tournament_of_people_is_enough_to_be_asked_to_play(visitors, server):
    tokens = accounts(server, "Gus", "Hal")
    host = logged_in(visitors, tokens["Gus"], "/tournaments")
    press(host, "New tournament")
    host.get_by_role("combobox", name="Game").select_option("memory")
    host.get_by_label("I take part too").check()
    press(host, "Create")
    cup.expect_stage(host, "not_started")
    tournament = host.url.rpartition("/")[2]
    assert board(server, tournament)["tournament"]["options"]["move_seconds"] == 60
    other = logged_in(visitors, tokens["Hal"], f"/t/{tournament}")
    press(other, "Join")
    cup.expect_stage(other, "not_started")
    cup.start_cup(host)
    cup.play_match(other, host)
    expect(other.locator(".step-card")).to_have_text("You are the champion!")


def test_an_organiser_imports_a_roster_and_reissues_a_token(visitors, server):
    page = logged_in(
        visitors, json.loads((server.data / "operator.json").read_text())["token"], device=DESKTOP
    )
    roster = 'username,firstname,lastname\nr1,Zoë,=1+1\nr2,Student,"Two, ""Jr"""\n'

    def upload(content):
        page.get_by_label("CSV file").set_input_files(
            {"name": "class.csv", "mimeType": "text/csv", "buffer": content}
        )
        press(page, "Import")

    for content, problem in [
        (roster.encode("cp1252"), "not UTF-8"),
        (b"username\nr1\nr1\n", "line 3"),
        (roster.replace("ë", "e").encode("utf-16-le"), "not UTF-8"),
    ]:
        upload(content)
        expect(page.get_by_role("alert")).to_contain_text(problem)
    with page.expect_download() as download:
        upload(roster.encode("utf-8-sig"))
    first, second = rows_of(download)
    assert [first["firstname"], first["lastname"], second["lastname"]] == ["Zoë", "'=1+1", 'Two, "Jr"']
    assert first["link"] == f"{server.url}/account#token={first['token']}"

    bot = server.connect().hello(token=first["token"])
    visitors.inspect(page, "account-organiser")
    page.get_by_label("Search").fill("zoë")
    expect(page.locator(".account-list .presence")).to_have_text(["online"])
    press(page, "New token: r1")
    press(page.get_by_role("dialog"), "Replace")
    assert bot.expect("error")["code"] == "bad_token"
    assert server.connect().hello(token=page.locator("dialog code").first.inner_text()).id == bot.id


def test_a_wrong_address_says_what_is_missing(visitors):
    visitors.tolerated = "status of (401|404)"
    page = visitors.open("/t/nonsense")
    expect(page.get_by_role("heading")).to_have_text("There is no tournament at this address.")
    page.goto(f"{visitors.url}/ladder")
    expect(page.get_by_role("heading", level=1)).to_contain_text("ladder")
    page.goto(f"{visitors.url}/ladder/nonsense")
    expect(page.get_by_role("heading")).to_have_text("This server has no such game.")
    page.goto(f"{visitors.url}/account#token=turnhall_0")
    expect(page.get_by_role("alert")).to_contain_text("That token does not work")
    assert "#" not in page.url
