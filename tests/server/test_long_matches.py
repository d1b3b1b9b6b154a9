"""A request about a long match costs what its answer holds."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec

from tests.store.test_formats import unpack
from tests.support.server import Server
from turnhall import OfflineMatch, random_bot
from turnhall.catalog import load_game
from turnhall.store.records import MatchRecord, MatchSummary

OPTIONS = {"rounds": 500}
REPEATS = 150
MIB = 1024 * 1024


def long_match():
    """Only its first pages can be replayed, since the same moves follow over and over."""
    table = OfflineMatch(load_game("bomberman"), seats=4, options=OPTIONS)
    table.play_out([random_bot] * 4)
    match = table.match
    log = msgspec.Raw(b"[%b]" % b",".join(match.log * REPEATS))
    summary = MatchSummary("long", "bomberman", [], 0, 1, match.result)
    setup = msgspec.structs.replace(match.setup, options=OPTIONS)
    return MatchRecord(summary, "ROOM", True, setup, log), len(match.log) * REPEATS


def peak_bytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024


def store_in_the_first_released_format(folder, record):
    unpack(3, folder)
    with closing(sqlite3.connect(folder / "turnhall.sqlite")) as db, db:
        texts = [*map(msgspec.json.encode, (record.summary, record))]
        db.execute("INSERT INTO finished_matches VALUES (NULL, 'long', 'bomberman', TRUE, ?, ?)", texts)


def test_a_short_answer_takes_little_memory(tmp_path, request):
    record, length = long_match()
    store_in_the_first_released_format(tmp_path / "data", record)
    server = Server(tmp_path, limits={"REPLAY_PAGE_BYTES": 20_000})
    request.addfinalizer(server.close)
    server.restart()  # The first start packs the match, which must stay out of the peak.
    before = peak_bytes(server)
    assert server.get("/api/matches/long/state").json() == {"room": None}
    assert peak_bytes(server) - before < 5 * MIB
    page = server.get("/api/matches/long/replay").json()
    assert server.get("/api/matches/long/replay", start=page["next"]).json()["frames"]
    assert peak_bytes(server) - before < 25 * MIB
    assert server.get("/api/matches/long/replay", start=length + 1).json() == {"frames": []}
    whole = server.get("/api/matches/long")
    assert len(whole.json()["log"]) == length > 250_000
    assert peak_bytes(server) - before < 25 * MIB + 4 * len(whole.content)
