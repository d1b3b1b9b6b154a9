"""Creates a SQLite database, and opens and closes the store's two connections to it."""

import secrets
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

from turnhall.store.migrate import convert_old_rows, migrate, migrations
from turnhall.store.sqlite_files import FileWatch, note_id

BUSY_SECONDS = 5
"""A write waits this long for another program's write to end."""
_WAL_BYTES = 16 * 1024 * 1024


def connect(path: Path, mode: str = "rw") -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?mode={mode}"
    db = sqlite3.connect(uri, BUSY_SECONDS, uri=True, check_same_thread=False)
    db.execute("PRAGMA synchronous = FULL")
    db.execute("PRAGMA fullfsync = ON")  # On macOS a plain fsync stops at the drive's cache.
    db.execute("PRAGMA secure_delete = ON")  # Otherwise a freed page would keep an erased name.
    return db


def draft_of(path: Path) -> Path:
    """Returns the path at which a database is built, so that a half-built one never has the real name."""
    return path.with_name(f"{path.name}.new")


def remove_drafts(path: Path) -> None:
    for file in path.parent.glob(f"{draft_of(path).name}*"):
        file.unlink()


def create_database(path: Path) -> None:
    draft = draft_of(path)
    draft.touch(mode=0o600)  # It holds seeds and the secret. SQLite's side files get the same mode.
    with closing(connect(draft)) as db:
        db.execute("PRAGMA journal_mode = MEMORY")  # A draft that a crash leaves behind is deleted anyway.
        migrate(db, migrations())
    draft.rename(path)


class Connections:
    """Holds a database's writing and reading connections and its FileWatch. Opening it migrates it."""

    def __init__(self, path: Path) -> None:
        with ExitStack() as undo:
            self.writer = undo.enter_context(closing(connect(path)))
            database_id = self._prepare(path)
            self.reader = undo.enter_context(closing(connect(path, "ro")))
            self.reader.execute("PRAGMA user_version").fetchall()  # The first read attaches it to the WAL.
            self.watch = FileWatch(path, database_id)
            undo.pop_all()

    def _prepare(self, path: Path) -> int:
        """Returns the database's id. A backup has none, so that it cannot be taken for its original."""
        db = self.writer
        migrate(db, migrations())
        database_id: int = db.execute("PRAGMA application_id").fetchone()[0]
        if not database_id:
            note_id(path, None)
            database_id = 1 + secrets.randbelow(2**31 - 1)
            db.execute(f"PRAGMA application_id = {database_id}")
        db.execute("PRAGMA journal_mode = WAL").fetchall()
        db.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES}").fetchall()  # A long backup grows the WAL.
        with db:
            db.execute("INSERT OR IGNORE INTO meta VALUES ('secret', ?)", (secrets.token_hex(32),))
        convert_old_rows(db)
        self.wal_was_emptied = self.empty_wal()
        return database_id

    def empty_wal(self) -> bool:
        """Moves the WAL's pages into the database. Returns False at once if a reader still needs them."""
        return bool(self.without_waiting("PRAGMA wal_checkpoint(TRUNCATE)") == 0)

    def without_waiting(self, pragma: str) -> object:
        """Runs a pragma without waiting for locks. Returns its first value, or None if it fails."""
        self.writer.execute("PRAGMA busy_timeout = 0")
        try:
            return self.writer.execute(pragma).fetchall()[0][0]
        except sqlite3.OperationalError:
            return None
        finally:
            self.writer.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")

    def close(self) -> None:
        """A writer that closes last folds the WAL into the file, so it goes first if a file is unsound."""
        order = (self.writer, self.reader) if self.watch.problem() else (self.reader, self.writer)
        for connection in order:
            connection.close()
        self.watch.close()
