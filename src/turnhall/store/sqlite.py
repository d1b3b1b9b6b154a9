"""The default store, which is one SQLite file in a folder that one process owns."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from turnhall.store import records
from turnhall.store.finished import reporting_damage
from turnhall.store.folder import DATABASE_FILE, check_database, own_folder
from turnhall.store.interface import Changes, RatedSnapshot, Snapshot, StoreError
from turnhall.store.sql import SqlStore, Write, common_writes, encode, fold_journal, upsert
from turnhall.store.sqlite_connections import Connections, create_database, remove_drafts
from turnhall.store.sqlite_files import has_been_used
from turnhall.store.sqlite_rewrite import Rewrite

_SCRUB_PAUSE_SECONDS = 0.25
_OWN_READ_SECONDS = 0.05


class SqliteStore(SqlStore):
    """The Store of a single server. It refuses to open or write to files that have lost data."""

    def __init__(self, folder: Path) -> None:
        self._writing, self._reading = threading.Lock(), threading.Lock()
        self._folder = folder
        self._path = path = folder / DATABASE_FILE
        self._rewrite: Rewrite | None = None
        self._closed = False
        with ExitStack() as opened:
            try:
                if has_been_used(path):
                    check_database(path)
                opened.enter_context(own_folder(folder))
                remove_drafts(path)
                if not path.exists():
                    create_database(path)
                for file in folder.glob(f"{DATABASE_FILE}*"):
                    file.chmod(0o600)
                self._db = Connections(path)
            except (OSError, sqlite3.Error) as error:
                raise StoreError(f"cannot open the data folder {folder}: {error}") from error
            self._ownership = opened.pop_all()
        # The last run may have ended before it could get an erased name out of the WAL.
        self._scrub_at = None if self._db.wal_was_emptied else 0.0

    @property
    def _writer(self) -> sqlite3.Connection:
        return self._db.writer

    def close(self) -> None:
        with self._reading, self._writing, self._ownership:
            if self._rewrite:
                self._rewrite.cancelled = True
            if not self._closed:
                self._closed = True
                self._db.close()

    def load(self) -> Snapshot:
        with reporting_damage(f"the data in {self._folder}"):
            rooms = self._records(records.RoomRecord, "SELECT record FROM rooms")
            matches, journal_length = fold_journal(
                self._read("SELECT record FROM live_matches"),
                self._read("SELECT entries FROM journal ORDER BY number"),
            )
            for room in rooms:
                if room.match and room.match not in matches and (last := self.finished_match(room.match)):
                    matches[room.match] = last
            (secret,) = self._read("SELECT value FROM meta WHERE key = 'secret'")
            accounts = self._records(records.AccountRecord, "SELECT record FROM accounts")
            bans = self._records(records.BanRecord, "SELECT record FROM bans")
            fixtures = [room for room in rooms if room.fixture]
            rated = RatedSnapshot(self._live_tournaments(), fixtures, coursework=self._coursework())
        return Snapshot(secret, accounts, bans, rooms, matches, rated, journal_length)

    # Writing.

    def commit(self, changes: Changes) -> None:
        writes = [write for write in _writes(changes) if write[1]]
        with _as_store_errors(), self._writing:
            self._check_files()
            if writes:
                self._write(writes)
            if changes.scrub or (self._scrub_at is not None and self._scrub_at <= time.monotonic()):
                self._scrub(_OWN_READ_SECONDS if changes.scrub else 0)

    def _check_files(self) -> None:
        if problem := "the server is stopping" if self._closed else self._db.watch.problem():
            raise StoreError(problem)

    def _write(self, writes: list[Write]) -> None:
        rewrite = self._rewrite
        with self._writer as db:
            db.execute("BEGIN")  # Unlike the implicit BEGIN and COMMIT, these are compiled only once.
            for statement, rows in [*writes, rewrite.numbering()] if rewrite else writes:
                db.executemany(statement, rows)
            db.execute("COMMIT")
        if rewrite:
            rewrite.note(writes)

    def _scrub(self, patience: float) -> None:
        """Empties the WAL, which has overwritten text. If a reader needs it, a later commit tries again."""
        self._scrub_at = time.monotonic() + _SCRUB_PAUSE_SECONDS
        if self._reading.acquire(timeout=patience):
            try:
                if self._db.empty_wal():
                    self._scrub_at = None
            finally:
                self._reading.release()

    def old_copies(self) -> str | None:
        if self._scrub_at is None:
            return None
        return (
            "The old text is still in the database's files, as something is reading them, such as a backup."
            " The server overwrites it once that has ended."
        )

    # Giving space back.

    def _size(self) -> int:
        return sum([file.stat().st_size for file in self._folder.glob(f"{DATABASE_FILE}*")])

    def _shrink(self) -> None:
        with _as_store_errors():
            with self._writing:
                self._check_files()
                self._rewrite = rewrite = Rewrite(self._path, self._writer)
            try:
                rewrite.copy()
                rewrite.catch_up()
                with self._reading, self._writing:
                    self._switch_to_copy(rewrite)
            finally:
                self._rewrite = None
                remove_drafts(self._path)

    def _switch_to_copy(self, rewrite: Rewrite) -> None:
        self._check_files()
        self._db.reader.close()
        try:
            # This works only while no other program has the database open, and leaves no WAL behind.
            is_alone = self._db.without_waiting("PRAGMA journal_mode = DELETE") == "delete"
            self._db.close()
            if not is_alone:
                raise StoreError("another program has the database open, such as a backup")
            rewrite.replace_original()
        finally:
            self._rewrite = None
            self._db = Connections(self._path)

    # Reading.

    def untold_ends(self) -> list[tuple[str, str]]:
        return self._rows("SELECT match, player FROM untold_ends")

    def _rows(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        with _as_store_errors(), self._reading:
            return self._db.reader.execute(query, values).fetchall()

    def _log_part(self, number: int, log_bytes: int, offset: int, size: int) -> bytes | None:
        # SQLite's `substr` would load the whole log.
        with (
            _as_store_errors(),
            self._reading,
            self._db.reader.blobopen("finished_matches", "log", number, readonly=True) as log,
        ):
            if len(log) != log_bytes:
                return None
            log.seek(offset)
            return log.read(size)


@contextmanager
def _as_store_errors() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise StoreError(str(error)) from error


def _writes(changes: Changes) -> Iterator[Write]:
    if changes.trim_journal:
        yield "DELETE FROM journal", [()]
    elif changes.journal:
        yield "INSERT INTO journal (entries) VALUES (?)", [(encode(changes.journal),)]
    yield from common_writes(changes)
    yield "INSERT INTO untold_ends VALUES (?, ?) ON CONFLICT DO NOTHING", changes.untold
    if changes.rooms:
        yield upsert("rooms", "code"), [(room.code, encode(room)) for room in changes.rooms.values() if room]
