"""`turnhall admin prune` deletes what it is asked to and nothing else, while play goes on."""

import random
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import httpx
import msgspec
import pytest

from tests.store.samples import entries, record, run_sql, stored_bytes
from tests.support import tables
from tests.support.server import PATIENCE, TURNHALL, Server, environment
from turnhall.engine.commands import Move
from turnhall.engine.log import encode_entry
from turnhall.engine.result import Result
from turnhall.store.interface import Changes, StoreError
from turnhall.store.sqlite import SqliteStore


def old_match(match_id, game="memory", days=40):
    """It takes 10 kB even when it is packed."""
    match = record(match_id, game, Result([1], [0]))
    match.summary.ended = time.time() - days * 86_400
    match.log = msgspec.Raw(encode_entry([(1, Move(0, 1, random.Random(match_id).randbytes(10_000).hex()))]))
    return match


def prune(server, *arguments, answer=""):
    command = [*TURNHALL, "admin", "prune", *arguments, "--data", server.data]
    return subprocess.run(
        command, input=answer, capture_output=True, text=True, timeout=PATIENCE, env=environment()
    )


def statuses(server, *match_ids):
    return [server.get(f"/api/matches/{match_id}/state").status_code for match_id in match_ids]


def resign(client):
    match_id = client.expect("update", lambda update: "result" not in update)["match"]
    client.ask("resign", "left", match=match_id)
    return match_id


def test_only_the_chosen_matches_go_and_only_after_a_yes(tmp_path):
    matches = [old_match(f"old{number}") for number in range(250)]
    with closing(SqliteStore(tmp_path / "data")) as store:
        store.commit(Changes(matches=[*matches, old_match("young", days=29), old_match("other", "nope")]))
    database = tmp_path / "data" / "turnhall.sqlite"
    size, chosen = database.stat().st_size, ("--older-than", "30d", "--game", "memory")
    with closing(Server(tmp_path)) as server:
        player, _ = server.table("memory")
        assert prune(server, *chosen, "--dry-run", "--yes").stdout.split()[-4:-1] == [
            "memory",
            "casual",
            "250",
        ]
        assert prune(server, *chosen).returncode == 1
        assert "no game 'memroy'" in prune(server, *chosen, "--game", "memroy", "--yes").stderr
        assert "not an age" in prune(server, "--older-than", "3m", "--yes").stderr
        assert statuses(server, "old0", "old249") == [200, 200]

        assert "Matches deleted: 250" in prune(server, *chosen, answer="y\n").stdout
        assert database.stat().st_size < size / 10
        player.move(0)
        assert server.log == server.banner
        server.restart()
        assert statuses(server, "old0", "old249", "young", "other", "never") == [410, 410, 200, 200, 404]
        assert server.rejoin(player).expect("update")["ack"] == 1


def test_a_damaged_match_is_named_and_kept_and_the_others_go(tmp_path):
    names = ["first", "summary", "record", "log", "last"]
    with closing(SqliteStore(tmp_path / "data")) as store:
        store.commit(Changes(matches=[*map(old_match, names)]))
        for column in names[1:-1]:
            damage = f"UPDATE finished_matches SET {column} = substr({column}, 1, 9) WHERE id = $1"
            run_sql(store, tmp_path / "data", damage, column)
    with closing(Server(tmp_path)) as server:
        ran = prune(server, "--older-than", "30d", "--yes")
        assert ran.returncode == 0, ran.stderr
        assert "their age or kind: summary record\nMatches deleted: 3\n" in ran.stdout
    assert run_sql(store, tmp_path / "data", "SELECT id FROM finished_matches ORDER BY number") == [
        ("summary",),
        ("record",),
    ]


@pytest.mark.parametrize("in_cluster", [False, True], ids=["alone", "cluster"])
def test_results_stay_and_so_do_the_matches_that_are_in_use(in_cluster, start_server, request):
    server = request.getfixturevalue("start_cluster")(size=2)[1] if in_cluster else start_server()
    rows = tables.enrol(server, 2)
    first, second = (server.connect().hello(token=row["token"]) for row in rows)
    for client in (first, second):
        client.send("ladder", game="memory")
    ladder = resign(first)
    for client in (first, second):
        client.send("ladder", game="memory", queued=False)
    over = tables.start_tournament(server, rows, game="memory")
    of_finished = resign(first)
    tables.start_tournament(server, rows, game="memory", best_of=3)
    of_running = resign(first)
    first.expect("update")
    guest, _ = server.table("memory")
    guest.ask("resign", "update", match=(of_room := guest.update["match"]))

    def results():
        paths = [f"{over}/standings", f"{over}/matches", f"{over}/pairings", "/ratings/memory"]
        return [server.get(f"/api{path}").raise_for_status().json() for path in paths]

    before, everything = results(), {"ended_before": time.time() + 60, "delete": True}
    for path in ("prune", "shrink"):
        url, headers = f"{server.url}/api/admin/{path}", {"Authorization": f"Bearer {first.token}"}
        assert httpx.post(url, json=everything, headers=headers, trust_env=False).status_code == 403
    step = server.operate("POST", "/admin/prune", **everything).json()
    assert [(tally["kind"], tally["matches"]) for tally in step["tallies"]] == [("ladder", 1)]
    assert statuses(server, ladder, of_finished, of_running, of_room) == [410, 200, 200, 200]

    ran = prune(server, "--older-than", "0", "--kind", "tournament", "--kind", "casual", "--yes")
    assert (ran.returncode, "unfinished tournament: 2" in ran.stdout) == (0, True), ran
    assert statuses(server, of_finished, of_running, of_room) == [410, 200, 200]
    assert results() == before
    server.operate("POST", f"{over}/actions/void", match=of_finished).raise_for_status()


def test_new_matches_take_the_space_of_pruned_ones(placed_store):
    store, place = placed_store
    store.commit(Changes(matches=[old_match(f"old{number}") for number in range(101)]))
    full = stored_bytes(store, place)
    store.commit(Changes(pruned=[f"old{number}" for number in range(100)]))
    store.shrink()
    store.commit(Changes(matches=[old_match(f"new{number}") for number in range(100)]))
    assert stored_bytes(store, place) < 1.2 * full


@pytest.fixture
def pruned_store(tmp_path):
    with closing(SqliteStore(tmp_path)) as store:
        store.commit(Changes(matches=[record("live"), *(old_match(str(number)) for number in range(400))]))
        store.commit(Changes(pruned=[str(number) for number in range(100)]))
        yield store


def test_no_commit_is_lost_or_doubled_while_the_database_shrinks(pruned_store, tmp_path):
    with ThreadPoolExecutor() as pool:
        shrinking = pool.submit(pruned_store.shrink)
        for position in count():
            pruned_store.commit(Changes(entries("live", position)))
            if shrinking.done():
                break
            time.sleep(0.001)  # or this thread could keep the store's lock to itself
    assert shrinking.result() > 100 * 10_000
    pruned_store.close()
    with closing(SqliteStore(tmp_path)) as store:
        snapshot = store.load()
        assert msgspec.json.decode(snapshot.matches["live"].log) == list(range(position + 1))
        assert (snapshot.journal_length, len(store.history(0, 1000))) == (position + 1, 300)


def test_a_database_that_another_program_has_open_shrinks_at_the_next_attempt(pruned_store, tmp_path):
    with closing(sqlite3.connect(tmp_path / "turnhall.sqlite")) as backup:
        backup.execute("SELECT * FROM meta").fetchall()
        with pytest.raises(StoreError, match="another program"):
            pruned_store.shrink()
        pruned_store.commit(Changes(entries("live", 0)))
    assert pruned_store.shrink() > 100 * 10_000
    assert bytes(pruned_store.load().matches["live"].log) == b"[0]"
    assert list(tmp_path.glob("*.new*")) == []
