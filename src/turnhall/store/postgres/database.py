"""Connects to PostgreSQL and migrates its format.

The connections run on an event loop of their own, so that both threads and the hall's loop can use them.
"""

import asyncio
import re
import secrets
import threading
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import Future
from functools import lru_cache
from itertools import count
from typing import Any, TypeAlias, TypeVar

import asyncpg

from turnhall.store.conversion import CONVERSIONS
from turnhall.store.interface import StoreError
from turnhall.store.migrate import check_version, migrations
from turnhall.store.sql import Write

T = TypeVar("T")
Connection: TypeAlias = "asyncpg.pool.PoolConnectionProxy[Any]"
Work = Callable[[Connection], Awaitable[T]]

_CONNECT_SECONDS = 5
_WORK_SECONDS = 30
_WATCH_SECONDS = 1
"""A running node renews its lease several times in this long."""
_BEATS = "SELECT token, beats FROM leases"
_READERS = 4
_WRITERS = 3
"""Commits, the lease and loading can each have a connection at the same time."""
_STARTUP_LOCK = 0x7475726E68616C6C
_FAILURES = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError)


@lru_cache
def numbered(statement: str) -> str:
    """Replaces each `?` with one of PostgreSQL's numbered placeholders."""
    numbers = count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", statement)


async def run_writes(db: Connection, writes: Iterable[Write]) -> None:
    for statement, rows in writes:
        await db.executemany(numbered(statement), rows)


async def take_startup_lock(db: Connection) -> None:
    """Makes nodes that start together take turns, until the caller's transaction ends."""
    await db.execute("SELECT pg_advisory_xact_lock($1)", _STARTUP_LOCK)


class Database:
    """Runs queries on two pools, so that no commit waits for a reader. Opening it migrates the format."""

    def __init__(self, url: str) -> None:
        self.application = f"turnhall {secrets.token_hex(8)}"
        """Another node finds these connections by this name, to end them along with the lease."""
        self._closed = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="postgres", daemon=True)
        self._thread.start()
        self._readers, self._writers = (self._pool(url, size) for size in (_READERS, _WRITERS))
        try:
            self.write(_migrate, seconds=None).result()
        except (StoreError, ValueError) as error:
            self.close()
            raise StoreError(f"cannot use the PostgreSQL database of --database: {error}") from None

    def _pool(self, url: str, size: int) -> "asyncpg.Pool[Any]":
        async def skip_reset(_connection: object) -> None: ...

        async def create() -> "asyncpg.Pool[Any]":
            settings = {
                "application_name": self.application,
                "synchronous_commit": "on",
                # A connection that was given up may look open to the server, which would keep its locks.
                "idle_in_transaction_session_timeout": f"{_WORK_SECONDS}s",
            }
            return await asyncpg.create_pool(
                url,
                min_size=0,
                max_size=size,
                reset=skip_reset,
                timeout=_CONNECT_SECONDS,
                server_settings=settings,
            )

        return asyncio.run_coroutine_threadsafe(create(), self._loop).result()

    def read(self, query: str, values: Sequence[object] = ()) -> Future[list[Any]]:
        # PostgreSQL refuses text with a NUL. No key has one, so a replacement finds nothing either.
        storable = [value.replace("\0", "\ufffd") if isinstance(value, str) else value for value in values]
        return self._submit(self._readers, lambda db: db.fetch(query, *storable), _WORK_SECONDS)

    def write(self, work: Work[T], seconds: float | None = _WORK_SECONDS) -> Future[T]:
        return self._submit(self._writers, work, seconds)

    def long_job(self, work: Work[T]) -> Future[T]:
        """Runs work without a time limit, on a reader's connection so that no commit waits for it."""
        return self._submit(self._readers, work, None)

    def _submit(self, pool: "asyncpg.Pool[Any]", work: Work[T], seconds: float | None) -> Future[T]:
        async def run() -> T:
            # If the caller has given up, nobody else retrieves the failure, and asyncio would log it.
            if task := asyncio.current_task():
                task.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
            try:
                async with pool.acquire(timeout=seconds) as db:
                    # A query that is merely cancelled would wait for a server that has gone silent.
                    watchdog = self._loop.call_later(seconds, db.terminate) if seconds else None
                    try:
                        return await work(db)
                    finally:
                        if watchdog:
                            watchdog.cancel()
            except _FAILURES as error:
                raise StoreError(str(error) or "it does not answer") from error
            except asyncio.CancelledError:
                self._check_open()
                raise

        self._check_open()
        return asyncio.run_coroutine_threadsafe(run(), self._loop)

    def _check_open(self) -> None:
        if self._closed:
            raise StoreError("the server is stopping")

    def close(self) -> None:
        async def end_all() -> None:
            self._readers.terminate()
            self._writers.terminate()
            if others := asyncio.all_tasks() - {asyncio.current_task()}:
                for task in others:
                    task.cancel()
                await asyncio.wait(others)

        if not self._closed:
            self._closed = True
            asyncio.run_coroutine_threadsafe(end_all(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()


async def _migrate(db: Connection) -> None:
    """The whole migration is one transaction, so a crash leaves the old format as it was."""
    scripts, version = migrations("turnhall.store.postgres"), 0
    async with db.transaction():
        await take_startup_lock(db)
        if await db.fetchval("SELECT to_regclass('meta')"):
            version = int(await db.fetchval("SELECT value FROM meta WHERE key = 'format'") or 0)
        check_version(version, scripts, "it")
        if 0 < version < len(scripts):
            await _end_older_leases(db)
        for script in scripts[version:]:
            await db.execute(script)
        for table in CONVERSIONS:
            if await db.fetchval("SELECT to_regclass($1)", table):
                await _convert_old_rows(db, table)
        await set_meta(db, "format", str(len(scripts)))
        if not version:
            await set_meta(db, "secret", secrets.token_hex(32))


async def _convert_old_rows(db: Connection, table: str) -> None:
    for query, first_key, writes in CONVERSIONS[table]:
        key = first_key
        while batch := await db.fetch(numbered(query), *key):
            await run_writes(db, writes(batch))
            key = batch[-1][: len(key)]
    await db.execute(f"DROP TABLE {table}")


async def _end_older_leases(db: Connection) -> None:
    """Refuses to migrate under running nodes, which checked the format only when they started."""
    if before := await db.fetch(_BEATS):
        await asyncio.sleep(_WATCH_SECONDS)
        if {*map(tuple, await db.fetch(_BEATS))} - {*map(tuple, before)}:
            raise StoreError(
                "nodes of an older Turnhall are using it; stop them all, then start the new ones"
            )
        await db.execute("DELETE FROM leases")  # A node that is only frozen can write nothing afterwards.


async def set_meta(db: Connection, key: str, text: str) -> None:
    await db.execute("INSERT INTO meta VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value = $2", key, text)
