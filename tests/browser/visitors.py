import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
SMALL_PHONE = PHONE | {"viewport": {"width": 320, "height": 568}}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
AXE_OPTIONS = {"resultTypes": ["violations"], "preload": False}
COLOUR_RULES = {"runOnly": ["color-contrast", "link-in-text-block"]}
VIOLATIONS = "async (options) => (await axe.run(options)).violations"
SKIP_MILD_RULES = """() => axe.configure({ rules: axe._audit.rules
  .filter((rule) => ["minor", "moderate"].includes(rule.impact))
  .map(({ id }) => ({ id, enabled: false })) })"""
"""A finding has the impact of its rule, so these rules could find nothing serious."""
OWN_HOSTS = re.compile(r"127\.0\.0\.1|\w+\.test")
"""The browser takes any name under .test to loopback, but does not count it as a secure context."""


class Visitors:
    def __init__(self, browser, server, axe):
        self.server = server
        self.url = server.url
        self.errors = []
        self.first_script = None
        """JavaScript that runs before each page's own."""
        self.tolerated = None
        """A pattern for console errors that the test provokes, such as a 404 or a lost link."""
        self._browser = browser
        self._axe = axe
        self._contexts = []

    def open(self, path="/", device=PHONE, dark=False, locale="en-GB"):
        context = self._browser.new_context(**device, locale=locale, color_scheme="dark" if dark else "light")
        context.set_default_timeout(30_000)
        self._contexts.append(context)
        if self.first_script:
            context.add_init_script(self.first_script)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and self._error(message.text))
        page.on("pageerror", lambda error: self._error(error.stack))
        # Hearing of every request is slow. The browser can find other files, but no other host.
        page.on("request" if self.url.startswith("file:") else "requestfailed", self._check_host)
        page.goto(self.url + path)
        return page

    def named(self, name, **settings):
        """On the front page, with a name typed in."""
        page = self.open(**settings)
        page.locator("input[name=name]").fill(name)
        return page

    def against_bots(self, game, name="Ada", **settings):
        page = self.named(name, **settings)
        page.locator(f"[data-game={game}] .primary").click()
        expect(page.locator(".board")).to_be_visible()
        return page

    def host(self, game, name="Ada", password="", **settings):
        """In a new room's lobby."""
        page = self.named(name, **settings)
        page.locator(f"[data-game={game}] .row button").first.click()
        page.locator("dialog input").nth(1).fill(password)
        page.locator("dialog .primary").click()
        expect(page.locator(".lobby")).to_be_visible()
        return page

    def join(self, code, name, **settings):
        """By the room's link."""
        page = self.open(f"/r/{code}", **settings)
        page.locator("input[name=name]").fill(name)
        page.keyboard.press("Enter")
        return page

    def inspect(self, page, name):
        """No serious axe findings and no sideways scrolling, light or dark.

        With TURNHALL_SCREENSHOTS naming a folder, a picture of each goes there.
        """
        if not page.evaluate("'axe' in window"):
            page.evaluate(self._axe)
            page.evaluate(SKIP_MILD_RULES)
        was_dark = page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
        # A theme changes only colours, so the other rules are run once.
        schemes = ("light", "dark") if was_dark else ("dark", "light")
        for scheme, rules in zip(schemes, (COLOUR_RULES, {}), strict=True):
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            if folder := os.environ.get("TURNHALL_SCREENSHOTS"):
                page.screenshot(
                    path=Path(folder) / f"{name}-{page.viewport_size['width']}-{scheme}.png", full_page=True
                )
            findings = page.evaluate(VIOLATIONS, AXE_OPTIONS | rules)
            serious = [finding for finding in findings if finding["impact"] in ("serious", "critical")]
            assert [(finding["id"], finding["nodes"][0]["html"][:200]) for finding in serious] == []
        page.emulate_media(reduced_motion="null")
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]

    def close(self):
        for context in self._contexts:
            context.close()

    def _error(self, text):
        if not (self.tolerated and re.search(self.tolerated, text)):
            self.errors.append(text)

    def _check_host(self, request):
        is_own = request.url.startswith(("data:", self.url + "/"))
        if not is_own and not OWN_HOSTS.fullmatch(urlsplit(request.url).hostname):
            self.errors.append(f"asked for {request.url}")


def room_code(page):
    return re.search(r"/r/(\w+)", page.url)[1]


def set_option(page, name, value):
    """As the host, in the lobby."""
    control = page.locator(f".options [name={name}]")
    control.fill(str(value))
    control.press("Tab")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


class Outage:
    """Cuts a page off from the server, until `end`."""

    def __init__(self, page):
        self._page = page
        page.evaluate("""() => new Promise((cut) => {
          const [send, Real] = [WebSocket.prototype.send, WebSocket];
          window.WebSocket = class { close() {} };
          window.endOutage = () => { window.WebSocket = Real; };
          Real.prototype.send = function () { Real.prototype.send = send; this.close(); cut(); };
          dispatchEvent(new Event("online"));
        })""")
        expect(page.locator(".notice")).to_contain_text("Reconnecting")

    def end(self, wake=True):
        self._page.evaluate("wake => { endOutage(); if (wake) dispatchEvent(new Event('online')); }", wake)
