"""Finds the owners of rooms and matches, many to a query, and waits while any of them has none."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress

from turnhall.cluster.nodes import Nodes
from turnhall.store.interface import StoreError
from turnhall.store.postgres.lease import Lease

Found = Callable[[Mapping[str, int]], None]

_RETRY_SECONDS = 0.05


class Locator:
    """Gathers the lookups of all connections, so that they share queries."""

    def __init__(self, lease: Lease, nodes: Nodes) -> None:
        self._lease = lease
        self._nodes = nodes
        self._wanted: list[tuple[set[str], Found]] = []
        self._task: asyncio.Task[None] | None = None

    def locate(self, keys: set[str], then: Found) -> None:
        """`keys` are rooms' codes and matches' ids. An unknown one is given to this node, to be refused."""
        self._wanted.append((keys, then))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._search())

    async def _search(self) -> None:
        while self._wanted:
            batch, self._wanted = self._wanted, []
            with suppress(StoreError):
                owners = await self._lease.owners(set().union(*(keys for keys, _ in batch)))
                batch = [(keys, then) for keys, then in batch if not self._answer(keys, owners, then)]
            if batch:
                self._wanted += batch
                await asyncio.sleep(_RETRY_SECONDS)

    def _answer(self, keys: set[str], owners: Mapping[str, int | None], then: Found) -> bool:
        me, found = self._nodes.me, {}
        for key in keys:
            owner = owners.get(key, me)
            if owner is None or not (owner == me or owner in self._nodes.peers):
                return False
            found[key] = owner
        then(found)
        return True
