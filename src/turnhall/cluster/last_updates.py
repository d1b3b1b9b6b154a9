"""Tells players how a match ended, if its owner died between saving the end and showing it.

A rated room closes in the commit that ends its match, so no heir takes it over. A player on another node is
known there to have been in the match, and is told as that node asks to rejoin. A player on the dead node is
named in the store by that same commit, and is told by the node that they are on once the lease has ended.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from turnhall.catalog import Catalog
from turnhall.cluster.presence import Presence
from turnhall.cluster.store_queue import StoreQueue
from turnhall.common.tasks import Tasks
from turnhall.engine.errors import GameFault
from turnhall.engine.feed import Feed
from turnhall.engine.match import Match
from turnhall.hall.hall import Hall
from turnhall.hall.matches.recovery import rebuild_match
from turnhall.hall.sessions.players import Session
from turnhall.protocol.replies import Identity, Left, Member, RoomState, Seating
from turnhall.store.postgres.store import PostgresStore
from turnhall.store.records import MatchRecord, StoreError

T = TypeVar("T")

_RETRY_SECONDS = 0.5


@dataclass(eq=False)
class LastUpdates:
    """Rebuilds a finished match from the store, to send a viewer the update that its owner never did."""

    _hall: Hall
    _catalog: Catalog
    _clock: Callable[[], float]
    _store: PostgresStore
    _queue: StoreQueue
    _presence: Presence

    def __post_init__(self) -> None:
        self._outbox = self._hall.outbox
        self._barrier = self._hall.barrier
        self._untold: set[str] = set()  # These are players' ids.
        self._tasks = Tasks()

    async def tell(self, session: Session, code: str, match_id: str, with_room: bool = False) -> None:
        """Send the last update if the match is over, and then say that its room is closed."""
        now = self._clock()
        found = await self._patiently(lambda: asyncio.to_thread(self._rebuild, match_id, now))
        if session.player is None:
            return
        if found:
            record, match = found
            code, seats = record.room, [player.id for player in record.summary.players]
            if with_room:
                self._outbox.reply(session, _room_of(record))
            feed = Feed(match, seats.index(session.player.id) if session.player.id in seats else None)
            feed.skip_events()
            show = feed.history if session.history else feed.current
            try:
                update = show(now)
            except GameFault:  # Now the match is broken, and shows a result without a view.
                update = show(now)
            self._outbox.reply(session, msgspec.structs.replace(update, result=record.summary.result))
        if code:
            self._outbox.reply(session, Left(code, "closed"))

    def _rebuild(self, match_id: str, now: float) -> tuple[MatchRecord, Match] | None:
        record = self._store.finished_match(match_id)
        return (record, rebuild_match(self._catalog, record, now)) if record else None

    # For the players of a node that has died.

    def look_again(self) -> None:
        """Call it at the start, and whenever a lease has ended."""
        self._tasks.spawn(self._look())

    async def _look(self) -> None:
        self._untold = set(await self._patiently(self._store.lease.untold_ends) or ())
        for player_id in list(self._untold):
            self.greet(player_id)

    def greet(self, player_id: str) -> None:
        if player_id in self._untold and (session := self._presence.own_session(player_id)):
            self._untold.remove(player_id)
            self._tasks.spawn(self._tell_untold(session, player_id))

    async def _tell_untold(self, session: Session, player_id: str) -> None:
        # Read anew, as another node may have told them meanwhile.
        for match_id in (await self._patiently(self._store.lease.untold_ends) or {}).get(player_id, ()):
            await self.tell(session, "", match_id, with_room=True)
            if session.player:
                self._queue.changes().told.append((match_id, player_id))
            else:
                self._untold.add(player_id)
                self.greet(player_id)  # They may be on a newer connection.
                return

    async def _patiently(self, read: Callable[[], Awaitable[T]]) -> T | None:
        """Waits for a store that is away, unless this node stops."""
        while not self._barrier.stopping:
            with suppress(StoreError):
                return await read()
            await asyncio.sleep(_RETRY_SECONDS)
        return None


def _room_of(record: MatchRecord) -> RoomState:
    """A client that has connected anew knows nothing of the room."""
    players, game = record.summary.players, record.setup.game
    return RoomState(
        code=record.room,
        game=game,
        name=record.room,
        host="",
        members=[Member(player.id, player.name, True, False, False, player.bot) for player in players],
        seats=len(players),
        min_seats=len(players),
        options=record.setup.options,
        locked=False,
        private=True,
        auto_start=False,
        walk_in=False,
        hosted=False,
        rated=True,
        status="playing",
        match=Seating(
            record.summary.id, [Identity(player.id, player.name, player.bot) for player in players]
        ),
    )
