"""Compares a real server's start-up and lists over a thousand stored matches and over a million."""

import secrets
import shutil
import sqlite3
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

import click
import httpx
import msgspec

from tests.support.crowd import TABLES
from tests.support.server import Server
from turnhall import random_bot
from turnhall.client import BotClient
from turnhall.store.finished import pack_match, unpack_match
from turnhall.store.sql import MATCH_COLUMNS

SMALL = 1_000
RARE_GAME = "werewolf"
"""It is played once, before all else, so a list that scans for it reads the whole table."""
SLOWER, SLACK_MS = 1.5, 2
MORE_BYTES = 256 * 1024
"""What deeper indexes may add to the bytes read."""
_COPY = f"INSERT INTO finished_matches (id, game, listed, {MATCH_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"


def play_each_game(server):
    client = BotClient(lambda turn: "word" if turn.kind == "secret" else random_bot(turn), server.url)
    for game, (seats, options) in TABLES.items():
        client.create(game, seats=seats, options=options, against="random", matches=1)
    assert len(list(client.play())) == len(TABLES)


def fill(server, matches):
    """Copies the stored matches under new ids, the latest tenth unlisted. Returns the middle one's id."""
    server.kill()
    with closing(sqlite3.connect(server.data / "turnhall.sqlite")) as database, database:
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("PRAGMA cache_size = -200000")
        query = f"SELECT {MATCH_COLUMNS} FROM finished_matches WHERE game != ?"
        models = [(unpack_match(*row), row[2:]) for row in database.execute(query, [RARE_GAME])]

        def copy(number):
            match, packed_log = models[number % len(models)]
            match.summary.id, match.log = (
                secrets.token_hex(12),
                msgspec.Raw(b"[]"),
            )  # its log is packed already
            summary, record, *_ = pack_match(match)
            return match.summary.id, match.summary.game, number < matches * 0.9, summary, record, *packed_log

        (stored,) = database.execute("SELECT count(*) FROM finished_matches").fetchone()
        database.executemany(_COPY, map(copy, range(stored, matches)))
        return database.execute(
            "SELECT id FROM finished_matches WHERE number = ?", [matches // 2]
        ).fetchone()[0]


def pages(middle):
    """Each with the number of items that it must have."""
    return {
        "the latest matches": ("/api/matches", 50),
        "one game's": ("/api/matches?game=nope", 50),
        "a game played once, long ago": (f"/api/matches?game={RARE_GAME}", 1),
        "a page from the middle": (f"/api/matches?before={middle}", 50),
        "one game's from the middle": (f"/api/matches?game=nope&before={middle}", 50),
        "one match": (f"/api/matches/{middle}", None),
        "rooms": ("/api/rooms", None),
        "tournaments": ("/api/tournaments", None),
        "ratings": ("/api/ratings/nope", None),
    }


def bytes_read(server):
    return int(Path(f"/proc/{server.process.pid}/io").read_text().split()[1])


def measure(server, middle, repeats, milliseconds):
    """Restarts it and asks for each page. Returns the bytes that it has read, which no load alters."""

    def timed(what, action, *arguments):
        began = time.perf_counter()
        outcome = action(*arguments)
        milliseconds[what].append((time.perf_counter() - began) * 1000)
        return outcome

    server.kill()
    timed("start-up", server.start)
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as http:
        for what, (path, items) in [*pages(middle).items()] * repeats:
            page = timed(what, http.get, path).raise_for_status().json()
            assert items in (None, len(page)), (what, len(page))
    return bytes_read(server)


@click.command(help=__doc__)
@click.option("--matches", default=1_000_000, show_default=True, type=click.IntRange(SMALL))
def main(matches):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        sizes, servers, middles = (SMALL, matches), [], []
        for name in ("small", "large"):
            (home := Path(folder, name)).mkdir()
            if servers:
                shutil.copytree(servers[0].data, home / "data")
            servers.append(server := stack.enter_context(closing(Server(home))))
            if name == "small":
                play_each_game(server)
            middles.append(fill(server, sizes[len(middles)]))
        times, read = [defaultdict(list), defaultdict(list)], [0, 0]
        for side in [0, 1] * 7:  # in turns, so that other load falls on both alike
            read[side] = measure(servers[side], middles[side], 10, times[side])
        gigabytes = (servers[1].data / "turnhall.sqlite").stat().st_size / 1e9

    problems = ["More is read of the longer history."] if read[1] > read[0] + MORE_BYTES else []
    print(f"{'Median ms, by matches stored':30}{SMALL:12,}{matches:12,} ({gigabytes:.1f} GB)")
    for what in times[0]:
        small, large = (statistics.median(side[what]) for side in times)
        print(f"{what:30}{small:12.1f}{large:12.1f}")
        if large > small * SLOWER + SLACK_MS:
            problems.append(f"Slower: {what}")
    print(f"{'KiB read, with the program':30}{read[0] // 1024:12,}{read[1] // 1024:12,}")
    print("\n".join(problems) or "History slows neither start-up nor the lists.")
    raise SystemExit(bool(problems))


if __name__ == "__main__":
    main()
