"""Importing a class in the browser, and what a student's link shows."""

import json
import re
from pathlib import Path
from string import Formatter

from playwright.sync_api import expect

from tests.browser.test_contest_pages import DESKTOP, answer, logged_in, organiser, press, rows_of
from tests.support.grade_books import CANVAS, cells_of, workbook
from turnhall.hall.accounts.roster_remarks import WORDING

WORDS = Path(__file__).parents[2] / "src/turnhall/web/static/words/roster"


def choose(page, content):
    page.locator("[type=file]").set_input_files({"name": "class", "mimeType": "text/csv", "buffer": content})


def test_every_fault_and_note_has_words_that_use_only_its_values():
    words = json.loads((WORDS / "en.json").read_text("utf-8"))
    assert {key.removeprefix("remark.") for key in words if key.startswith("remark.")} == set(WORDING)
    for cause, english in WORDING.items():
        values = {name for _, name, _, _ in Formatter().parse(english)} | {"field"}
        assert set(re.findall(r"\{(\w+)\}", words[f"remark.{cause}"])) <= values


def test_an_organiser_sees_what_is_understood_and_names_the_teams(visitors, server):
    page = logged_in(visitors, organiser(server), device=DESKTOP)
    choose(page, workbook(Grades=cells_of(CANVAS)))
    expect(page.get_by_role("combobox", name=re.compile("^Username"))).to_have_value("SIS Login ID")
    expect(page.locator(".roster-people tbody tr")).to_have_count(2)
    page.get_by_role("combobox", name=re.compile("^Team")).select_option("Section")
    expect(page.get_by_text("“Section” makes teams")).to_be_visible()
    visitors.inspect(page, "roster-preview")
    with page.expect_download() as download:
        press(page, "Import")
    first, second = rows_of(download)
    assert (first["username"], first["SIS User ID"]) == ("s501", "0071")
    row = page.locator(".account-list li", has_text="s501")
    expect(row).to_contain_text(f"Student One · {first['pseudonym']} · team CS 1 · token not used yet")

    server.connect().hello(token=first["token"])
    press(page, "Replace unused tokens")
    with page.expect_download() as download:
        answer(page, "Replace")
    (again,) = rows_of(download)
    assert (again["username"], list(again)) == ("s502", list(second))
    server.connect().hello(token=again["token"])

    server.operate("POST", "/roster", csv="username\nplain")
    press(page, "Give pseudonyms")
    answer(page, "Give them")
    expect(page.get_by_text("New pseudonyms: 1.")).to_be_visible()
    press(page, "From the roster: s501")
    expect(page.get_by_role("dialog")).to_contain_text("0071")


def test_faults_are_in_the_readers_language_with_their_lines(visitors, server):
    visitors.tolerated = "status of 400"
    page = logged_in(visitors, organiser(server), locale="de-DE")
    choose(page, "Name;Platz\nZoë;1\nZoë;2\n".encode("cp1252"))
    expect(page.get_by_role("alert")).to_contain_text("weder UTF-8-Text")
    page.get_by_label("Kodierung").select_option("windows-1252")
    expect(page.get_by_role("alert")).to_contain_text("Zeile 3: „Zoë“ steht schon in Zeile 2.")
    visitors.inspect(page, "roster-faults")
    page.get_by_role("combobox", name=re.compile("^Benutzername")).select_option("Platz")
    expect(page.get_by_text("Anzulegende Konten: 2.")).to_be_visible()

    page = visitors.open("/account", locale="de-DE")
    page.get_by_role("tab").nth(1).click()
    form = page.get_by_role("tabpanel")
    for name, text in {"username": "new", "password": "secret", "firstname": "A", "lastname": " "}.items():
        form.locator(f"[name={name}]").fill(text)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Der Nachname ist leer oder zu lang.")


def test_a_students_link_shows_commands_with_their_token_until_they_log_out(visitors, server):
    (row,) = server.operate("POST", "/roster", csv="linked@example.org").json()
    page = logged_in(visitors, row["token"])
    page.reload()
    commands = page.locator("main .copy-box code")
    ending = f" --url {server.url} --token "
    starts = ["turnhall submit ASSIGNMENT mybot/", "turnhall bot house:strong"]
    expect(commands).to_have_text([start + ending + row["token"] for start in starts])
    visitors.inspect(page, "account-student")

    other_tab = page.context.new_page()
    other_tab.goto(f"{server.url}/account")
    expect(other_tab.get_by_text("only while this log-in lasts")).to_be_visible()
    server.connect().hello(token=other_tab.locator("main .copy-box code").first.inner_text().split()[-1])
    other_tab.close()

    press(page, "Replace")
    expect(page.get_by_role("dialog")).to_contain_text("The link that came with the old token stops working")
    press(page.get_by_role("dialog"), "Replace")
    token = page.get_by_role("group", name="Link to log in").locator("code").inner_text().partition("=")[2]
    page.keyboard.press("Escape")
    expect(commands).to_have_text([start + ending + token for start in starts])
    press(page, "Log out")
    expect(page.get_by_role("tab").first).to_be_visible()
    assert token not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")
