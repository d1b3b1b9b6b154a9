"""Times a command, a request or a page."""

import resource
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.figures import Figure
from benchmarks.servers import ENVIRONMENT, PATIENCE, TURNHALL, Server
from benchmarks.wide.pings import pinging


def _commands_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(server: Server | None, what: str, act: Callable[[], object]) -> Figure:
    """Without a server, this process's own time counts too."""
    own_cpu = server.cpu if server else time.process_time
    with pinging(server.port) if server else nullcontext("") as pings:
        cpu, began = own_cpu() + _commands_cpu(), time.monotonic()
        act()
        cpu, seconds = own_cpu() + _commands_cpu() - cpu, time.monotonic() - began
    return Figure(what, cpu * 1e3, "ms", beside=f"waited {seconds:.2f} s" + (f", {pings}" if pings else ""))


def command(server: Server | None, what: str, *arguments: str | Path) -> Figure:
    line = [*TURNHALL, *map(str, arguments), *(["--data", str(server.data)] if server else [])]

    def run() -> None:
        done = subprocess.run(line, env=ENVIRONMENT, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{what}: {done.stderr}")

    return timed(server, what, run)


def request(server: Server, what: str, path: str) -> Figure:
    return timed(server, what, partial(server.operate, "GET", path))


def page(browser: Browser, server: Server | None, what: str, url: str, shown: str, token: str = "") -> Figure:
    """Until the selector `shown` is there, with nothing cached. The browser's work is only in the wait."""
    with browser.new_context() as context:
        tab = context.new_page()
        for key in ("token", "login") if token else ():
            tab.add_init_script(f"localStorage.setItem('turnhall:/:{key}', '{token}')")

        def load() -> None:
            tab.goto(url, wait_until="commit")
            tab.locator(shown).first.wait_for(timeout=PATIENCE * 1e3)

        return timed(server, what, load)


@contextmanager
def browsing() -> Iterator[Browser]:
    path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.1)
