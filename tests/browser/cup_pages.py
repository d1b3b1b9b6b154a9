"""What people do on a cup's screens, for any test that has `visitors`."""

from playwright.sync_api import expect


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def confirm(page, answer):
    press(page.get_by_role("dialog"), answer)
    expect(page.locator("dialog")).to_have_count(0)


def open_cup_form(visitors, name, game, format="knockout", **settings):
    """From the front page."""
    page = visitors.named(name, **settings)
    page.locator("a[href='tournaments?new=cup']").click()
    page.locator("dialog [name=game]").select_option(game)
    page.locator("dialog [name=format]").select_option(format)
    return page


def create_cup(page, **options):
    """Submits the open form, with these of the game's options or `best_of`, and returns the cup's path."""
    if options:
        page.locator("dialog details").evaluate("more => more.open = true")
    for name, value in options.items():
        page.locator(f"dialog [name={name}]").fill(str(value))
    page.locator("dialog form > .row > .primary").click()
    expect(page.locator(".qr")).to_be_visible()
    return "/t/" + page.url.rpartition("/")[2]


def join_cup(visitors, path, name, **settings):
    page = visitors.open(path, **settings)
    page.locator(".join-card input").fill(name)
    page.keyboard.press("Enter")
    expect_stage(page, "not_started")
    return page


def start_cup(host):
    host.locator(".contest-controls [data-key=run]").click()
    host.locator("dialog .primary").click()
    expect(host.locator("dialog")).to_have_count(0)


def stage_of(page):
    """The stage of the next step that the page shows, on the cup's page or under a result, or None."""
    return page.evaluate("document.querySelector('.step-card:not([hidden])')?.dataset.stage")


def expect_stage(page, stage):
    expect(page.locator(f".step-card[data-stage={stage}]")).to_be_visible()


def say_ready(page):
    page.locator(".step-card[data-stage=needs_ready] [data-key=ready]").click()


def call_to(page, path):
    """The link in the bar at the top of any other page."""
    return page.locator(f".calls a[href='{path.removeprefix('/')}']")


def expect_match(*pages):
    for page in pages:
        expect(page.locator(".table:has(> .result[hidden]) .board")).to_be_visible()


def resign(page):
    press(page, "Resign")
    confirm(page, "Resign")


def play_match(winner, loser):
    for page in (winner, loser):
        say_ready(page)
    expect_match(winner, loser)
    resign(loser)


def remove_player(host, name):
    press(host, "Remove a player")
    host.get_by_role("dialog").get_by_role("combobox").select_option(name)
    confirm(host, "Remove")
