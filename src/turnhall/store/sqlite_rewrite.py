"""Makes a compact copy of a SQLite database while it is being written to, and puts the copy in its place.

VACUUM would stop all commits for as long as it takes. Instead a snapshot is copied, and the commits that
came after it are made again on the copy. While this goes on, each commit also stores its number in the table
`meta`, so the snapshot itself says which commits it has. The store is held up only for the last few commits
and the exchange of the files.
"""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from turnhall.store.interface import StoreError
from turnhall.store.sql import Write
from turnhall.store.sqlite_connections import connect, draft_of

_SPARE_BYTES = 64 * 1024 * 1024
"""The copy must leave this much of the disk for play."""
_FEW_COMMITS = 20
_STEPS_BETWEEN_CANCEL_CHECKS = 10_000
_SAVE_NUMBER = "INSERT OR REPLACE INTO meta VALUES ('rewrite', ?)"


class Rewrite:
    """One attempt to replace the database with a compact copy.

    The caller holds the store's write lock to create it, and to call `note` and `replace_original`.
    """

    def __init__(self, path: Path, writer: sqlite3.Connection) -> None:
        self.cancelled = False
        self._path, self._draft = path, draft_of(path)
        self._commits: list[list[Write]] = []
        self._copied = 0
        """How many of those commits the copy has."""
        with writer:
            writer.execute(_SAVE_NUMBER, [0])

    def numbering(self) -> Write:
        """Returns the write by which the next commit stores its number."""
        return _SAVE_NUMBER, [(len(self._commits) + 1,)]

    def note(self, writes: list[Write]) -> None:
        """Remembers a commit that the original has made, so that the copy can make it too."""
        self._commits.append(writes)

    def copy(self) -> None:
        with closing(connect(self._path, "ro")) as original:
            ((in_use,),) = original.execute(_BYTES_IN_USE)
            if shutil.disk_usage(self._path.parent).free < (needed := in_use + _SPARE_BYTES):
                raise StoreError(f"that needs {needed // 10**6} MB free on its disk for a copy")
            self._draft.touch(mode=0o600)
            original.set_progress_handler(lambda: self.cancelled, _STEPS_BETWEEN_CANCEL_CHECKS)
            original.execute("VACUUM INTO ?", [str(self._draft)])
        with self._draft.open("r+b") as file:
            os.fsync(file.fileno())
        with closing(connect(self._draft)) as db:
            self._copied = int(db.execute("SELECT value FROM meta WHERE key = 'rewrite'").fetchone()[0])

    def catch_up(self) -> None:
        """Repeats commits until few are left, or they come faster than it can repeat them."""
        behind = len(self._commits) + 1
        while _FEW_COMMITS < len(self._commits) - self._copied < behind:
            behind = len(self._commits) - self._copied
            self._repeat_commits()

    def _repeat_commits(self) -> None:
        commits = self._commits[self._copied :]
        with closing(connect(self._draft)) as db, db:
            for writes in commits:
                for statement, rows in writes:
                    db.executemany(statement, rows)
            db.execute("DELETE FROM meta WHERE key IN ('rewrite', 'pruned')")
        self._copied += len(commits)

    def replace_original(self) -> None:
        """The original must be closed, and have no WAL."""
        self._repeat_commits()
        # Freeing a large file takes long. A second name puts that off until the store's lock is released.
        with suppress(OSError):
            self._draft.with_name(f"{self._draft.name}-replaced").hardlink_to(self._path)
        self._draft.replace(self._path)


_BYTES_IN_USE = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
