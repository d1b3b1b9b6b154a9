"""Tells players how a rated match ended, if its server died between saving the end and showing it.

A rated room closes in the commit that ends its match, so nothing restores it. That same commit names the
players who are connected to the server, and the next one strikes them off. Whoever is still named after a
crash is told when they come back. In a cluster, a player on another node is known there to have been in the
match, and is told as that node asks to rejoin.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

import msgspec

from turnhall.catalog import Catalog
from turnhall.engine.errors import GameFault
from turnhall.engine.feed import Feed
from turnhall.engine.match import Match
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.matches.recovery import rebuild_match
from turnhall.hall.sessions.outbox import Outbox
from turnhall.hall.sessions.players import Session
from turnhall.protocol.replies import Identity, Left, Member, RoomState, Seating
from turnhall.store.interface import DamagedData, Store, StoreError
from turnhall.store.records import MatchRecord, Outcome

T = TypeVar("T")

_RETRY_SECONDS = 0.5


class _Rebuilt(NamedTuple):
    """A finished match, played again to its end."""

    record: MatchRecord
    match: Match


@dataclass(eq=False)
class LastUpdates:
    """Rebuilds a finished match from the store, to send a viewer the update that its owner never did."""

    _catalog: Catalog
    _loop: asyncio.AbstractEventLoop
    _clock: Callable[[], float]
    _barrier: Barrier
    _outbox: Outbox
    _store: Store
    _own_session: Callable[[str], Session | None]
    """Finds a player's connection, if that is to this server."""

    def __post_init__(self) -> None:
        self._untold: set[str] = set()  # These are players' ids.

    def note_end(self, outcome: Outcome) -> None:
        match_id = outcome.room.match or ""
        if ends := [(match_id, player) for player in outcome.players if self._own_session(player)]:
            self._barrier.changes().untold += ends
            # Their last updates go out with this group, long before the next is committed.
            self._barrier.then(self._strike_off, ends)

    def _strike_off(self, ends: list[tuple[str, str]]) -> None:
        self._barrier.changes().told += ends

    def look_again(self) -> None:
        """Call it at the start, and whenever a node's lease has ended."""
        self._read(self._store.untold_ends, self._expect)

    def _expect(self, ends: list[tuple[str, str]] | None) -> None:
        self._untold = {player_id for _, player_id in ends or ()}
        for player_id in list(self._untold):
            self.greet(player_id)

    def greet(self, player_id: str) -> None:
        if player_id in self._untold and (session := self._own_session(player_id)):
            self._untold.remove(player_id)
            rebuild = partial(self._rebuild_untold, player_id, self._clock())
            self._read(rebuild, partial(self._tell_untold, session, player_id))

    def _rebuild_untold(self, player_id: str, now: float) -> dict[str, _Rebuilt | None]:
        # They are read anew, as another node may have told the player meanwhile.
        ends = self._store.untold_ends()
        return {match_id: self._rebuild(match_id, now) for match_id, owed in ends if owed == player_id}

    def _tell_untold(self, session: Session, player_id: str, ends: dict[str, _Rebuilt | None] | None) -> None:
        if session.player is None:
            self._untold.add(player_id)
            self.greet(player_id)  # They may be on a newer connection.
        elif ends:
            for found in filter(None, ends.values()):
                self._outbox.reply(session, _room_of(found.record))
                self._send(session, found.record.room, found)
            self._barrier.then(self._strike_off, [(match_id, player_id) for match_id in ends])

    async def tell(self, session: Session, code: str, match_id: str) -> None:
        """Send the last update if the match is over, and then say that its room is closed."""
        read = asyncio.Queue[_Rebuilt | None]()
        self._read(partial(self._rebuild, match_id, self._clock()), read.put_nowait)
        self._send(session, code, await read.get())

    def _send(self, session: Session, code: str, found: _Rebuilt | None) -> None:
        if session.player is None:
            return
        if found:
            summary, now = found.record.summary, self._clock()
            seats = [player.id for player in summary.players]
            feed = Feed(found.match, seats.index(session.player.id) if session.player.id in seats else None)
            feed.skip_events()
            show = feed.history if session.history else feed.current
            try:
                update = show(now)
            except GameFault:  # Now the match is broken, and shows a result without a view.
                update = show(now)
            self._outbox.reply(session, msgspec.structs.replace(update, result=summary.result))
        self._outbox.reply(session, Left(code, "closed"))

    def _rebuild(self, match_id: str, now: float) -> _Rebuilt | None:
        try:
            record = self._store.finished_match(match_id)
        except DamagedData:  # Trying again would not help.
            return None
        return _Rebuilt(record, rebuild_match(self._catalog, record, now)) if record else None

    def _read(self, read: Callable[[], T], then: Callable[[T | None], None]) -> None:
        """Reads on a thread, and waits for a store that is away. The answer is None if the server stops."""

        def done(reading: "asyncio.Future[T]") -> None:
            if isinstance(reading.exception(), StoreError):
                self._loop.call_later(_RETRY_SECONDS, self._read, read, then)
            else:
                then(reading.result())

        if self._barrier.stopping:
            then(None)
        else:
            self._loop.run_in_executor(None, read).add_done_callback(done)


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
