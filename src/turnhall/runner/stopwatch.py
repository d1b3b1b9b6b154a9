"""Times a bot so that a busy machine costs it nothing: the wall clock, less its waits for the core.

Linux counts, for each thread, how long it has run and how long it has been ready while another had the core.
A wait for a bot that is not quick is cut into stretches, and these figures are read after each. Then:

- Only time in which none of the bot's threads ran can be excused. So it always pays for its processor time.
- A thread must have waited for longer than its siblings ran. So waiting for each other gains nothing.
- Linux adds a wait when it ends. So time that no wait explains yet is held in doubt, in the bot's favour,
  and is charged as soon as the bot is seen to sleep or to answer.
- A thread that begins or ends in a stretch may have run unseen, so that stretch is charged in full. Stretches
  are of random length, so that none can live between two readings by design.
- Once the bot has answered, it is the runner that waits for the core, and that is excused too.

Where the figures cannot be read, nothing is excused.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from random import Random
from time import monotonic
from typing import NamedTuple

_STRETCH_SECONDS = (0.005, 0.025)
_BEYOND_PROOF = 3
"""Waits are believed up to this many times the part that sibling threads cannot have caused."""
_MOST_SLOWDOWN = 50
"""A wait is excused for at most so many times its limit, or this many seconds, so that every match ends."""

_random = Random()


class ThreadTimes(NamedTuple):
    """One thread's seconds since it began, and whether it wants the core now."""

    ran: float = 0.0
    waited: float = 0.0
    is_ready: bool = False


Threads = dict[str, ThreadTimes]
_NEW = ThreadTimes()


class Stopwatch:
    """Times the waits for one program. For a quick one, the caller only sets `began` and `charged`."""

    def __init__(self, read_threads: Callable[[], Threads]) -> None:
        self.began = monotonic()
        """When the present wait began."""
        self.charged = 0.0
        """The sum of the waits that are over."""
        self.due = 0.0
        """When `look` should be called again."""
        self._read_threads = read_threads
        self._threads: Threads = {}
        self._looked = self._our_waits = self._charged_when_read = 0.0
        self._excused = self._in_doubt = 0.0

    def look(self, limit: float, answered: bool = False) -> tuple[float, float]:
        """The time on the wall clock, and how much of the present wait is not charged."""
        before, threads, our_waits = self._threads, self._read_threads(), _our_waits()
        now = monotonic()
        ran, waited = _ran_and_waited(before, threads)
        if answered:
            waited += our_waits - self._our_waits
        if self._looked <= self.began:
            # The last reading is from an earlier wait, and the quick ones since then are paid for.
            unpaid = max(ran - max(self.charged - self._charged_when_read, 0.0), 0.0)
            self._excused, self._in_doubt = 0.0, now - self.began - unpaid
        elif threads.keys() == before.keys():
            self._in_doubt += now - self._looked - ran
        else:
            self._in_doubt = 0.0
        explained = max(min(waited, self._in_doubt), 0.0) if threads else 0.0
        self._excused += explained
        self._in_doubt -= explained
        if answered or not any(times.is_ready for times in threads.values()):
            self._in_doubt = 0.0
        excused = min(self._excused + max(self._in_doubt, 0.0), _MOST_SLOWDOWN * max(limit, 1.0))
        self._threads, self._our_waits, self._looked = threads, our_waits, now
        self._charged_when_read = self.charged + now - self.began - excused
        self.due = now + _random.uniform(*_STRETCH_SECONDS)
        return now, excused


def _ran_and_waited(before: Threads, after: Threads) -> tuple[float, float]:
    """How long the threads have run between two readings, and how long they have waited for others."""
    runs = [times.ran - before.get(name, _NEW).ran for name, times in after.items()]
    waits = [times.waited - before.get(name, _NEW).waited for name, times in after.items()]
    ran = sum(runs)
    proven = sum(max(wait - (ran - run), 0.0) for run, wait in zip(runs, waits, strict=True))
    # The proof misses much for threads that take turns, as Python's do. On an idle core it stays at nothing.
    return ran, min(sum(waits), _BEYOND_PROOF * proven)


def threads_of(processes: Iterable[str], proc: str = "/proc") -> Threads:
    threads = {}
    for process in processes:
        with suppress(FileNotFoundError, ProcessLookupError):  # It has ended, or this is not Linux.
            for name in os.listdir(folder := f"{proc}/{process}/task"):  # noqa: PTH208
                with suppress(FileNotFoundError, ProcessLookupError):
                    is_ready = _read(f"{folder}/{name}/stat").rpartition(b") ")[2].startswith(b"R")
                    threads[name] = ThreadTimes(*_seconds_in(f"{folder}/{name}/schedstat"), is_ready)
    # A kernel that keeps no such figures has no file, or zeros.
    return threads if any(times.ran for times in threads.values()) else {}


def _our_waits() -> float:
    try:
        return _seconds_in("/proc/thread-self/schedstat")[1]
    except FileNotFoundError:
        return 0.0


def _seconds_in(schedstat: str) -> tuple[float, float]:
    ran, waited, _ = _read(schedstat).split()
    return int(ran) / 1e9, int(waited) / 1e9


def _read(path: str) -> bytes:
    file = os.open(path, os.O_RDONLY)
    try:
        return os.read(file, 512)
    finally:
        os.close(file)
