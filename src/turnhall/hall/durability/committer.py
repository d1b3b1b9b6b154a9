"""The thread that commits. An executor's futures and locks would add about 0.1 ms to every commit."""

import asyncio
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread

from turnhall.store.interface import Changes, Store

Done = Callable[[Exception | None], None]


class Committer:
    """Makes one commit at a time off the event loop, and reports each back on it."""

    def __init__(self, store: Store, loop: asyncio.AbstractEventLoop) -> None:
        self._store = store
        self._loop = loop
        self._jobs = SimpleQueue[tuple[Changes, Done] | None]()
        self._thread = Thread(target=self._work, name="commit", daemon=True)
        self._thread.start()

    def commit(self, changes: Changes, done: Done) -> None:
        """`done` is called on the loop, with the store's error if there was one."""
        self._jobs.put((changes, done))

    def close(self) -> None:
        """Waits for a commit that is under way."""
        self._jobs.put(None)
        self._thread.join()

    def _work(self) -> None:
        while job := self._jobs.get():
            self._loop.call_soon_threadsafe(job[1], self._try(job[0]))
            del job  # A large group must not stay in memory until the next.

    def _try(self, changes: Changes) -> Exception | None:
        try:
            self._store.commit(changes)
        except Exception as error:
            return error
        return None
