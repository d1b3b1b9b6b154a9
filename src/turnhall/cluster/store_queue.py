"""What this node sends and receives through the store: rooms, the office, accounts, rulings and outcomes."""

import asyncio
import hashlib
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from turnhall import limits
from turnhall.cluster.messages import Nudge, WrongCode
from turnhall.cluster.nodes import Nodes
from turnhall.cluster.polling import Rounds
from turnhall.cluster.remote_calls import Errands
from turnhall.hall import peers
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.ids import random_code
from turnhall.hall.peers import Errand, Peers, T
from turnhall.store.postgres.store import PostgresStore, Share
from turnhall.store.records import Mail, Outcome, RoomRecord, Ruling, Snapshot, StoreError

log = logging.getLogger(__name__)

_ROUND_SECONDS = 0.5
_ROOMS_AT_ONCE = 500
"""Replaying more would keep the node from its beats."""


class Mailroom(Peers):
    """Adds this node's messages to its commits, and polls the store for what the others have left it."""

    barrier: Barrier
    take: Callable[[Snapshot], Awaitable[None]]
    is_connected_here: Callable[[str], bool]

    def __init__(self, store: PostgresStore, nodes: Nodes, errands: Errands) -> None:
        self.peers = self
        self._store = store
        self._nodes = nodes
        self._errands = errands
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="mail")
        self._slot_key = hashlib.sha256(f"slots {store.secret}".encode()).digest()
        self._codes_elsewhere: set[str] = set()
        self._rounds = Rounds(_ROUND_SECONDS)
        self._leases_ended, self._leases_tidied = 1, 0  # some may have ended before this one began
        self._task: asyncio.Task[None] | None = None

    async def open(self) -> None:
        self._codes_elsewhere = set(filter(self._is_in_my_slot, await self._store.lease.codes()))
        self._task = self._nodes.keep_running(self._collect())
        await self._rounds.fresh()

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        self._thread.shutdown(wait=False)

    # As the hall's peers.

    @property
    def nodes(self) -> int:
        return len(self._nodes.peers) + 1

    def new_code(self) -> str:
        """The codes are shared out by a secret hash, so that they are no easier to guess."""
        while not self._is_in_my_slot(code := random_code()) or code in self._codes_elsewhere:
            pass
        return code

    def _is_in_my_slot(self, code: str) -> bool:
        return (
            hashlib.blake2s(code.encode(), key=self._slot_key).digest()[0] % limits.NODES
            == self._store.lease.slot
        )

    def place(self, record: RoomRecord) -> None:
        self._codes_elsewhere.add(record.code)
        self._outgoing().placed.append(record)

    def rule(self, ruling: Ruling) -> None:
        self._outgoing().rulings.append(ruling)

    def report(self, outcome: Outcome) -> None:
        mail, match_id = self._outgoing(), outcome.room.match or ""
        mail.outcomes.append(outcome)
        mail.untold += [(match_id, player) for player in outcome.players if self.is_connected_here(player)]

    def told(self, match_id: str, player_id: str) -> None:
        self._outgoing().told.append((match_id, player_id))

    def share_wrong_code(self, address: str) -> None:
        self._nodes.broadcast(WrongCode(address))

    async def room_of(self, match_id: str) -> str | None:
        return await self._store.lease.room_of(match_id)

    async def has_room(self, code: str) -> bool:
        return bool(await self._store.lease.owners([code]))

    async def spread_accounts(self) -> None:
        await self._catch_up()

    async def at_office(self, errand: Errand[T]) -> T:
        return await self._errands.at_office(errand)

    async def everywhere(self, errand: Errand[list[T]]) -> list[T]:
        return await self._errands.everywhere(errand)

    # Sending.

    def _outgoing(self) -> Mail:
        changes = self.barrier.changes()
        if changes.mail is None:
            changes.mail = Mail()
            self.barrier.then(self._sent, changes.mail)
        return changes.mail

    def _sent(self, mail: Mail) -> None:
        if mail.untold:  # their last updates go out with this group, long before the next is committed
            self._outgoing().told += mail.untold
        if mail.placed or mail.rulings or mail.outcomes:
            self._nodes.broadcast(Nudge())
            self.nudge()

    # Receiving.

    def nudge(self) -> None:
        self._rounds.hasten()

    def lease_ended(self) -> None:
        self._leases_ended += 1
        self.nudge()

    @peers.everywhere
    async def _catch_up(self) -> list[None]:
        if self._errands.office != self._nodes.me:
            await self._rounds.fresh()
        return []

    async def _collect(self) -> None:
        while True:
            this_round = self._rounds.begin()
            await self._act_on(await self._load())
            this_round.set()
            if (ended := self._leases_ended) != self._leases_tidied:
                with suppress(StoreError):
                    if await self._off_the_loop(self._store.tidy):
                        self._leases_tidied = ended
            await self._rounds.rest()

    async def _load(self) -> Snapshot:
        while True:
            working = self._nodes.working()
            self._store.share = Share(working.index(self._nodes.me), len(working), _ROOMS_AT_ONCE)
            try:
                return await self._off_the_loop(self._store.load)
            except StoreError as error:
                log.info("The store cannot be read: %s", error)
                await asyncio.sleep(_ROUND_SECONDS)

    async def _off_the_loop(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def _act_on(self, snapshot: Snapshot) -> None:
        if snapshot.office or any(room.played or not room.fixture for room in snapshot.rooms):
            await self._nodes.refresh()  # so that their last owner is known to be gone, here and everywhere
        await self.take(snapshot)
        for number, ruling in snapshot.rulings.items():
            if self.owner.obey(ruling):
                self._outgoing().obeyed.append(number)
        for outcome in snapshot.outcomes:
            self._outgoing().settled.append(outcome.room.match or "")
            self._codes_elsewhere.discard(outcome.room.code)
            self.referee.settle(outcome)
        if snapshot.rooms or snapshot.bans or snapshot.rulings or snapshot.outcomes:
            await self.barrier.passed()  # or the next load would bring them again
        if snapshot.matches or any(not room.fixture for room in snapshot.rooms):
            self.nudge()
