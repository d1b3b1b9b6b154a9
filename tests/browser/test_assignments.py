"""Assignments, as students and their organiser use them."""

import json
import re
from datetime import datetime
from hashlib import sha256
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.assignments.course import RAISES, WORKS, Course
from tests.browser.test_contest_pages import HOSTILE, answer, logged_in, organiser, press, rows_of
from tests.browser.visitors import DESKTOP, SMALL_PHONE
from tests.support.sandbox import needs_bubblewrap
from turnhall import limits
from turnhall.runner import packing

SOURCE = Path(packing.__file__).parents[1]
STATIC = SOURCE / "web" / "static"
ROSTER = """username,firstname,lastname,group
s1,Student,One,A
s2,Student,Two,A
s3,Student,Three,
s4,Student,Four,"""
SMALL = {"options": {"side": 2}}


@pytest.fixture
def server(start_server, request):
    return start_server(**getattr(request, "param", {}))


def choose(within, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    within.locator("[type=file][multiple]").set_input_files(file)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def drop(page, path):
    """As from the desktop, which a script in the page cannot imitate for a folder."""
    zone = page.locator(".drop-zone")
    zone.scroll_into_view_if_needed()
    box, browser = zone.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send(
            "Input.dispatchDragEvent", {"type": step, "x": box["x"] + 20, "y": box["y"] + 20, "data": data}
        )


def test_every_refusal_has_words():
    files = [
        *(SOURCE / "hall/assignments").glob("*.py"),
        SOURCE / "cli/server/own_worker.py",
        SOURCE / "web/routes/assignments.py",
    ]
    files += [SOURCE / f"hall/api/{name}.py" for name in ("assignments", "hand_ins", "workers")]
    code = "\n".join(file.read_text("utf-8") for file in files)
    causes = set(re.findall(r'Refused\(\s*Code\.\w+,.*?"(\w+)"\s*\)', code))
    folders = [STATIC / "words" / folder for folder in ("", "contest", "assignments")]
    keys = {key for folder in folders for key in json.loads((folder / "en.json").read_text("utf-8"))}
    assert {"deadline_passed", "no_grades_yet", "cannot_confine"} <= causes
    assert {f"refusal.{cause}" for cause in causes} <= keys


@pytest.mark.parametrize("server", [{"PATH": ""}], indirect=True)
def test_without_bubblewrap_the_form_shows_the_remedy(visitors, server):
    visitors.tolerated = "403"
    page = logged_in(visitors, organiser(server), "/assignments", locale="de")
    press(page, "Neue Aufgabe")
    page.locator("[name=game]").select_option("bomberman")  # Its defaults are outside the bounds for people.
    page.locator("dialog .primary").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("sicher.*install bubblewrap", re.S))


@needs_bubblewrap
def test_a_student_hands_in_sees_the_verdict_and_meets_the_deadline(visitors, server, tmp_path):
    visitors.tolerated = "403"
    course = Course(server, ROSTER, name=HOSTILE, **SMALL)
    page = logged_in(visitors, course.tokens["s1"], device=SMALL_PHONE)
    command = f"turnhall submit {course.id} mybot/ --url {server.url} --token {course.tokens['s1']}"
    expect(page.locator("code", has_text="turnhall submit")).to_have_text(command)
    expect(page.get_by_role("navigation")).to_contain_text("Assignments")
    page.get_by_role("link", name=HOSTILE).click()
    expect(page.get_by_text("Team A")).to_be_visible()
    own = page.evaluate("import('./static/assignments/files.js').then((module) => ({ ...module }))")
    assert set(own["LITTER"]) == packing._LITTER
    assert (own["UPLOAD_BYTES"], own["IMPORT_BYTES"]) == (limits.UPLOAD_BYTES, limits.IMPORT_BYTES)
    assert own["MOST_FILES"] == limits.HAND_IN_FILES

    choose(page, "bot.py", f"print('{HOSTILE}')\n{RAISES.format('one')}".encode())
    expect(page.get_by_role("group", name="What went wrong")).to_contain_text("secret_of_one")
    expect(page.get_by_role("group", name="What the bot printed")).to_contain_text(HOSTILE)
    expect(page.get_by_text("No version counts so far.")).to_be_visible()
    visitors.inspect(page, "assignment-broken")
    press(page, "Output: Against house:random")
    expect(page.get_by_role("dialog")).to_contain_text("secret_of_one")
    answer(page, "Close")

    litter = {".git/HEAD": "x", "env/pyvenv.cfg": "x", "env/lib/large.py": "x"}
    folder = write(tmp_path / "mybot", {"bot.py": WORKS, "data/empty": "", **litter})
    with page.expect_request("**/hand-ins") as sent:
        page.locator("[webkitdirectory]").set_input_files(folder)
    assert set(sent.value.post_data_json["files"]) == {"bot.py", "data/empty"}
    expect(page.get_by_text("Version 2 counts.")).to_be_visible()
    expect(page.locator(".hash")).to_contain_text(sha256(packing.pack(folder)).hexdigest())
    drop(page, folder)
    expect(page.get_by_text("the same code as version 2")).to_be_visible()
    with page.expect_download() as download:
        press(page, "Download: Version 2")
    assert download.value.path().read_bytes() == packing.pack(folder)

    with (folder / "weights").open("wb") as weights:
        weights.truncate(limits.UPLOAD_BYTES)
    drop(page, folder)
    expect(page.get_by_role("alert")).to_contain_text("the limit is 16 MiB, so nothing was sent")

    server.operate("POST", f"{course.path}/deadline", at=1e9).raise_for_status()
    choose(page, "bot.py", WORKS.encode())
    expect(page.locator(".drop-zone + .problem")).to_contain_text("The time to hand in has ended")
    page.get_by_role("link", name=re.compile("^Replay")).click()
    expect(page.locator(".room-heading")).to_contain_text("(version 2, ")


@needs_bubblewrap
def test_an_organiser_goes_from_the_form_to_the_grades(visitors, server, tmp_path):
    visitors.tolerated = "400|403|404"  # A poll can cross with the deletion.
    server.operate("POST", "/roster", csv=ROSTER, class_name="Games").raise_for_status()
    server.operate("POST", "/roster", csv="username\nanother", class_name="Other").raise_for_status()
    page = logged_in(
        visitors, organiser(server), "/assignments", device=DESKTOP | {"timezone_id": "Asia/Tokyo"}
    )
    press(page, "Add a worker")
    page.get_by_label("The machine’s name").fill("lab")
    press(page, "Issue a token")
    expect(page.locator("dialog code")).to_contain_text(
        f"turnhall worker --url {server.url} --token turnhall-"
    )
    page.keyboard.press("Escape")
    press(page, "Revoke: lab")
    answer(page, "Revoke")
    assert server.operate("GET", "/admin/workers").json() == []

    press(page, "New assignment")
    page.locator("[name=class]").select_option("Games")
    page.locator("[name=game]").select_option("memory")
    page.get_by_label("Deadline").fill("2199-03-01T14:00")
    page.get_by_label("The final is played against").select_option("House bots")
    page.get_by_label("house:strong").uncheck()
    page.get_by_label("practise").uncheck()
    press(page, "Create")
    expect(page.locator(".deadline")).to_contain_text("1 Mar 2199, 14:00")
    (created,) = server.operate("GET", "/assignments").json()
    assert (created["against"], created["practice"]) == (["house:random"], False)
    assert created["deadline"] == datetime.fromisoformat("2199-03-01T14:00+09:00").timestamp()
    press(page, "Move the deadline")
    expect(page.get_by_label("Deadline, or leave")).to_have_value("2199-03-01T14:00")
    answer(page, "Save")
    press(page, "Call the final")
    press(page.get_by_role("dialog"), "Call the final")
    expect(page.get_by_role("alert")).to_contain_text("No hand-in works so far")
    answer(page, "Back")

    names = ("Student One_1_assignsubmission_file/bot.py", "Nobody Known_2_assignsubmission_file/bot.py")
    page.get_by_role("tab", name="Import").click()
    page.locator("[webkitdirectory]").set_input_files(write(tmp_path / "moodle", dict.fromkeys(names, WORKS)))
    expect(page.locator(".imported tbody tr")).to_contain_text(["Nobody on the roster", "Student One, s1"])
    page.get_by_role("tab", name="Class").click()
    page.get_by_label("Search").fill("three")
    expect(page.locator(".class-table tbody tr")).to_have_count(1)
    press(page, "Student Three")
    press(page, "Extend the deadline")
    page.get_by_label("May hand in until").fill("2199-02-01T14:00")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("no extension")
    page.get_by_label("May hand in until").fill("2199-04-01T14:00")
    press(page, "Save")
    expect(page.get_by_text("Due 1 Apr 2199, 14:00")).to_be_visible()
    choose(page.get_by_role("dialog"), "bot.py", WORKS.format("three").encode())
    expect(page.get_by_role("group", name="What the bot printed")).to_contain_text("said by three")
    page.keyboard.press("Escape")
    expect(page.get_by_label("Search")).to_have_value("three")
    expect(page.get_by_text("Students: 4. Handed in: 3. With a version that counts: 3.")).to_be_visible()

    press(page, "Call the final")
    expect(page.get_by_role("dialog")).to_contain_text("will not take part: 1 of 4")
    page.get_by_text("Advanced").click()
    page.get_by_label("Matches in each pairing").fill("1")
    page.get_by_label("Play on until").select_option("No")
    answer(page, "Call the final")
    with page.expect_download() as download:
        press(page, "Download grades.csv")
    states = {row["username"]: row["hand_in"] for row in rows_of(download)}
    assert states == {"s1": "counts", "s2": "counts", "s3": "counts", "s4": "none"}
    visitors.inspect(page, "assignment-organiser")
    page.get_by_role("link", name="Standings of the final").click()
    expect(page.get_by_role("tab")).to_have_text(["Standings", "Results", "Log"])
    first_final = page.url.rpartition("/")[2]
    server.operate("POST", f"/tournaments/{first_final}/actions/disqualify", names=["s3"]).raise_for_status()
    page.get_by_role("link", name="To the assignment").click()
    press(page, "Play the final again")
    page.get_by_label("Let in those whom").check()
    visitors.inspect(page, "assignment-again")
    answer(page, "Play the final again")
    expect(page.get_by_role("link", name="Standings of the final")).not_to_have_attribute(
        "href", f"t/{first_final}"
    )
    with page.expect_download() as download:
        press(page, "Download grades.csv")
    assert {row["status"] for row in rows_of(download)} == {""}
    press(page, "Delete the assignment")
    press(page.get_by_role("dialog"), "Delete the assignment")
    expect(page.get_by_text("No assignments yet.")).to_be_visible()
