"""The default store: one SQLite file in a folder that one process owns."""

import secrets
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import msgspec

from turnhall.store.folder import DATABASE_FILE, check_format, own_folder
from turnhall.store.migrate import migrate, migrations
from turnhall.store.records import Changes, OfficeSnapshot, Snapshot, StoreError
from turnhall.store.sql import (
    SqlStore,
    common_writes,
    decode_account,
    decode_ban,
    decode_room,
    encode,
    fold_journal,
    upsert,
)

_SAVE_ROOM = upsert("rooms", "code")
_WAL_BYTES = 16 * 1024 * 1024


class SqliteStore(SqlStore):
    def __init__(self, folder: Path) -> None:
        self._reading = threading.Lock()
        self._folder = folder
        path = folder / DATABASE_FILE
        with ExitStack() as opened:
            try:
                if path.exists():
                    check_format(path)
                opened.enter_context(own_folder(folder))
                path.touch(mode=0o600)  # it holds seeds and the secret; SQLite's side files follow its mode
                for file in folder.glob(f"{DATABASE_FILE}*"):
                    file.chmod(0o600)
                self._writer = opened.enter_context(closing(sqlite3.connect(path, check_same_thread=False)))
                self._prepare()
                self._reader = opened.enter_context(closing(sqlite3.connect(path, check_same_thread=False)))
            except (OSError, sqlite3.Error) as error:
                raise StoreError(f"cannot open the data folder {folder}: {error}") from error
            self._opened = opened.pop_all()

    def _prepare(self) -> None:
        db = self._writer
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA fullfsync = ON")  # on macOS a plain fsync stops at the drive's cache
        db.execute("PRAGMA secure_delete = ON")  # or a page that was freed would keep an erased name
        db.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES}")  # a long backup makes it grow
        migrate(db, migrations())
        db.execute("PRAGMA journal_mode = WAL")
        with db:
            db.execute("INSERT OR IGNORE INTO meta VALUES ('secret', ?)", (secrets.token_hex(32),))

    def close(self) -> None:
        self._opened.close()

    def load(self) -> Snapshot:
        try:
            rooms = [decode_room(record) for record in self._read("SELECT record FROM rooms")]
            matches, journal_length = fold_journal(
                self._read("SELECT record FROM live_matches"),
                self._read("SELECT entries FROM journal ORDER BY number"),
            )
            for room in rooms:
                if room.match and room.match not in matches and (last := self.finished_match(room.match)):
                    matches[room.match] = last
            (secret,) = self._read("SELECT value FROM meta WHERE key = 'secret'")
            accounts = [decode_account(record) for record in self._read("SELECT record FROM accounts")]
            bans = [decode_ban(record) for record in self._read("SELECT record FROM bans")]
            office = OfficeSnapshot(self._live_tournaments(), [room for room in rooms if room.fixture])
        except (msgspec.DecodeError, StoreError) as error:
            raise StoreError(
                f"the data in {self._folder} is damaged, so restore a backup: {error}"
            ) from error
        return Snapshot(secret, accounts, bans, rooms, matches, office, journal_length)

    def commit(self, changes: Changes) -> None:
        try:
            with self._writer as db:
                db.execute("BEGIN")  # spelled out, these two are compiled once and not for each commit
                if changes.trim_journal:
                    db.execute("DELETE FROM journal")
                elif changes.journal:
                    db.execute("INSERT INTO journal (entries) VALUES (?)", (encode(changes.journal),))
                for statement, rows in common_writes(changes):
                    if rows:
                        db.executemany(statement, rows)
                if changes.rooms:
                    db.executemany(_SAVE_ROOM, [(r.code, encode(r)) for r in changes.rooms.values() if r])
                db.execute("COMMIT")
            if changes.scrub:
                self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error

    def _slice(self, column: str, number: int, whole: int, offset: int, size: int) -> bytes | None:
        try:  # `substr` would load the whole value
            with (
                self._reading,
                self._reader.blobopen("finished_matches", column, number, readonly=True) as blob,
            ):
                if len(blob) != whole:
                    return None
                blob.seek(offset)
                return blob.read(size)
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error

    def _rows(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        try:
            with self._reading:
                return self._reader.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error
