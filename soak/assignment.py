"""A class goes from upload to an exported final, although the server and a worker are killed on the way.

One hand-in in six is broken. The others remember a tile of Memory with a chance that rises through the class,
so their true order is known.
"""

import csv
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import correlation, median

import click

from tests.support.server import TURNHALL, Server, environment

RECALLS = """
class Bot:
    def __init__(self):
        self.seen = {{}}

    def play(self, turn):
        for event in turn.events:
            if event["type"] == "flipped" and turn.rng.random() < {chance}:
                self.seen[event["tile"]] = event["value"]
        face_up = max(turn.view["board"])
        return next((t for t in turn.moves if self.seen.get(t) == face_up), turn.rng.choice(turn.moves))
"""
BROKEN = [
    {"bot.py": "def play(turn:\n"},
    {"bot.py": "import not_installed\n"},
    {"bot.py": "def play(turn):\n    return 1 / 0\n"},
    {"bot.py": "def play(turn):\n    return 'no tile'\n"},
    {"bot.py": "def play(turn):\n    while True:\n        pass\n"},
    {"bot.py": "import os\ndef play(turn):\n    os._exit(1)\n"},
    {"bot.py": "def play(turn):\n    return len(b'x' * 2**32)\n"},
    {"bot.py": "def play(turn):\n    return open('/etc/shadow').read()\n"},
    {"bot.toml": 'build = "cc bot.c"\nrun = "./a.out"\n', "bot.c": "int main( {\n"},
    {"notes.txt": "I forgot the bot."},
]


def write_class(folder, size):
    """Returns each working student's chance to remember."""
    chances = {}
    for number in range(size):
        (own := folder / f"s{number}").mkdir()
        if number % 6 == 5:
            files = BROKEN[number // 6 % len(BROKEN)]
        else:
            chances[own.name] = number / size
            files = {"bot.py": RECALLS.format(chance=number / size)}
        for name, text in files.items():
            (own / name).write_text(text)
    rows = "".join(f"s{number},{number:07}\n" for number in range(size))
    (folder / "class.csv").write_text(f"username,ID number\n{rows}")
    return chances


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["username"]: row for row in csv.DictReader(file)}


@click.command(help=__doc__)
@click.option("--students", default=60)
@click.option("--gauntlet/--no-gauntlet", default=True, help="Otherwise the class plays each other.")
def main(students, gauntlet):
    with tempfile.TemporaryDirectory() as name, closing(Server(folder := Path(name))) as server:
        variables = environment(TURNHALL_DATA=str(server.data))

        def start(*arguments):
            command = [*TURNHALL, *arguments]
            return subprocess.Popen(command, cwd=folder, env=variables, stdout=subprocess.PIPE, text=True)

        def run(*arguments):
            with start(*arguments) as process:
                return process.stdout.read().strip(), process.wait()

        chances = write_class(folder, students)
        run("admin", "roster", "class.csv", "--out", "tokens.csv")
        baselines = ["--against", "house:random", "--against", "house:strong"] if gauntlet else []
        assignment, _ = run("assignment", "create", "memory", *baselines)
        worker = start("worker", "--url", server.url, "--token", run("admin", "worker", "lab")[0])

        def submit(row):
            began, student = time.monotonic(), row["username"]
            _, status = run("submit", assignment, student, "--url", server.url, "--token", row["token"])
            assert (status == 0) == (student in chances), student
            return time.monotonic() - began

        began = time.monotonic()
        try:
            with ThreadPoolExecutor(4) as four_at_once:
                waits = list(four_at_once.map(submit, rows_of(folder / "tokens.csv").values()))
            tried = time.monotonic()
            with start("assignment", "final", assignment, "--wait") as final:
                path = f"/api/tournaments/{final.stdout.readline().strip()}"
                for played, kill in ((5 * students, server.restart), (40 * students, worker.kill)):
                    while server.get(path).json()["matches"] < played:
                        time.sleep(0.5)
                    kill()
                final.stdout.read()
        finally:
            worker.kill()
        run("assignment", "export", assignment, "--out", "grades.csv")
        ended, board = time.monotonic(), server.get(path).json()
        check_and_print(rows_of(folder / "grades.csv"), students, chances)
        stored = sum(file.stat().st_size for file in server.data.iterdir()) / 2**20
        print(f"Uploads and trials: {tried - began:.0f} s, with a median wait of {median(waits):.1f} s.")
        print(f"Final and export: {ended - tried:.0f} s for {board['matches']:,} matches ({board['stop']}).")
        print(f"In all: {ended - began:.0f} s, and {stored:.0f} MiB of data.")


def check_and_print(grades, students, chances):
    assert len(grades) == students
    assert {name for name, row in grades.items() if row["rank"]} == chances.keys()
    working = [grades[name] for name in chances]
    assert {(row["forfeits"], row["timeouts"]) for row in working} == {("0", "0")}
    true_ranks = range(len(working), 0, -1)
    covered = sum(
        int(r["rank_low"]) <= t <= int(r["rank_high"]) for r, t in zip(working, true_ranks, strict=True)
    )
    fit = correlation([*true_ranks], [int(row["rank"]) for row in working])
    tiers = max(int(row["tier"]) for row in working)
    print(
        f"{len(working)} bots in {tiers} tiers. {covered} ranges hold the true rank; correlation {fit:.2f}."
    )


if __name__ == "__main__":
    main()
