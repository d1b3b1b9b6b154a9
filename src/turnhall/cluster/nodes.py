"""The other nodes: those that hold a lease, each with a link to it."""

import asyncio
import hashlib
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

import msgspec

from turnhall import limits
from turnhall.cluster.bus import Bus
from turnhall.cluster.link import Frame, Link
from turnhall.cluster.messages import Ended, Farewell, Message, Synced, Tell
from turnhall.cluster.polling import Polling
from turnhall.common.signals import Signal
from turnhall.store.interface import StoreError
from turnhall.store.postgres.lease import LEASE_SECONDS, Holder, Lease

log = logging.getLogger(__name__)

_BEAT_SECONDS = 0.25
_TICK_SECONDS = 0.1
_SILENT_TICKS = 5
_CUT_OFF_SECONDS = 2 * LEASE_SECONDS
_FAREWELL_SECONDS = 1

_pack = msgspec.msgpack.Encoder().encode
_unpack_frame = msgspec.msgpack.Decoder(Frame).decode
_unpack_messages = msgspec.msgpack.Decoder(list[Message]).decode


class NodeListener(Protocol):
    """Whoever acts on the news of other nodes."""

    def greet(self, node: int) -> None:
        """Tell a node that is new to this one all that it must know."""

    def hear(self, node: int, messages: list[Message]) -> None: ...

    def lose(self, node: int, orderly: bool) -> None: ...

    def lease_ended(self) -> None: ...


@dataclass
class _Peer:
    """Another node, and what is waiting to be sent to it."""

    link: Link
    outbox: list[Message] = field(default_factory=list)
    synced: bool = False
    unheard_seconds: float = 0


class Nodes:
    """Keeps this node's lease, watches the others', and carries messages to and from their holders."""

    _listener: NodeListener

    def __init__(self, lease: Lease, nats_urls: str, secret: str, on_expelled: Callable[[str], None]) -> None:
        self.me = lease.token
        self.peers: dict[int, _Peer] = {}
        self.coordinator: int | None = None
        """None while no node has that role."""
        self.coordinator_found = Signal[[]]()
        self.fenced = False
        """Whether another node has ended this one's lease."""
        self._expelled = False
        self._lease = lease
        self._on_expelled = on_expelled
        # Two halls can share a NATS server.
        self._prefix = "turnhall." + hashlib.sha256(f"subject {secret}".encode()).hexdigest()[:16]
        self.bus = Bus(nats_urls, f"{self._prefix}.{self.me}", self._receive)
        self._known = {self.me}
        # Each lease has its count of beats, and the seconds for which that has stood still.
        self._watched: dict[int, tuple[int, float]] = {}
        self._loop = asyncio.get_running_loop()
        self._beats = Polling(_BEAT_SECONDS)
        self._tasks: list[asyncio.Task[None]] = []

    async def open(self, listener: NodeListener) -> None:
        """Return once every node that lives has said what it knows."""
        self._listener = listener
        await self.bus.open()
        self.keep_running(self._beat())
        self.keep_running(self._tick())
        await self.refresh()
        while not all(peer.synced for peer in self.peers.values()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    def keep_running(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run a task without which a node cannot serve its rooms. If it fails, the node starts afresh."""

        def ended(task: asyncio.Task[None]) -> None:
            if not task.cancelled():
                log.error("A task of the cluster failed", exc_info=task.exception())
                self._expel("one of its tasks failed")

        self._tasks.append(asyncio.create_task(work))
        self._tasks[-1].add_done_callback(ended)
        return self._tasks[-1]

    async def refresh(self) -> None:
        """Return once the leases have been read anew."""
        await self._beats.fresh()

    async def say_farewell(self) -> None:
        self.broadcast(Farewell())
        with suppress(TimeoutError):
            async with asyncio.timeout(_FAREWELL_SECONDS):
                while any(peer.outbox or peer.link.backlog for peer in self.peers.values()):  # noqa: ASYNC110
                    await asyncio.sleep(0.005)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self.bus.close()

    def working(self) -> list[int]:
        """Returns the nodes that have finished joining, this one included, the oldest first."""
        return sorted([self.me, *(node for node, peer in self.peers.items() if peer.synced)])

    def set_coordinator(self, node: int) -> None:
        self.coordinator = node
        self.coordinator_found()

    def is_silent(self, node: int) -> bool:
        return node != self.me and self.peers[node].link.silent_ticks >= _SILENT_TICKS

    def any_silent(self) -> bool:
        return any(map(self.is_silent, self.working()))

    # Sending. A message for a node that is gone is dropped.

    def send(self, node: int, message: Message) -> None:
        if peer := self.peers.get(node):
            if not peer.outbox:
                self._loop.call_soon(self._flush, peer)
            peer.outbox.append(message)

    def broadcast(self, message: Message) -> None:
        for node in self.peers:
            self.send(node, message)

    def tell(self, node: int, stamp: int, reply: bytes) -> None:
        """A reply that is for many connections travels once."""
        peer = self.peers.get(node)
        if peer and peer.outbox and type(last := peer.outbox[-1]) is Tell and last.reply is reply:
            last.stamps.append(stamp)
        else:
            self.send(node, Tell([stamp], reply))

    def _flush(self, peer: _Peer) -> None:
        messages, peer.outbox = peer.outbox, []
        peer.link.send(_pack(messages))

    # Receiving.

    def _receive(self, packed: bytes) -> None:
        frame = _unpack_frame(packed)
        node = frame.sender
        if (peer := self.peers.get(node)) is None:
            if node not in self._known:
                self._beats.hasten()  # The frame will be sent again once its sender is known.
            return
        for payload in peer.link.receive(frame):
            run: list[Message] = []
            for message in _unpack_messages(payload):
                if type(message) is Synced:
                    peer.synced = True
                elif type(message) is Ended:
                    self._drop(message.node, orderly=False)
                elif type(message) is Farewell:
                    self._listener.hear(node, run)
                    peer.link.acknowledge()
                    self._drop(node, orderly=True)
                    return
                else:
                    run.append(message)
            self._listener.hear(node, run)

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            for node, peer in self.peers.items():
                peer.link.tick()
                if peer.link.backlog > limits.LINK_BYTES:
                    self._expel(f"node {node} has not taken what there is for it")

    # Leases.

    async def _beat(self) -> None:
        last = self._loop.time()
        while True:
            this_beat = self._beats.begin()
            holders = await self._read_leases()
            now = self._loop.time()
            # Time in which this node was not watching does not count against the others.
            stale, last = self._compare(holders, min(now - last, 2 * _BEAT_SECONDS)), now
            this_beat.set()
            if stale:
                with suppress(StoreError):
                    await self._lease.end(stale)
                    continue
            await self._beats.rest()

    async def _read_leases(self) -> dict[int, Holder]:
        while True:
            with suppress(StoreError):
                return await self._lease.beat(self.bus.linked)
            # While the store is away, the others cannot beat either.
            self._watched = dict.fromkeys(self._watched, (-1, 0))
            for peer in self.peers.values():
                peer.unheard_seconds = 0  # Otherwise a dead node would pass for one that is cut off.
            await asyncio.sleep(_BEAT_SECONDS)

    def _compare(self, holders: dict[int, Holder], seconds: float) -> dict[int, int]:
        """Returns the leases that have run out, with their counts of beats."""
        if self.me not in holders:
            self.fenced = True
            self._expel("its lease ran out, and its rooms have moved")
            return {}
        for node in self.peers.keys() - holders.keys():
            self._drop(node, orderly=False)
        before, self._watched = self._watched, {}
        if before.keys() - holders.keys():
            self._listener.lease_ended()
        for node in holders.keys() - self._known:
            self._add(node)
        for node, holder in holders.items():
            beats, still = before.get(node, (-1, 0))
            self._watched[node] = holder.beats, still + seconds if holder.beats == beats else 0
            if node in self.peers:
                self._check_link(node, holder, seconds)
        return {node: beats for node, (beats, still) in self._watched.items() if still >= LEASE_SECONDS}

    def _check_link(self, node: int, holder: Holder, seconds: float) -> None:
        """Two live nodes that cannot hear each other would hold up play for ever, so one gives way."""
        peer = self.peers[node]
        must_yield = holder.linked and (node < self.me or not self.bus.linked)
        peer.unheard_seconds = peer.unheard_seconds + seconds if must_yield and self.is_silent(node) else 0
        if peer.unheard_seconds >= _CUT_OFF_SECONDS:
            self._expel(f"it cannot hear node {node}; all nodes need the same --nats")

    def _add(self, node: int) -> None:
        subject = f"{self._prefix}.{node}"
        self._known.add(node)
        self.peers[node] = _Peer(Link(self.me, lambda frame: self.bus.publish(subject, _pack(frame))))
        self._listener.greet(node)
        self.send(node, Synced())

    def _drop(self, node: int, orderly: bool) -> None:
        self._known.add(node)
        if self.peers.pop(node, None):
            if self.coordinator == node:
                self.coordinator = None
            if not orderly:
                log.warning("Node %d is gone, and the others take over its rooms", node)
                self.broadcast(Ended(node))
            self._listener.lose(node, orderly)

    def _expel(self, reason: str) -> None:
        if not self._expelled:
            self._expelled = True
            self._on_expelled(reason)
