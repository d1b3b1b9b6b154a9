"""Opens the hall: alone on its data folder, or as one node of a cluster."""

import asyncio
import importlib.util
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import NoReturn

import click

from turnhall.cli.settings import Settings
from turnhall.hall.builder import open_single_hall
from turnhall.hall.clock import FairClock
from turnhall.hall.hall import AnyHall
from turnhall.hall.policy import Policy
from turnhall.store.folder import own_folder
from turnhall.store.interface import StoreError
from turnhall.store.sqlite import SqliteStore

log = logging.getLogger(__name__)

OpenHall = Callable[[asyncio.AbstractEventLoop, Callable[[], None]], Awaitable[AnyHall]]
"""A function that opens the hall, given the loop and a way to stop the server or cancel its start."""


@contextmanager
def hall_opener(settings: Settings, policy: Policy, stopping: threading.Event) -> Iterator[OpenHall]:
    """Open the store, and yield the function that opens the hall on it.

    `stopping` is set once the server has been told to stop.
    """
    if settings.database and settings.nats:
        yield from _in_cluster(settings, policy, settings.database, settings.nats, stopping)
    elif settings.database or settings.nats:
        raise click.UsageError("a cluster needs both --database and --nats")
    else:
        yield from _alone(settings, policy)


def need_cluster_extra() -> None:
    if not all(map(importlib.util.find_spec, ("asyncpg", "nats"))):
        raise click.ClickException("this needs the cluster extra: pip install 'turnhall[cluster]'")


def _alone(settings: Settings, policy: Policy) -> Iterator[OpenHall]:
    async def open_hall(loop: asyncio.AbstractEventLoop, _leave: Callable[[], None]) -> AnyHall:
        return open_single_hall(policy, store, loop, FairClock(loop))

    with closing(SqliteStore(settings.data)) as store:
        yield open_hall


def _in_cluster(
    settings: Settings, policy: Policy, database: str, nats: str, stopping: threading.Event
) -> Iterator[OpenHall]:
    need_cluster_extra()
    from turnhall.cluster.builder import open_node
    from turnhall.cluster.bus import ClusterError
    from turnhall.store.postgres.store import PostgresStore

    expelled_for: list[str] = []

    async def open_hall(loop: asyncio.AbstractEventLoop, leave: Callable[[], None]) -> AnyHall:
        def on_expelled(reason: str) -> None:
            expelled_for.append(reason)
            leave()

        return await open_node(policy, store, FairClock(loop), nats, on_expelled)

    try:
        with own_folder(settings.data), closing(PostgresStore(database)) as store:
            yield open_hall
    except ClusterError as error:
        raise click.ClickException(str(error)) from None
    except asyncio.CancelledError:
        raise click.ClickException(f"this node cannot join: {', '.join(expelled_for)}") from None
    if expelled_for and not stopping.is_set():
        log.warning("This node starts afresh: %s", *expelled_for)
        _start_afresh(database, nats)


def _start_afresh(database: str, nats: str) -> NoReturn:
    """Restart in the same process once the services answer, so that no state outlives the node's lease."""
    from turnhall.cluster.bus import ClusterError, connect
    from turnhall.store.postgres.database import Database

    async def try_nats() -> None:
        await (await connect(nats)).close()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    while True:
        with suppress(ClusterError, StoreError):
            Database(database).close()
            asyncio.run(try_nats())
            os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
        time.sleep(1)
