import shutil
import sqlite3
import stat
from contextlib import closing

import msgspec
import pytest

from tests.store.samples import record
from turnhall.store.interface import Changes, StoreError
from turnhall.store.migrate import migrate
from turnhall.store.sqlite import SqliteStore


@pytest.fixture
def store(tmp_path):
    with closing(SqliteStore(tmp_path / "data")) as opened:
        yield opened


def test_commits_are_synced_to_disk(store):
    assert store._writer.execute("PRAGMA synchronous").fetchone() == (2,)
    assert store._writer.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_a_commit_that_fails_leaves_nothing_and_can_be_tried_again(store):
    changes = Changes([("big", 0, msgspec.Raw(b'"%b"' % (b"x" * 500_000)))], [record("big")])
    store._writer.execute("PRAGMA max_page_count = 40")
    with pytest.raises(StoreError, match="full"):
        store.commit(changes)
    assert store.load().matches == {}
    store._writer.execute("PRAGMA max_page_count = 10000")
    store.commit(changes)
    assert len(store.load().matches["big"].log) == 500_004


def test_one_process_owns_a_private_folder(store, tmp_path):
    with pytest.raises(StoreError, match="in use by another"):
        SqliteStore(tmp_path / "data")
    for path in [tmp_path / "data", *(tmp_path / "data").glob("turnhall*")]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_a_newer_format_is_refused_untouched(tmp_path):
    SqliteStore(tmp_path).close()
    path = tmp_path / "turnhall.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    with pytest.raises(StoreError, match="version 999"):
        SqliteStore(tmp_path)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused(tmp_path):
    (tmp_path / "turnhall.sqlite").write_text("not a database, though long enough to be taken for one")
    with pytest.raises(StoreError, match="not a database"):
        SqliteStore(tmp_path)


def test_migrations_run_once_each_and_a_failed_one_leaves_the_old_format():
    first, second = "CREATE TABLE a (x);", "CREATE TABLE b (x);"
    with closing(sqlite3.connect(":memory:")) as db:
        migrate(db, [first])
        with pytest.raises(sqlite3.Error):
            migrate(db, [first, second + "NONSENSE;"])
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        migrate(db, [first, second])
        assert db.execute("SELECT name FROM sqlite_master").fetchall() == [("a",), ("b",)]


def test_a_newer_folder_whose_server_crashed_is_refused_untouched_too(tmp_path):
    SqliteStore(tmp_path / "live").close()
    with closing(sqlite3.connect(tmp_path / "live" / "turnhall.sqlite")) as db:
        db.execute("PRAGMA user_version = 999")
        crashed = shutil.copytree(tmp_path / "live", tmp_path / "crashed")

    def contents():
        return {path.name: path.read_bytes() for path in crashed.iterdir() if not path.name.endswith("-shm")}

    before = contents()
    with pytest.raises(StoreError, match="version 999"):
        SqliteStore(crashed)
    assert contents() == before


def test_loose_permissions_are_tightened(tmp_path):
    folder = tmp_path / "made by hand"
    folder.mkdir(mode=0o755)
    SqliteStore(folder).close()
    (folder / "turnhall.sqlite").chmod(0o644)
    SqliteStore(folder).close()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, folder / "turnhall.sqlite")] == [
        0o700,
        0o600,
    ]


def test_a_damaged_record_is_named_as_such(store):
    with store._writer as db:
        db.execute("INSERT INTO rooms VALUES ('ROOM', x'00')")
    with pytest.raises(StoreError, match="is damaged, so restore a backup"):
        store.load()
