"""Notices what SQLite does not: that its files have been deleted, moved, replaced or cut short.

SQLite goes on writing to a file that has lost its name, takes an empty file for a new database, and applies
a WAL to whatever database it finds beside it. So each database has a random id in its header, and the
folder has a file with that id, which also shows that the folder has been used.

Closing any handle on a file drops all of the process's locks on it. So `check_whole` comes before the
database is opened, and a `FileWatch` is closed after it.
"""

import os
import sqlite3
import struct
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from turnhall.store.interface import StoreError

ID_FILE = "turnhall.id"

_MAGIC = b"SQLite format 3\0"
_HEADER = struct.Struct(">16sH10xI36xi28x")
_FRAME_COUNT = struct.Struct("=16xI")
"""The header of the `-shm` file says how many frames the WAL should have."""
_WAL_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24


class _Header(NamedTuple):
    """The fields at the start of a database file that tell which it is and how long it should be."""

    magic: bytes
    page_bytes: int
    pages: int
    id: int


def _read_start(file: BinaryIO, layout: struct.Struct) -> tuple[Any, ...]:
    file.seek(0)
    return layout.unpack(file.read(layout.size).ljust(layout.size, b"\0"))


def _read_header(file: BinaryIO) -> _Header:
    return _Header._make(_read_start(file, _HEADER))


def wal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def open_unchanged(path: Path) -> closing[sqlite3.Connection]:
    """Opens a database so that no file changes. A writer would fold in a WAL, and a reader leave one."""
    mode = "ro" if wal_of(path).exists() else "rw"
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", uri=True))


def has_been_used(path: Path) -> bool:
    return path.exists() or wal_of(path).exists() or path.with_name(ID_FILE).exists()


def check_whole(path: Path) -> None:
    if problem := _problem_of(path):
        advice = "restore a backup into a new folder, or move this one aside to begin with no data"
        raise StoreError(f"{path} {problem}; {advice}")


def _problem_of(path: Path) -> str | None:
    if not path.exists():
        return "is gone, though its folder has been used"
    if not (size := path.stat().st_size):
        return "is empty, and so has lost its data"
    with path.open("rb") as file:
        header = _read_header(file)
    if not _MAGIC.startswith(header.magic[:size]):
        return "is not a database"
    has_wal = wal_of(path).exists() and wal_of(path).stat().st_size > 0
    if has_wal and _noted_id(path) not in ("", str(header.id)) and size >= _HEADER.size:
        return f"has been replaced, and {wal_of(path).name} belongs to the database that was there before"
    if size < max(header.pages * header.page_bytes, _HEADER.size) and not (has_wal and _is_sound(path)):
        return "has been cut short"
    return None


def _is_sound(path: Path) -> bool:
    """A checkpoint that was interrupted leaves a short file too, but then the WAL has all that it lacks."""
    with open_unchanged(path) as db:
        try:
            return bool(db.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
        except sqlite3.DatabaseError:
            return False


def _noted_id(path: Path) -> str:
    noted = path.with_name(ID_FILE)
    return noted.read_text("latin-1").strip() if noted.exists() else ""


def note_id(path: Path, database_id: int | None) -> None:
    """Writes the id file. Pass None while the id changes, so that a crash is not taken for a replacement."""
    if (text := str(database_id or "")) != _noted_id(path) or not path.with_name(ID_FILE).exists():
        path.with_name(ID_FILE).touch(mode=0o600)
        path.with_name(ID_FILE).write_text(text, "ascii")


class FileWatch:
    """Tells whether the files of an open database are still the ones that it opened, and whole."""

    def __init__(self, path: Path, database_id: int) -> None:
        self._path, self._wal_path = str(path), str(wal_of(path))
        self._id = database_id
        self._database, self._wal = path.stat(), wal_of(path).stat()
        with ExitStack() as opened:
            self._file = opened.enter_context(path.open("rb", buffering=0))
            self._index = opened.enter_context(path.with_name(f"{path.name}-shm").open("rb", buffering=0))
            self._header = _read_header(self._file)
            # A reader may have kept a new id from reaching the file so far.
            note_id(path, database_id if self._header.id == database_id else None)
            self._opened = opened.pop_all()

    def close(self) -> None:
        self._opened.close()

    def problem(self) -> str | None:
        """Says what is wrong, if anything. Ask before each commit, since a write can hide a truncation."""
        try:
            database, wal = os.stat(self._path), os.stat(self._wal_path)  # noqa: PTH116
        except OSError as error:
            return f"{error.filename} has been deleted or moved: {error.strerror}"
        if not (os.path.samestat(database, self._database) and os.path.samestat(wal, self._wal)):
            return f"{self._path} has been replaced"
        if database.st_size < self._database.st_size:
            return f"{self._path} has been cut short"
        if wal.st_size < self._wal.st_size and wal.st_size < self._wal_bytes_in_use():
            return f"{self._wal_path} has been cut short"
        if database.st_mtime_ns != self._database.st_mtime_ns:
            header = _read_header(self._file)
            if header.magic != _MAGIC or header.id not in (self._id, self._header.id):
                return f"{self._path} has been overwritten"
        self._database, self._wal = database, wal
        return None

    def _wal_bytes_in_use(self) -> int:
        frames: int = _read_start(self._index, _FRAME_COUNT)[0]
        return frames and _WAL_HEADER_BYTES + frames * (_FRAME_HEADER_BYTES + self._header.page_bytes)
