"""A request about a long match costs what its answer holds."""

import re
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from tests.store.samples import add_plain_rows
from turnhall import OfflineMatch, random_bot
from turnhall.catalog import load_game
from turnhall.store.records import Changes, MatchRecord, MatchSummary
from turnhall.store.sqlite import SqliteStore

REPEATS = 150
MIB = 1024 * 1024


def long_match():
    """Only its first pages can be replayed, since the same moves follow over and over."""
    table = OfflineMatch(load_game("bomberman"), seats=4, options={"rounds": 500})
    table.play_out([random_bot] * 4)
    match = table.match
    log = msgspec.Raw(b"[%b]" % b",".join(match.log * REPEATS))
    summary = MatchSummary("long", "bomberman", [], 0, 1, match.result)
    return MatchRecord(summary, "ROOM", True, match.setup, log), len(match.log) * REPEATS


def peak_bytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024


@pytest.mark.parametrize("packed", [True, False])
def test_a_short_answer_takes_little_memory(start_server, packed):
    server, (record, length) = start_server(limits={"REPLAY_PAGE_BYTES": 20_000}), long_match()
    server.kill()
    with closing(SqliteStore(server.data)) as store:
        if packed:
            store.commit(Changes(matches=[record]))
        else:
            add_plain_rows(store, server.data, record)
    SqliteStore(server.data).close()  # Packing an old match here keeps it out of the server's peak.
    server.start()
    before = peak_bytes(server)
    assert server.get("/api/matches/long/state").json() == {"room": None}
    page = server.get("/api/matches/long/replay").json()
    assert server.get("/api/matches/long/replay", start=page["next"]).json()["frames"]
    assert peak_bytes(server) - before < 25 * MIB
    assert server.get("/api/matches/long/replay", start=length + 1).json() == {"frames": []}
    whole = server.get("/api/matches/long")
    assert len(whole.json()["log"]) == length > 250_000
    assert peak_bytes(server) - before < 25 * MIB + 4 * len(whole.content)
