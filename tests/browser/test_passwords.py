"""Logging out, and the screens for passwords."""

from playwright.sync_api import expect

from tests.browser.test_contest_pages import accounts, answer, logged_in, open_tab, organiser, press, stored
from tests.browser.visitors import DESKTOP
from tests.server.test_sessions import log_in, statuses


def type_new(within, password, again=None):
    within.get_by_label("New password", exact=True).fill(password)
    within.get_by_label("Repeat the new password").fill(again or password)


def test_a_student_logs_out_and_their_bot_plays_on(visitors, server):
    token = accounts(server, "Gil")["Gil"]
    bot = server.connect().hello(token=token)
    page = logged_in(visitors, token)
    session = stored(page, "login")
    with page.expect_response("**/api/games"):
        page.goto(f"{server.url}/account#token={token}")
    assert stored(page, "login") == session

    visitors.tolerated = "ERR_FAILED|status of 401"
    page.route("**/api/auth/logout", lambda route: route.abort(), times=1)
    press(page, "Log out")
    expect(page.get_by_role("dialog")).to_contain_text("The session could not be ended")
    answer(page, "Back")
    press(page, "Log out")
    expect(page.get_by_role("tablist")).to_be_visible()
    assert (statuses(server, session, token), bot.drain()) == ([401, 200], [])

    page.evaluate("token => localStorage.setItem('turnhall:/:login', token)", token)
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("Gil")
    assert stored(page, "login") not in (token, session)


def test_a_password_is_chosen_changed_forgotten_and_reset(visitors, server):
    name = "王"
    visitors.tolerated = "status of 401"
    page = visitors.open("/account")
    open_tab(page, "Register")
    for label, text in {
        "Username": name,
        "Password": "first one",
        "First name": "芳",
        "Last name": name,
    }.items():
        page.get_by_role("tabpanel").get_by_label(label).fill(text)
    press(page, "Create the account")
    press(page, "Change password")
    elsewhere, dialog = log_in(server, name, "first one"), page.get_by_role("dialog")
    dialog.get_by_label("Current password").fill("not this")
    for again, problem in [("a slip!", "are not the same"), (None, "The current password is wrong")]:
        type_new(dialog, "second one", again)
        press(dialog, "Save")
        expect(dialog.get_by_role("alert")).to_contain_text(problem)
    visitors.inspect(page, "password-change")
    dialog.get_by_label("Current password").fill("first one")
    answer(page, "Save")
    assert statuses(server, stored(page, "login"), elsewhere) == [200, 401]

    desk = logged_in(visitors, organiser(server), device=DESKTOP)
    press(desk, f"Reset link: {name}")
    press(desk, "Issue the link")
    link = desk.locator("dialog code").inner_text()
    visitors.inspect(desk, "password-link")
    page.goto(link)
    expect(page.get_by_text(f"This link is for the account {name}.")).to_be_visible()
    visitors.inspect(page, "password-reset")
    type_new(page, "third one")
    press(page, "Save and log in")
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    assert page.url == f"{server.url}/account"
    log_in(server, name, "third one")
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("This link has been used")


def test_nobody_is_invited_to_register_where_that_is_closed(start_server, visitors):
    visitors.url = start_server("--no-registration").url
    for path in ("/account", "/assignments"):
        expect(visitors.open(path).get_by_role("tab")).to_have_text(["Log in", "Token"])
