"""A tournament's page says what it waits for, and the browser's own CSV is as safe as the server's."""

import json

from playwright.sync_api import expect

from tests.browser.test_contest_pages import (
    HOSTILE,
    accounts,
    answer,
    connected,
    logged_in,
    open_tab,
    organiser,
    press,
    started,
)
from tests.contest.test_reports import SPLIT_FORMULAS, formulas
from tests.support.server import wait_until


def test_an_organiser_sees_who_a_voided_match_waits_for_and_settles_it(visitors, server):
    tokens = accounts(server, "Stays", HOSTILE)
    stays, goes = (server.connect().hello(token=token) for token in tokens.values())
    tournament = started(server, tokens)
    match = stays.expect("update")["match"]
    stays.ask("resign", "left", match=match)
    goes.close()
    wait_until(lambda: HOSTILE not in connected(server))
    token = organiser(server)
    for remedy, winner in [("Restore the result", HOSTILE), ("Walkover", "Stays")]:
        server.operate("POST", f"/tournaments/{tournament}/actions/void", match=match).raise_for_status()
        page = logged_in(visitors, token, f"/t/{tournament}")
        expect(page.locator(".caution")).to_contain_text(f"waits for {HOSTILE} to connect")
        if winner == HOSTILE:
            visitors.inspect(page, "contest-voided")
        press(page, remedy)
        answer(page, remedy)
        expect(page.locator(".outlook")).to_have_text(f"{winner} wins")
        expect(page.locator(".caution")).to_have_count(0)
    open_tab(page, "Log")
    for text in ("Result restored", "Stopped waiting"):
        expect(page.locator(".acts")).to_contain_text(text)


def test_the_page_says_why_a_tournament_is_on_hold(visitors, start_server):
    server = start_server(plugins=True)
    tournament = started(server, accounts(server, "One", "Two"), game="tictactoe", options={})
    server.restart(PYTHONPATH="")
    visitors.url = server.url
    for view in ("", "?projector"):
        page = visitors.open(f"/t/{tournament}{view}")
        expect(page.locator(".caution")).to_contain_text("tictactoe is not installed")
        page.goto("about:blank")  # before its server stops


def test_no_piece_of_a_name_in_the_downloaded_tokens_is_a_formula(visitors, server):
    page = logged_in(visitors, json.loads((server.data / "operator.json").read_text())["token"])
    names = [name.replace('"', '""') for name in SPLIT_FORMULAS if ";" in name]
    roster = "username,lastname\n" + "".join(f'u{number},"{name}"\n' for number, name in enumerate(names))
    page.get_by_label("CSV file").set_input_files(
        {"name": "class.csv", "mimeType": "text/csv", "buffer": roster.encode()}
    )
    with page.expect_download() as download:
        press(page, "Import")
    written = download.value.path().read_bytes()
    assert b"x;'=1+1;" in written
    assert formulas(written, ";") == []
