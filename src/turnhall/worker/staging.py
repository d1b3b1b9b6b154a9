"""A pool's temporary folder. It is locked while in use, which tells it from one that a kill has left."""

import os
import shutil
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from tempfile import gettempdir, mkdtemp

_PREFIX = "turnhall-pool-"


class Staging:
    """A new folder that only this user can enter. The lock also keeps systemd's cleaning away from it."""

    def __init__(self) -> None:
        self._cleanup = ExitStack()

    @cached_property
    def folder(self) -> Path:
        """It is made when first needed, and gets the name that others look for once it is locked."""
        made = Path(mkdtemp(prefix="turnhall-")).resolve()
        self._cleanup.enter_context(closing(_Lock(made)))
        folder = made.rename(made.with_name(made.name.replace("turnhall-", _PREFIX)))
        self._cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        return folder

    def close(self) -> None:
        self._cleanup.close()


def remove_abandoned() -> None:
    for folder in Path(gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError), closing(_Lock(folder)):
            if folder.lstat().st_uid == os.geteuid():
                shutil.rmtree(folder, ignore_errors=True)


class _Lock:
    """Making one raises OSError if the folder is in use."""

    def __init__(self, folder: Path) -> None:
        import fcntl  # A server on Windows imports this module, though it never runs a pool.

        self._descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        os.close(self._descriptor)
