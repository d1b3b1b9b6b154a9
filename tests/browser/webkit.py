"""WebKit, the engine of every browser on an iPhone: Debian's WebKitGTK, driven by Selenium under Xvfb."""

import os
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common import (
    ElementClickInterceptedException,
    ElementNotInteractableException,
    StaleElementReferenceException,
)
from selenium.webdriver.common.utils import free_port, is_connectable

from tests.support.server import wait_until

OFFERED = """
const usable = (part) => part.getClientRects().length && !part.matches(":disabled, [aria-disabled=true]");
return [...document.querySelectorAll(arguments[0])].filter(usable);
"""
# WebKit's driver cannot read the console.
NOTE_ERRORS = """
window.errors = [];
console.error = (...parts) => errors.push(parts.join(" "));
addEventListener("error", (event) => errors.push(event.message ?? `${event.target.src} did not load`), true);
addEventListener("unhandledrejection", ({ reason }) => errors.push(String(reason)));
addEventListener("securitypolicyviolation", ({ violatedDirective }) => errors.push(violatedDirective));
"""
REDRAWN = (ElementClickInterceptedException, ElementNotInteractableException, StaleElementReferenceException)


@contextmanager
def running(command, **settings):
    with subprocess.Popen(command, **settings) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def webkit(folder):
    browser = next(Path("/usr/lib").glob("*/webkit2gtk-4.1/MiniBrowser"), None)
    if not (browser and shutil.which("WebKitWebDriver") and shutil.which("Xvfb")):
        pytest.skip("the tests in WebKit need Debian's webkit2gtk-driver and xvfb")
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(browser)
    options.add_argument("--automation")
    with ExitStack() as stack:
        # Xvfb picks a free display, and prints its number once it is ready.
        xvfb = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp"]
        screen = stack.enter_context(running(xvfb, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        variables = {
            "DISPLAY": f":{int(screen.stdout.readline())}",
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "PATH": os.environ["PATH"],
            "NO_AT_BRIDGE": "1",
        }
        port = free_port()
        stack.enter_context(running(["WebKitWebDriver", f"--port={port}"], env=variables))
        wait_until(lambda: is_connectable(port, "127.0.0.1"), "WebKitWebDriver")
        yield Window(stack.enter_context(webdriver.Remote(f"http://127.0.0.1:{port}", options=options)))


class Window:
    def __init__(self, driver):
        self.driver = driver

    def open(self, url):
        self.driver.get(url)
        self.driver.execute_script(NOTE_ERRORS)

    def resize(self, width, height):
        """Sets the size of the page, which is the window's less its toolbar."""
        bars = self.driver.execute_script("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        self.driver.set_window_size(width + bars[0], height + bars[1])

    def offered(self, selector):
        """Those that are shown and enabled."""
        return self.driver.execute_script(OFFERED, selector)

    def find(self, selector):
        return wait_until(lambda: self.offered(selector), selector)[0]

    def try_to_press(self, element):
        """It fails if the page has moved on since the element was found."""
        try:
            element.click()
        except REDRAWN:
            return False
        return True

    def press(self, selector):
        wait_until(lambda: self.try_to_press(self.find(selector)), f"a press on {selector}")

    def picture(self, name):
        if folder := os.environ.get("TURNHALL_SCREENSHOTS"):
            time.sleep(0.5)  # The picture comes from another process, which lags behind the page.
            self.driver.save_screenshot(Path(folder) / f"webkit-{name}.png")

    def errors(self):
        """Those of the present page."""
        return self.driver.execute_script("return errors")
