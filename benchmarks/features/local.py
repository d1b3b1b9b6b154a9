"""What needs no server: tournaments and their results folder, `simulate`, `check` and learning."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.features.timing import command, page, timed
from benchmarks.figures import Figure
from turnhall.rl import SeatEnv

run = partial(command, None)


def steps(count: int) -> None:
    env, over = SeatEnv("memory", against="strong"), True
    for number in range(count):
        if over:
            observation, _ = env.reset(seed=number)
        observation, _, over, _, _ = env.step(env.action_space.sample(observation["action_mask"]))


def measure(scale: int, browser: Browser) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        bots, what = ["house:strong", "house:random"] * 3, f"{150 * scale} matches"
        line = ["tournament", "run", "memory", *bots, "--best-of", str(10 * scale), "--seed", "1"]
        yield run(f"{what}: tournament run", *line)
        yield run(f"{what}: with --out", *line, "--out", folder)
        yield run(f"{what}: resuming at the end", *line, "--out", folder)
        yield page(browser, None, f"{what}: report", Path(folder, "report.html").as_uri(), "tbody tr")
    equals = ["memory", "house:strong", "house:strong", "--seed", "1", "--until-sure", "--margin", "0.01"]
    yield run(
        f"{200 * scale} matches: simulate --until-sure", "simulate", *equals, "--budget", str(200 * scale)
    )
    talk = ["werewolf", *["house:random"] * 5, "--option", "talk_rounds=5", "--seed", "1"]
    yield run(f"{20 * scale} matches: Werewolf with talk", "simulate", *talk, "--matches", str(20 * scale))
    yield timed(None, f"{1000 * scale} steps of SeatEnv", partial(steps, 1000 * scale))
    for game in ("ascent", "chess", "poker", "whist") if scale == 1 else ():
        yield run(f"check {game}", "check", game)
