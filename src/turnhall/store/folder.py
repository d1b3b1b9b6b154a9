"""Locks the data folder, checks its format, and copies it even while a server writes to it."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import filelock

from turnhall.store.interface import StoreError
from turnhall.store.migrate import check_version, migrations
from turnhall.store.sqlite_files import check_whole, has_been_used, open_unchanged

DATABASE_FILE = "turnhall.sqlite"


@contextmanager
def own_folder(folder: Path) -> Iterator[None]:
    """Creates the folder if need be, and locks it against other processes.

    An empty folder is made private. One with other files keeps its mode, since our own files are private.
    """
    with ExitStack() as held:
        try:
            with suppress(PermissionError):  # A volume may belong to another user and still be writable.
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                if not any(folder.iterdir()) and folder.stat().st_mode & 0o077:
                    folder.chmod(0o700)
            held.enter_context(filelock.FileLock(folder / "lock", timeout=0, mode=0o600, thread_local=False))
        except filelock.Timeout:
            raise StoreError(f"the data folder {folder} is in use by another Turnhall process") from None
        except OSError as error:
            raise StoreError(f"cannot open the data folder {folder}: {error}") from error
        yield


def check_database(path: Path) -> None:
    """Raises StoreError unless the database is whole and of a format that we read. It changes nothing."""
    check_whole(path)
    with open_unchanged(path) as db:
        (version,) = db.execute("PRAGMA user_version").fetchone()
    if not version:
        raise StoreError(f"{path} has no data of Turnhall's; restore a backup, or move the folder aside")
    check_version(version, migrations(), str(path.parent))


def existing_database(folder: Path) -> Path:
    if not has_been_used(path := folder / DATABASE_FILE):
        raise StoreError(f"{folder} is not a data folder: it has no {DATABASE_FILE}")
    return path


def copy_folder(source: Path, target: Path) -> None:
    """Copies a snapshot and checks every page. The database appears in `target` only once it is whole."""
    database, partial = existing_database(source), target / "partial"
    try:
        if target.exists() and any(path.name != "lock" for path in target.iterdir()):
            raise StoreError(f"{target} is not empty; name a new folder, or move that one aside")
        check_database(database)
        with own_folder(target), ExitStack() as cleanup:
            cleanup.callback(partial.unlink, missing_ok=True)
            partial.touch(mode=0o600)
            with open_unchanged(database) as original, closing(sqlite3.connect(partial)) as copy:
                original.backup(copy)  # It copies in one step, and so copies one snapshot.
                copy.execute("PRAGMA application_id = 0")  # The copy gets its own id when it is opened.
                (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
            if verdict != "ok":
                raise StoreError(f"the data in {source} is damaged: {verdict}")
            for key in source.glob("*.pem"):  # Clients may have pinned the server's certificate.
                shutil.copy2(key, target)
            partial.rename(target / DATABASE_FILE)
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"cannot copy {source} to {target}: {error}") from error
