"""A tight copy of a SQLite database that is being written to, which can then take the original's place.

VACUUM would stop all commits for as long as it takes. Instead a snapshot is copied, and the commits that
came after it are made again on the copy. Each of those also stores its number, so the snapshot itself
says which it has. Only the last few, and the change of files, hold up the store.
"""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from turnhall.store.records import StoreError
from turnhall.store.sql import Write
from turnhall.store.sqlite_connections import connect, draft_of, remove_drafts

_SPARE_BYTES = 64 * 1024 * 1024
"""The copy must leave this much of the disk for play."""
_FEW_COMMITS = 20
_STEPS_BETWEEN_LOOKS = 10_000
_NUMBER = "INSERT OR REPLACE INTO meta VALUES ('rewrite', ?)"


class Rewrite:
    """One attempt at the copy. Hold the store's lock to make it, to `note` and to `replace_original`."""

    def __init__(self, path: Path, writer: sqlite3.Connection) -> None:
        self.cancelled = False
        self._path, self._draft = path, draft_of(path)
        self._commits: list[list[Write]] = []
        self._made = 0
        with writer:
            writer.execute(_NUMBER, [0])

    def numbering(self) -> Write:
        """The write by which the next commit stores its number."""
        return _NUMBER, [(len(self._commits) + 1,)]

    def note(self, writes: list[Write]) -> None:
        self._commits.append(writes)

    def copy(self) -> None:
        with closing(connect(self._path, "ro")) as original:
            ((needed,),) = original.execute(_BYTES_IN_USE)
            if shutil.disk_usage(self._path.parent).free < needed + _SPARE_BYTES:
                raise StoreError(
                    f"that needs {(needed + _SPARE_BYTES) // 10**6} MB free on its disk for a copy"
                )
            self._draft.touch(mode=0o600)
            original.set_progress_handler(lambda: self.cancelled, _STEPS_BETWEEN_LOOKS)
            original.execute("VACUUM INTO ?", [str(self._draft)])
        with self._draft.open("r+b") as file:
            os.fsync(file.fileno())
        with closing(connect(self._draft)) as db:
            self._made = int(db.execute("SELECT value FROM meta WHERE key = 'rewrite'").fetchone()[0])

    def catch_up(self) -> None:
        """Repeats commits until few are left, or they come faster than it can repeat them."""
        behind = len(self._commits) + 1
        while _FEW_COMMITS < len(self._commits) - self._made < behind:
            behind = len(self._commits) - self._made
            self._repeat_commits()

    def _repeat_commits(self) -> None:
        commits = self._commits[self._made :]
        with closing(connect(self._draft)) as db, db:
            for writes in commits:
                for statement, rows in writes:
                    db.executemany(statement, rows)
            db.execute("DELETE FROM meta WHERE key IN ('rewrite', 'pruned')")
        self._made += len(commits)

    def replace_original(self) -> None:
        """The original must be closed, and have no WAL."""
        self._repeat_commits()
        with suppress(OSError):  # freeing a large file takes long, so a second name puts that off
            self._draft.with_name(f"{self._draft.name}-replaced").hardlink_to(self._path)
        self._draft.replace(self._path)

    def clean_up(self) -> None:
        remove_drafts(self._path)


_BYTES_IN_USE = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
