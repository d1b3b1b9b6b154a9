"""What a node's hall asks of the other nodes."""

import hashlib
from typing import Any

from turnhall import limits
from turnhall.cluster.nodes import Nodes
from turnhall.cluster.polling import Polling
from turnhall.cluster.remote_calls import RemoteCalls
from turnhall.hall.ids import random_code
from turnhall.hall.peers import Call, Peers
from turnhall.store.postgres.store import PostgresStore
from turnhall.store.records import RoomRecord


class ClusterPeers(Peers):
    """Sends the hall's calls to other nodes, and keeps its rooms' codes apart from theirs."""

    def __init__(self, store: PostgresStore, nodes: Nodes, calls: RemoteCalls, polling: Polling) -> None:
        self._lease = store.lease
        self._nodes = nodes
        self._calls = calls
        self._polling = polling
        self._slot_key = hashlib.sha256(f"slots {store.secret}".encode()).digest()
        self._codes_elsewhere: set[str] = set()
        """The codes of this node's share that rooms on other nodes have."""

    @property
    def node_count(self) -> int:
        return len(self._nodes.peers) + 1

    def new_code(self) -> str:
        """The codes are shared out by a secret hash, so that they are no easier to guess."""
        while not self._is_mine(code := random_code()) or code in self._codes_elsewhere:
            pass
        return code

    def _is_mine(self, code: str) -> bool:
        return (
            hashlib.blake2s(code.encode(), key=self._slot_key).digest()[0] % limits.NODES == self._lease.slot
        )

    async def read_codes(self) -> None:
        """An earlier node may have had the same share."""
        self._codes_elsewhere = set(filter(self._is_mine, await self._lease.codes()))

    def reserve_code(self, record: RoomRecord) -> None:
        self._codes_elsewhere.add(record.code)

    def release_code(self, record: RoomRecord) -> None:
        self._codes_elsewhere.discard(record.code)

    async def room_of(self, match_id: str) -> str | None:
        return await self._lease.room_of(match_id)

    async def has_room(self, code: str) -> bool:
        return bool(await self._lease.owners([code]))

    async def read_accounts(self) -> None:
        if self._nodes.coordinator != self._nodes.me:
            await self._polling.fresh()

    async def on_coordinator(self, call: Call) -> Any:
        return await self._calls.on_coordinator(call)

    async def on_every_node(self, call: Call) -> Any:
        return await self._calls.on_every_node(call)
