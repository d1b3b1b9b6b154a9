"""What a node receives through the store: rooms, the coordinator's role, accounts, rulings and outcomes."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from turnhall.cluster.messages import Coordinating
from turnhall.cluster.nodes import Nodes
from turnhall.cluster.peers import ClusterPeers
from turnhall.cluster.polling import Polling
from turnhall.cluster.store_queue import StoreQueue
from turnhall.hall.builder import take_over
from turnhall.hall.hall import Hall
from turnhall.store.interface import Snapshot, StoreError
from turnhall.store.postgres.store import PostgresStore, Share

log = logging.getLogger(__name__)

T = TypeVar("T")

_RETRY_SECONDS = 0.5
_ROOMS_AT_ONCE = 500
"""Replaying more would keep the node from its beats."""
_ROOMS_AT_FIRST = 100
_REPLAY_SECONDS = 1
"""Some games replay far more slowly than others, so each share is cut to this by the pace of the last."""


@dataclass(eq=False)
class StorePoller:
    """Loads what has become this node's, again and again, and hands it to the hall."""

    _hall: Hall
    _store: PostgresStore
    _nodes: Nodes
    _peers: ClusterPeers
    _queue: StoreQueue
    polling: Polling

    def __post_init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="poll")
        self._leases_ended, self._leases_tidied = 1, 0  # Some may have ended before this one began.
        self._rooms_at_once = _ROOMS_AT_FIRST
        self._task: asyncio.Task[None] | None = None

    async def open(self) -> None:
        self._task = self._nodes.keep_running(self._poll())
        await self.polling.fresh()

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        self._thread.shutdown(wait=False)

    def lease_ended(self) -> None:
        self._leases_ended += 1
        self.polling.hasten()

    async def _poll(self) -> None:
        while True:
            this_round = self.polling.begin()
            await self._act_on(await self._load())
            this_round.set()
            if (ended := self._leases_ended) != self._leases_tidied:
                with suppress(StoreError):
                    if await self._off_the_loop(self._store.tidy):
                        self._leases_tidied = ended
            await self.polling.rest()

    async def _load(self) -> Snapshot:
        while True:
            working = self._nodes.working()
            share = Share(working.index(self._nodes.me), len(working), self._rooms_at_once)
            try:
                return await self._off_the_loop(partial(self._store.load, share))
            except StoreError as error:
                log.info("The store cannot be read: %s", error)
                await asyncio.sleep(_RETRY_SECONDS)

    async def _off_the_loop(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def _act_on(self, snapshot: Snapshot) -> None:
        if snapshot.rated or any(room.played or not room.fixture for room in snapshot.rooms):
            await self._nodes.refresh()  # Their last owner must be known to be gone, here and everywhere.
        is_full = len(snapshot.rooms) >= self._rooms_at_once
        await self._take_over(snapshot)
        for number, ruling in snapshot.rulings.items():
            if self._hall.lobby.obey(ruling):
                self._queue.changes().obeyed.append(number)
        for outcome in snapshot.outcomes:
            self._queue.changes().settled.append(outcome.room.match or "")
            self._peers.release_code(outcome.room)
            self._hall.competition.settle(outcome)
        if snapshot.rooms or snapshot.bans or snapshot.rulings or snapshot.outcomes:
            await self._hall.barrier.passed()  # Otherwise the next load would bring them again.
        if is_full or snapshot.matches or any(not room.fixture for room in snapshot.rooms):
            self.polling.hasten()

    async def _take_over(self, snapshot: Snapshot) -> None:
        hall, live, just_ended = self._hall, [], []
        tournaments, bans = hall.competition.tournaments, hall.accounts.bans.by_id
        if snapshot.rated:  # A large tournament would keep the node from its beats, so this uses a thread.
            live = await asyncio.to_thread(tournaments.rebuild_all, snapshot.rated.tournaments)
            just_ended = await asyncio.to_thread(tournaments.rebuild_all, snapshot.rated.just_ended)
        for account in snapshot.accounts:
            hall.accounts.learn(account)
        for ban in snapshot.bans:
            hall.accounts.learn_ban(ban)
        began = time.monotonic()
        take_over(hall, snapshot, live)
        in_time = int(len(snapshot.rooms) * _REPLAY_SECONDS / max(time.monotonic() - began, 1e-6))
        self._rooms_at_once = min(max(in_time, 1), _ROOMS_AT_ONCE) if snapshot.rooms else _ROOMS_AT_FIRST
        people = {member.player.id for room in snapshot.rooms for member in room.members}
        people.update(player.id for match in snapshot.matches.values() for player in match.summary.players)
        for player_id in people & bans.keys():  # They were banned while the room had no owner.
            hall.connections.enforce(bans[player_id])
        if any(not room.fixture for room in snapshot.rooms):
            hall.lobby.sort_rooms()
        if snapshot.rated:
            tournaments.remind_followers(just_ended)
            self._nodes.broadcast(Coordinating())
            self._nodes.set_coordinator(self._nodes.me)
