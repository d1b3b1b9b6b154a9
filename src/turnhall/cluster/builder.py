"""Builds one node around a hall, and joins it to the others."""

import asyncio
from collections.abc import Callable

from turnhall.cluster.call_server import CallServer
from turnhall.cluster.listener import Listener
from turnhall.cluster.messages import Held, WrongCode
from turnhall.cluster.node import ClusterNode
from turnhall.cluster.nodes import Nodes
from turnhall.cluster.peers import ClusterPeers
from turnhall.cluster.polling import Polling
from turnhall.cluster.presence import Presence
from turnhall.cluster.remote_calls import RemoteCalls
from turnhall.cluster.store_poller import StorePoller
from turnhall.cluster.store_queue import StoreQueue
from turnhall.hall.builder import build_hall, start_hall
from turnhall.hall.clock import FairClock
from turnhall.hall.policy import Policy
from turnhall.hall.rated.last_updates import LastUpdates
from turnhall.store.postgres.store import PostgresStore

_POLL_SECONDS = 0.5


async def open_node(
    policy: Policy, store: PostgresStore, clock: FairClock, nats_urls: str, on_expelled: Callable[[str], None]
) -> ClusterNode:
    """`on_expelled` is told why this node has to start afresh, if that ever comes about."""
    nodes, polling = Nodes(store.lease, nats_urls, store.secret, on_expelled), Polling(_POLL_SECONDS)
    calls = RemoteCalls(nodes)
    peers = ClusterPeers(store, nodes, calls, polling)
    snapshot = store.load(None)  # It takes no rooms until it has heard from the others.
    loop = asyncio.get_running_loop()
    hall = build_hall(policy, store, snapshot, loop, clock, peers)

    presence, call_server = Presence(nodes, hall), CallServer(nodes, hall.api)
    queue = StoreQueue(hall.barrier, nodes, polling)
    poller = StorePoller(hall, store, nodes, peers, queue, polling)
    last_updates = LastUpdates(
        policy.catalog, loop, clock.now, hall.barrier, hall.outbox, store, presence.own_session
    )
    node = ClusterNode(hall, store, nodes, presence, last_updates, call_server, poller)

    hall.competition.legs.placed.subscribe(peers.reserve_code)
    hall.competition.legs.placed.subscribe(queue.place)
    hall.competition.legs.ruled.subscribe(queue.rule)
    hall.lobby.outcomes.subscribe(queue.report)
    hall.lobby.outcomes.subscribe(last_updates.note_end)
    hall.lobby.hold_changed.subscribe(hall.competition.note_hold)
    hall.lobby.hold_changed.subscribe(lambda match, reason: nodes.broadcast(Held(match, reason)))
    hall.access.wrong_code.subscribe(lambda address: nodes.broadcast(WrongCode(address)))
    hall.barrier.reasons_to_always_commit += 1  # A commit proves that the lease still holds.
    clock.stop_while(nodes.any_silent)
    hall.metrics.gauge("nodes", "Nodes that this one works with, and itself", lambda: len(nodes.working()))
    hall.metrics.gauge("office", "1 on the node that is the coordinator", lambda: hall.competition.is_open)

    start_hall(hall, snapshot)
    try:
        await nodes.open(Listener(hall, node, presence, last_updates, calls, call_server, poller))
        await peers.read_codes()
        await poller.open()
    except BaseException:
        await node.close()
        raise
    last_updates.look_again()
    return node
