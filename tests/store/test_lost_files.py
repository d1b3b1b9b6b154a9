"""A server whose files are gone or damaged says so, and never passes for a healthy or a blank one."""

import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from tests.store.samples import record
from tests.support.server import FREE_PORTS, PATIENCE, ailing, turnhall, wait_until
from turnhall.store.folder import copy_folder
from turnhall.store.interface import Changes, StoreError
from turnhall.store.records import AccountRecord
from turnhall.store.sqlite import SqliteStore

DATABASE = "turnhall.sqlite"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.endswith("-shm")}


def used_folder(folder, match_id="kept"):
    with closing(SqliteStore(folder)) as store:
        store.commit(Changes(matches=[record(match_id)]))
    return folder


def test_no_move_is_acknowledged_while_the_folder_is_away_or_once_it_is_deleted(start_server, tmp_path):
    server = start_server()
    first, _ = server.table("memory")
    server.data.rename(tmp_path / "away")
    assert server.get("/healthz").status_code == 503
    assert first.refused("move", match=first.update["match"], prompt=1, move=0)["code"] == "unavailable"
    assert "deleted or moved" in server.log

    (tmp_path / "away").rename(server.data)
    wait_until(lambda: server.get("/healthz").is_success)
    first.move(0)

    shutil.rmtree(server.data)
    heard = len(first.heard)
    first.answer(1)
    wait_until(lambda: server.log.count("deleted or moved") == 2)
    assert server.get("/healthz").status_code == 503
    first.send("ping", ref="last")
    assert first.expect("error", lambda error: error.get("ref") == "last")["code"] == "unavailable"
    assert [message["type"] for message in first.heard[heard:] if message["type"] != "error"] == []


@pytest.mark.parametrize(
    ("harm", "problem"),
    [
        (lambda path, _: path.unlink(), "deleted"),
        (lambda path, _: path.with_name(f"{DATABASE}-wal").unlink(), "deleted"),
        (lambda path, _: os.truncate(path, 0), "cut short"),
        (lambda path, _: os.truncate(f"{path}-wal", 0), "cut short"),
        (lambda path, other: other.replace(path), "replaced"),
    ],
    ids=["deleted", "WAL deleted", "emptied", "WAL emptied", "replaced"],
)
def test_a_commit_fails_once_an_open_databases_files_are_harmed(harm, problem, tmp_path):
    other = used_folder(tmp_path / "other") / DATABASE
    with closing(SqliteStore(tmp_path / "data")) as store:
        store.commit(Changes(matches=[record("first")]))
        store.commit(Changes())
        harm(tmp_path / "data" / DATABASE, other)
        with pytest.raises(StoreError, match=problem):
            store.commit(Changes(matches=[record("second")]))


@pytest.mark.parametrize(
    ("harm", "problem"),
    [
        (lambda path: os.truncate(path, 0), "is empty"),
        (lambda path: os.truncate(path, 1), "cut short"),
        (lambda path: os.truncate(path, path.stat().st_size - 100), "cut short"),
        (lambda path: path.unlink(), "is gone"),
    ],
    ids=["emptied", "one byte", "cut", "deleted"],
)
def test_a_harmed_database_is_neither_opened_nor_copied_nor_touched(harm, problem, tmp_path):
    folder = used_folder(tmp_path / "data")
    harm(folder / DATABASE)
    before = contents(folder)
    with pytest.raises(StoreError, match=problem):
        SqliteStore(folder)
    with pytest.raises(StoreError, match=problem):
        copy_folder(folder, tmp_path / "backup")
    assert contents(folder) == before
    assert not (tmp_path / "backup" / DATABASE).exists()


def test_the_commands_name_an_empty_database(tmp_path):
    (tmp_path / DATABASE).touch()
    for command in (["admin", "backup", tmp_path / "backup"], ["serve", "--port", 0]):
        ran = turnhall(*command, "--data", tmp_path, **FREE_PORTS)
        assert (ran.returncode, "is empty" in ran.stderr, "Traceback" in ran.stderr) == (1, True, False)


def test_a_backup_is_not_mixed_with_the_wal_of_a_crash(tmp_path):
    copy_folder(used_folder(tmp_path / "live"), tmp_path / "backup")
    with closing(SqliteStore(tmp_path / "live")) as store:
        store.commit(Changes(matches=[record("later")]))
        crashed, restored = (shutil.copytree(tmp_path / "live", tmp_path / name) for name in "ab")
    shutil.copy(tmp_path / "backup" / DATABASE, restored)
    with pytest.raises(StoreError, match="has been replaced"):
        SqliteStore(restored)
    with closing(SqliteStore(crashed)) as store:
        assert set(store.load().matches) == {"kept", "later"}


def test_health_fails_while_the_disk_hangs_though_nobody_plays(start_server, tmp_path):
    server = start_server(**ailing("stuck_storage", switches=tmp_path))
    (tmp_path / "stuck_storage").touch()
    assert server.get("/healthz").status_code == 503
    (tmp_path / "stuck_storage").unlink()
    wait_until(lambda: server.get("/healthz").is_success)


def test_sigterm_names_a_file_that_it_cannot_remove(start_server):
    server = start_server()
    # A read-only folder would not stop root, and this stops anyone.
    (server.data / "operator.json").unlink()
    (server.data / "operator.json").mkdir()
    server.process.terminate()
    assert server.process.wait(PATIENCE) == 0
    assert "Cannot remove" in server.log
    assert "Traceback" not in server.log


def has_trace(folder):
    return any(b"zzgone" in path.read_bytes() for path in folder.glob(f"{DATABASE}*"))


def test_an_erasure_does_not_wait_for_a_reader_and_is_finished_when_that_has_gone(start_server):
    server = start_server()
    server.operate("POST", "/roster", csv="username\nzzgone").raise_for_status()
    with closing(sqlite3.connect(server.data / DATABASE)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM accounts").fetchall()
        began = time.monotonic()
        erased = server.operate("POST", "/admin/erasures", player="zzgone").json()
        assert time.monotonic() - began < 4  # SQLite would wait for 5 seconds
        assert "something is reading" in erased["remains"]
    wait_until(lambda: not has_trace(server.data), "the name to go")


def test_an_erasure_that_a_stop_has_interrupted_is_finished_at_the_next_start(tmp_path):
    with closing(SqliteStore(tmp_path / "live")) as store:
        store.commit(Changes(accounts={"a": AccountRecord("a", "zzgone", 0)}))
        with closing(sqlite3.connect(tmp_path / "live" / DATABASE)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM accounts").fetchall()
            store.commit(Changes(accounts={"a": AccountRecord("a", "Erased", 0)}, scrub=True))
            crashed = shutil.copytree(tmp_path / "live", tmp_path / "crashed")
    assert has_trace(crashed)
    with closing(SqliteStore(crashed)):
        assert not has_trace(crashed)
