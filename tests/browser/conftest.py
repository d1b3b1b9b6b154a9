"""A real browser: the system's Chromium, driven by Playwright."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.visitors import Visitors

expect.set_options(timeout=30_000)
AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
HOSTS = "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@pytest.fixture(scope="module")
def chromium():
    path = os.environ.get("TURNHALL_CHROMIUM") or next(
        filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "google-chrome"])), None
    )
    if not path:
        pytest.skip("the browser tests need chromium on the PATH, or TURNHALL_CHROMIUM")
    if not AXE.exists():
        pytest.skip("the browser tests need `npm install`")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", f"--host-resolver-rules={HOSTS}"]
        browser = playwright.chromium.launch(executable_path=path, args=[*flags, "--no-proxy-server"])
        yield browser
        browser.close()


@pytest.fixture
def visitors(chromium, server):
    """People with a browser each. No page may log an error, or ask another host for anything."""
    people = Visitors(chromium, server, AXE.read_text("utf-8"))
    yield people
    people.close()
    assert people.errors == []
