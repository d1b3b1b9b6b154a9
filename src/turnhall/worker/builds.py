"""The hand-ins that lie built on the disk, which all the cores of a pool share."""

import asyncio
import shutil
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from turnhall.engine.game import GameType
from turnhall.runner.program import Entrant
from turnhall.worker.orders import Built
from turnhall.worker.staging import Staging

Key = tuple[str, GameType]
"""A hand-in's hash, and the rules that its sandbox shows."""

MOST_BUILDS = 2_000
MOST_BYTES = 2 * 2**30


class Builds:
    """Past either bound, the least lately used go, unless a job is using them."""

    def __init__(self, staging: Staging) -> None:
        self._staging = staging
        self._built: dict[Key, Built] = {}
        self._building: dict[Key, asyncio.Event] = {}
        self._users = Counter[Key]()
        self._numbers = count()
        self._bytes = 0
        self._to_delete: list[Path] = []

    @contextmanager
    def using(self, keys: Iterable[Key]) -> Iterator[None]:
        used = Counter(keys)
        self._users += used
        try:
            yield
        finally:
            self._users -= used

    async def get(self, key: Key, build: Callable[[Path], Awaitable[Built]]) -> Entrant:
        """If another core is building it, this waits for that one."""
        while key in self._building:
            await self._building[key].wait()
        if key not in self._built:
            self._building[key], folder = asyncio.Event(), self._staging.folder / str(next(self._numbers))
            try:
                self._built[key] = await build(folder)
            except BaseException:
                self._to_delete.append(folder)
                raise
            finally:
                self._building.pop(key).set()
            self._bytes += self._built[key].disk_bytes
        self._built[key] = built = self._built.pop(key)
        return built.entrant

    async def tidy(self) -> None:
        while len(self._built) > MOST_BUILDS or self._bytes > MOST_BYTES:
            if (oldest := next((key for key in self._built if key not in self._users), None)) is None:
                break
            built = self._built.pop(oldest)
            self._bytes -= built.disk_bytes
            self._to_delete.append(built.folder)
        while self._to_delete:
            await asyncio.to_thread(shutil.rmtree, self._to_delete.pop(), ignore_errors=True)
