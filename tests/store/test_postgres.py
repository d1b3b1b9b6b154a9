"""Leases, and what fences a node that has lost its own."""

import asyncio
import gc
from contextlib import ExitStack, closing

import asyncpg
import pytest

from tests.store.samples import entries, record, room
from tests.support.server import wait_until
from tests.support.services import query
from turnhall.store.interface import Changes, StoreError
from turnhall.store.postgres.database import Database
from turnhall.store.postgres.store import PostgresStore, Share


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture
def node(url):
    with ExitStack() as opened:
        yield lambda: opened.enter_context(closing(PostgresStore(url)))


def end_lease(observer, victim):
    async def end():
        holders = await observer.lease.beat(linked=True)
        await observer.lease.end({victim.lease.token: holders[victim.lease.token].beats})

    asyncio.run(end())


def test_a_node_whose_lease_has_ended_can_write_nothing(node):
    old, new = node(), node()
    old.commit(Changes(entries("live", 0), [record("live")], room("live")))
    assert new.load().rooms == []
    end_lease(new, old)
    for _ in range(2):  # the first finds its connection ended
        for changes in (Changes(entries("live", 1)), Changes(rooms={"ROOM": None})):
            with pytest.raises(StoreError):
                old.commit(changes)
    with pytest.raises(StoreError, match="lost its lease"):
        old.commit(Changes(entries("live", 1)))
    with pytest.raises(StoreError):
        old.load()
    assert bytes(new.load().matches["live"].log) == b"[0]"


def test_a_lease_that_has_beaten_since_it_was_seen_is_not_ended(node):
    slow, observer = node(), node()

    async def race():
        seen = (await observer.lease.beat(True))[slow.lease.token].beats
        await slow.lease.beat(True)
        await observer.lease.end({slow.lease.token: seen})
        return await observer.lease.beat(True)

    assert slow.lease.token in asyncio.run(race())


def test_a_node_that_froze_within_a_commit_does_not_keep_its_lease(node, url):
    frozen, observer = node(), node()
    ((application,),) = query(url, "SELECT application FROM leases WHERE token = $1", frozen.lease.token)

    async def freeze_and_end():
        connection = await asyncpg.connect(url, server_settings={"application_name": application})
        await connection.execute(f"BEGIN; UPDATE leases SET commits = 1 WHERE token = {frozen.lease.token}")
        await observer.lease.end({frozen.lease.token: 0})
        connection.terminate()
        return await observer.lease.beat(True)

    assert list(asyncio.run(freeze_and_end())) == [observer.lease.token]


def test_a_slow_commit_holds_up_no_beat_and_is_made_once(node, url):
    store, changes = node(), Changes(entries("live", 0), [record("live")], room("live"))

    async def beat_meanwhile():
        connection = await asyncpg.connect(url)
        await connection.execute("BEGIN; LOCK TABLE rooms")
        commit = asyncio.create_task(asyncio.to_thread(store.commit, changes))
        try:
            await asyncio.to_thread(wait_until, lambda: query(url, "SELECT FROM pg_locks WHERE NOT granted"))
            return await store.lease.beat(True)
        finally:
            await connection.close()
            await commit

    assert store.lease.token in asyncio.run(beat_meanwhile())
    store.commit(changes)  # as when its answer was lost
    assert len(query(url, "SELECT FROM journal")) == 1


def test_the_leases_of_a_full_cluster_that_has_died_are_ended_by_a_newcomer(node, monkeypatch):
    monkeypatch.setattr("turnhall.limits.NODES", 1)
    monkeypatch.setattr("turnhall.store.postgres.lease.LEASE_SECONDS", 0)
    dead, newcomer = node(), node()
    assert (dead.lease.slot, list(asyncio.run(newcomer.lease.beat(True)))) == (0, [newcomer.lease.token])


def test_each_room_and_the_coordinators_role_go_to_exactly_one_heir(node, url):
    dead, *heirs = node(), node(), node()
    codes = [f"R{number}" for number in range(40)]
    assert dead.load().rated is not None
    for code in codes:
        dead.commit(Changes(entries(code, 0), [record(code)], room(code, code, walk_in=code < "R2")))
    dead.close()
    taken = []
    for place, heir in enumerate(heirs):
        assert not heir.tidy()
        taken.append(heir.load(Share(place, 2)))
    assert [snapshot.rated is not None for snapshot in taken] == [True, False]
    assert sorted(room.code for snapshot in taken for room in snapshot.rooms) == sorted(codes)
    assert {room.walk_in for room in taken[1].rooms} == {False}
    assert [heir.load().rooms for heir in heirs] == [[], []]
    assert heirs[0].tidy()
    assert query(url, "SELECT FROM journal") == []
    for heir in heirs:
        heir.close()
    assert {bytes(match.log) for match in node().load().matches.values()} == {b"[0]"}


def test_commits_are_synced_whatever_the_databases_default(node, url):
    query(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET synchronous_commit = off")
    assert node()._database.write(lambda db: db.fetchval("SHOW synchronous_commit")).result() == "on"


def test_a_newer_format_is_refused_untouched(node, url):
    node().close()
    query(url, "UPDATE meta SET value = '999' WHERE key = 'format'")
    with pytest.raises(StoreError, match="version 999"):
        node()
    assert query(url, "SELECT value FROM meta WHERE key = 'format'")[0]["value"] == "999"


def test_a_read_that_nobody_waits_for_any_more_ends_quietly_with_the_store(url, caplog):
    database = Database(url)
    reading = database.read("SELECT pg_sleep(60)")
    wait_until(
        lambda: query(
            url, "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
        )
    )
    reading.cancel()
    database.close()
    del reading, database
    gc.collect()
    assert caplog.records == []
