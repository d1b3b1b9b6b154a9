"""A store of every format opens whole: it shows all that it showed when it was made, and play goes on."""

import asyncio
import hashlib
import json
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import asyncpg
import httpx
import pytest

from tests.store.record_format import FORMATS, without_link
from tests.support.server import Server, turnhall, wait_until
from tests.support.services import query
from tests.support.tokens import signed
from tests.webhooks.site import SECRET, Site
from turnhall.store.folder import copy_folder
from turnhall.store.interface import StoreError
from turnhall.store.migrate import migrations
from turnhall.store.postgres.store import PostgresStore
from turnhall.store.sqlite import SqliteStore

NO_BOTS = "--hand-in-cores", 0
"""A sample with an assignment must open on a machine without bubblewrap, too."""


@pytest.fixture
def site():
    with closing(Site()) as receiver:
        yield receiver


def flags(shown, site):
    return (*NO_BOTS, "--webhook", site.url, "--webhook-secret", SECRET) if "events" in shown else NO_BOTS


def within(old, new):
    """Answers may have gained fields since."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def unpack(version, folder):
    shutil.copytree(FORMATS / str(version), folder)
    with closing(sqlite3.connect(folder / "turnhall.sqlite")) as db:
        (secret,) = db.execute("SELECT value FROM meta WHERE key = 'secret'").fetchone()
    return json.loads((folder / "shown.json").read_text("utf-8")), secret


def load_dump(version, url):
    async def load():
        connection = await asyncpg.connect(url)
        await connection.execute((FORMATS / f"postgres-{version}" / "dump.sql").read_text("utf-8"))
        await connection.close()

    asyncio.run(load())
    return url


def check_whole(server, shown, secret, site):
    def guest_token(player_id):  # one that was kept would have expired
        return signed({"guest": player_id, "name": "Back", "exp": time.time() + 600}, secret)

    def as_student(path):
        headers = {"Authorization": f"Bearer {shown['tokens'][0]}"}
        return httpx.get(f"{server.url}/api{path}", headers=headers, trust_env=False)

    for path, answer in shown["pages"].items():
        assert within(answer, server.get(path).json()), path
    for path, answer in shown.get("own_pages", {}).items():
        assert within(answer, as_student(path).json()), path
    for path, digest in shown.get("code", {}).items():
        assert hashlib.sha256(as_student(path).content).hexdigest() == digest
    for seat in shown["seats"]:
        client, before = server.connect().hello(token=guest_token(seat["id"])), seat["update"]
        update = client.expect("update")
        assert within({key: before[key] for key in before.keys() & {"view", "ack", "result"}}, update)
        if "prompt" in before:
            assert client.prompt["moves"] == before["prompt"]["moves"]
        if "result" in before:
            assert server.get(f"/api/matches/{before['match']}/replay").json()["frames"]
    if shown["tokens"]:
        first, second = (server.connect().hello(token=token) for token in shown["tokens"])
        first.ask("resign", "left", match=second.expect("update")["match"])
    if "banned" in shown:
        assert (
            "banned" in server.connect().refused("hello", token=guest_token(shown["banned"]["id"]))["message"]
        )
    wait_until(lambda: shown.get("events", {}).keys() <= {request.id for request in site.requests})
    assert within(shown.get("events", {}), {one.id: without_link(one.event) for one in site.requests})
    assert server.log == server.banner


@pytest.mark.parametrize("version", range(1, len(migrations()) + 1))
def test_a_folder_of_this_format_opens_whole(version, tmp_path, site):
    shown, secret = unpack(version, tmp_path / "data")
    with closing(Server(tmp_path, *flags(shown, site))) as server:
        check_whole(server, shown, secret, site)


@pytest.mark.parametrize("version", range(1, len(migrations("turnhall.store.postgres")) + 1))
def test_a_postgres_database_of_this_format_opens_whole(version, postgres, start_cluster, site):
    url = load_dump(version, postgres.new_database())
    ((secret,),) = query(url, "SELECT value FROM meta WHERE key = 'secret'")
    shown = json.loads((FORMATS / f"postgres-{version}" / "shown.json").read_text("utf-8"))
    (node,) = start_cluster(*flags(shown, site), database=url, size=1)
    check_whole(node, shown, secret, site)


def test_postgres_is_not_migrated_under_an_older_node_that_runs(postgres):
    url = load_dump(1, postgres.new_database())
    query(url, "INSERT INTO leases (application, slot) VALUES ('older', 0)")
    with ThreadPoolExecutor() as pool:
        opening = pool.submit(PostgresStore, url)
        while not opening.done():
            query(url, "UPDATE leases SET beats = beats + 1")
    with pytest.raises(StoreError, match="stop them all"):
        opening.result()
    assert query(url, "SELECT value FROM meta WHERE key = 'format'")[0]["value"] == "1"
    PostgresStore(url).close()
    assert query(url, "SELECT FROM leases") == []


@pytest.mark.parametrize(("version", "finished"), [(3, 7), (len(migrations()), 8)])
def test_a_backup_is_restored_and_copied_to_postgres_whole_and_only_into_an_empty_database(
    version, finished, tmp_path, postgres, start_cluster, site
):
    shown, secret = unpack(version, tmp_path / "first")
    copy_folder(tmp_path / "first", tmp_path / "backup")
    copy_folder(tmp_path / "backup", tmp_path / "data")
    command = ("admin", "to-postgres", "--data", tmp_path / "data", "--database", postgres.new_database())
    copied = turnhall(*command)
    assert (
        copied.stdout
        == f"Copied: 2 accounts, 2 tournaments, 11 rooms, 6 live matches, {finished} finished matches\n"
    )
    assert "has data already" in turnhall(*command).stderr
    with closing(SqliteStore(tmp_path / "data")) as original, closing(PostgresStore(command[-1])) as copy:
        summaries = original.finished_matches(None, None, 99)
        for player in [player for summary in summaries for player in summary.players]:
            own = copy.player_matches(player.id, None, 99)
            assert own == original.player_matches(player.id, None, 99)
            assert [s for s in own if not s.versions] == [s for s in summaries if player in s.players]
    _, node = start_cluster(*flags(shown, site), database=command[-1], size=2)
    check_whole(node, shown, secret, site)
    assert len(node.get("/api/matches").json()) == 8
    assert "pg_dump" in turnhall("admin", "backup", tmp_path / "backup", "--data", node.data).stderr


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_a_player_is_erased_from_what_the_released_formats_stored(kind, tmp_path, request):
    if kind == "sqlite":
        shown, _ = unpack(3, tmp_path / "data")
        request.addfinalizer((server := Server(tmp_path)).close)
    else:
        shown = json.loads((FORMATS / "postgres-1" / "shown.json").read_text("utf-8"))
        url = load_dump(1, request.getfixturevalue("postgres").new_database())
        (server,) = request.getfixturevalue("start_cluster")(database=url, size=1)
    paths = ["/api/matches", *(path for path in shown["pages"] if path.endswith("/acts"))]
    assert ["first" in server.get(path).text for path in paths] == [True] * 3
    assert server.operate("POST", "/admin/erasures", player="first").json()["tournaments"] == 2
    texts = [server.get(path).text for path in paths]
    assert [("first" in text, "second" in text) for text in texts] == [(False, True)] * 3
