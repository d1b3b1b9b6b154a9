"""How long a bystander waits for the server while it does something else."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import get_context

from benchmarks.wire import guest

_PAUSE_SECONDS = 0.01


@dataclass
class Pings:
    longest: float = 0

    def __str__(self) -> str:
        return f"longest ping {self.longest * 1e3:,.0f} ms"


@contextmanager
def pinging(port: int) -> Iterator[Pings]:
    """From another process, so that this one's work does not count."""
    context, pings, wire = get_context("fork"), Pings(), guest(port)
    longest, done = context.Value("d"), context.Event()
    wire.reply("welcome")

    def ping() -> None:
        while not done.wait(_PAUSE_SECONDS):
            began = time.monotonic()
            wire.request("ping").reply("pong")
            longest.value = max(longest.value, time.monotonic() - began)

    pinger = context.Process(target=ping)
    pinger.start()
    try:
        yield pings
    finally:
        done.set()
        pinger.join()
        wire.socket.close()
    if pinger.exitcode:
        raise RuntimeError("a ping went unanswered")
    pings.longest = longest.value
