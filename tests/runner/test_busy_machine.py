"""A bot is not charged for the time in which others have its core, and gains nothing by that rule."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.support.sandbox import needs_bubblewrap
from turnhall import limits
from turnhall.runner import stopwatch
from turnhall.runner.cores import one_core
from turnhall.runner.stopwatch import Stopwatch, ThreadTimes

BOT = """
import hashlib, threading, time
def work(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        hashlib.sha256(bytes(50_000))
def in_threads(seconds):
    threads = [threading.Thread(target=work, args=(seconds,)) for _ in range(20)]
    for thread in threads: thread.start()
    for thread in threads: thread.join()
class Bot:
    turns = 0
    def play(self, turn):
        self.turns += 1
        if self.turns == 2:
            %s
        return turn.rng.choice(turn.moves)
"""
MATCH = "memory mine house:random --option side=4 --option move_seconds=0.2 --option bank_seconds=0"


@pytest.fixture
def hogs():
    """Three programs that always want the runner's core."""
    with one_core(os.getpid()), ExitStack() as running:
        for _ in range(3):
            loop = f"while kill -0 {os.getpid()}; do :; done"
            running.callback(
                running.enter_context(subprocess.Popen(["sh", "-c", loop], process_group=0)).kill
            )
        yield


@needs_bubblewrap
def test_other_load_costs_no_move_no_loading_and_no_build(classroom, hogs, monkeypatch):
    monkeypatch.setattr(limits, "BUILD_SECONDS", 0.4)
    build = f"{sys.executable} -ISc 'import time\\nwhile time.process_time() < 0.15: pass'"
    classroom.write({"mine/bot.py": BOT % "work(0.12)" + "work(0.15)", "mine/bot.toml": f'build = "{build}"'})
    row = classroom.standings(f"{MATCH} --load-seconds 0.4")["mine"]
    assert (row["timeouts"], row["forfeits"]) == (0, 0)
    assert row["thinking_ms"] >= 110


@needs_bubblewrap
@pytest.mark.parametrize("turn", ["in_threads(0.25)", "in_threads(0.05); time.sleep(0.25)"])
def test_threads_and_sleep_gain_nothing(classroom, turn):
    classroom.write({"mine/bot.py": BOT % turn})
    assert classroom.standings(MATCH)["mine"]["timeouts"] >= 1


def charged(monkeypatch, *readings, answered=False):
    """What is charged after a reading of the threads each second."""
    clock, threads = iter(range(len(readings) + 1)), iter(readings)
    monkeypatch.setattr(stopwatch, "monotonic", lambda: next(clock))
    monkeypatch.setattr(stopwatch, "_our_waits", lambda: 0.0)
    watch = Stopwatch(lambda: {name: ThreadTimes(*times) for name, times in next(threads).items()})
    for reading in readings:
        now, excused = watch.look(1.0, answered and reading is readings[-1])
    return pytest.approx(now - excused)


def test_a_wait_that_has_not_ended_is_excused_until_the_bot_is_seen_to_sleep(monkeypatch):
    ready = {"a": (0.2, 0.0, True)}
    assert charged(monkeypatch, ready, ready) == 0.2
    assert charged(monkeypatch, ready, ready, {"a": (0.5, 2.5, False)}, answered=True) == 0.5
    assert charged(monkeypatch, ready, ready, {"a": (0.2, 0.0, False)}) == 3


def test_a_stretch_in_which_a_thread_came_or_went_is_charged(monkeypatch):
    assert charged(monkeypatch, {"a": (1, 0, True)}, {"a": (1, 1, True), "b": (0, 0, True)}) == 2


def test_without_figures_the_wall_clock_counts(monkeypatch):
    assert charged(monkeypatch, {}, {}) == 2


def test_a_bot_that_never_gets_the_core_runs_out_of_time_in_the_end(monkeypatch):
    assert charged(monkeypatch, *[{"a": (0.0, 0.0, True)}] * 52) == 2
