import signal
import subprocess

from playwright.sync_api import expect

from tests.browser.visitors import DESKTOP, SMALL_PHONE
from tests.support.server import TURNHALL, environment


def test_all_seats_are_shown_and_a_saved_change_reloads_the_same_match(visitors, make_game):
    package, variables = make_game("stones")
    rules = package / "turnhall_stones" / "__init__.py"
    original = rules.read_text()
    visitors.tolerated = "WebSocket connection|Failed to load resource"
    command = [*TURNHALL, "dev", "stones", "--port", "0"]
    env = environment(**variables, PYTHONDONTWRITEBYTECODE="1")
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as dev:
        try:
            visitors.url = dev.stdout.readline().split()[1]
            page = visitors.open("", device=DESKTOP)
            expect(page.locator(".board")).to_have_count(3)
            page.get_by_label("Seat 0").get_by_role("button", name="2").click()
            expect(page.get_by_label("Seat 1").get_by_role("button", name="2")).to_be_visible()
            visitors.inspect(page, "dev")
            page.set_viewport_size(SMALL_PHONE["viewport"])
            assert page.locator("h1").bounding_box()["height"] < 30  # The title is on one line.

            rules.write_text(original.replace('{"taken": self.taken', '{"gone": self.taken'))
            expect(page.get_by_label("Spectator").locator(".plain-view")).to_contain_text("gone2")
            rules.write_text("broken(")
            expect(page.locator(".problem")).to_contain_text("cannot be loaded")
            rules.write_text(original)
            expect(page.get_by_label("Spectator").locator(".plain-view")).to_contain_text("taken2")
            rules.write_text(original.replace('{"taken": self.taken', '{"taken": self.misspelt'))
            expect(page.get_by_label("Seat 0")).to_contain_text("do not fit the new code")
            rules.write_text(original)
            expect(page.get_by_label("Spectator").locator(".plain-view")).to_contain_text("taken2")
        finally:
            visitors.close()
            dev.send_signal(signal.SIGINT)
