"""Making a SQLite database, and opening and closing one."""

import secrets
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

from turnhall.store.migrate import migrate, migrations
from turnhall.store.sqlite_files import FileWatch, note_id

BUSY_SECONDS = 5
"""How long a write waits for another program's."""
_WAL_BYTES = 16 * 1024 * 1024


def connect(path: Path, mode: str = "rw") -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?mode={mode}"
    db = sqlite3.connect(uri, BUSY_SECONDS, uri=True, check_same_thread=False)
    db.execute("PRAGMA synchronous = FULL")
    db.execute("PRAGMA fullfsync = ON")  # on macOS a plain fsync stops at the drive's cache
    db.execute("PRAGMA secure_delete = ON")  # or a page that was freed would keep an erased name
    return db


def draft_of(path: Path) -> Path:
    """Where a database is built, so that the real name only ever has a whole one."""
    return path.with_name(f"{path.name}.new")


def remove_drafts(path: Path) -> None:
    for file in path.parent.glob(f"{draft_of(path).name}*"):
        file.unlink()


def create_database(path: Path) -> None:
    draft = draft_of(path)
    draft.touch(mode=0o600)  # it holds seeds and the secret; SQLite's side files follow its mode
    with closing(connect(draft)) as db:
        db.execute("PRAGMA journal_mode = MEMORY")  # a draft that is left over is thrown away
        migrate(db, migrations())
        with db:
            db.execute("INSERT INTO meta VALUES ('secret', ?)", (secrets.token_hex(32),))
    draft.rename(path)


class Connections:
    """The writer and the reader of a database, and the watch on its files."""

    def __init__(self, path: Path) -> None:
        with ExitStack() as undo:
            self.writer = undo.enter_context(closing(connect(path)))
            database_id = self._prepare(path)
            self.reader = undo.enter_context(closing(connect(path, "ro")))
            self.reader.execute("PRAGMA user_version").fetchall()  # which attaches it to the WAL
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
        db.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES}").fetchall()  # a long backup makes it grow
        with db:
            db.execute("INSERT OR IGNORE INTO meta VALUES ('secret', ?)", (secrets.token_hex(32),))
        self.wal_was_emptied = self.empty_wal()
        return database_id

    def empty_wal(self) -> bool:
        """Returns False at once if a reader still needs it."""
        return bool(self.without_waiting("PRAGMA wal_checkpoint(TRUNCATE)") == 0)

    def without_waiting(self, pragma: str) -> object:
        """The first value of its answer, or None if it fails."""
        self.writer.execute("PRAGMA busy_timeout = 0")
        try:
            return self.writer.execute(pragma).fetchall()[0][0]
        except sqlite3.OperationalError:
            return None
        finally:
            self.writer.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")

    def close(self) -> None:
        """The last to close folds the WAL into the file, unless it is the reader, which cannot write."""
        order = (self.writer, self.reader) if self.watch.problem() else (self.reader, self.writer)
        for connection in order:
            connection.close()
        self.watch.close()
