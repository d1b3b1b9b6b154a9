"""Opens rooms from their records: after a restart, after another node's death, or for a rated match.

Slow rooms can be many, and few of their people are waiting, so they open asleep: the match is not replayed
yet, and its clocks stand still. Each wakes at its first command, and the rest one by one, between other work.
"""

import asyncio
import logging
from collections.abc import Callable, Iterator
from functools import partial

from turnhall.catalog import Catalog
from turnhall.engine.errors import GameFault, Refused, RulesChanged
from turnhall.engine.match import Match
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.matches.recovery import rebuild_match, record_of, unreplayed_match, without_rules
from turnhall.hall.matches.registry import HeldMatch, Matches
from turnhall.hall.rooms.installed import installed_settings
from turnhall.hall.rooms.live_room import LiveRoom
from turnhall.hall.rooms.lobby import Lobby
from turnhall.room.policies import is_slow
from turnhall.room.settings import Hold, RoomSettings
from turnhall.room.state import RoomMatch
from turnhall.store.interface import Snapshot
from turnhall.store.records import MatchRecord, RoomRecord

log = logging.getLogger(__name__)

_REST = 0.25
"""The pause after a replay, as a share of its time. It lets a waiting request run to its answer."""


class RoomRestorer:
    """Replays each room's match, and holds the room if the installed rules do not play it out the same."""

    def __init__(
        self,
        catalog: Catalog,
        loop: asyncio.AbstractEventLoop,
        clock: Callable[[], float],
        barrier: Barrier,
        matches: Matches,
        lobby: Lobby,
    ) -> None:
        self._catalog = catalog
        self._clock = clock
        self._barrier = barrier
        self._loop = loop
        self._matches = matches
        self._lobby = lobby
        self._reported: set[str] = set()

    def restore_all(self, snapshot: Snapshot) -> None:
        matches, asleep = dict(snapshot.matches), []
        for record in sorted(snapshot.rooms, key=lambda record: record.created):
            last = matches.pop(record.match or "", None)
            if last and (live := self._open_asleep(record, last)):
                asleep.append(live)
            else:
                self.restore(record, last)
        if asleep:
            self._loop.call_soon(self._wake_next, iter(asleep))
        for orphan in matches.values():
            if orphan.summary.result is None:
                self._barrier.save_match(record_of(without_rules(orphan, "its room is gone"), orphan))

    def restore(self, record: RoomRecord, last: MatchRecord | None = None) -> None:
        """A rated room that has no match yet deals it."""
        match, settings = self._replay(record, last)
        self._lobby.open(record, settings, RoomMatch(last, match) if last else None).resume()

    def _open_asleep(self, record: RoomRecord, last: MatchRecord) -> LiveRoom | None:
        """Returns None if the room cannot wait, or is plainly to be held."""
        if record.fixture or not is_slow(record.options) or self._lobby.has_anybody_present(record):
            return None
        try:
            stand_in = unreplayed_match(self._catalog, last)
            settings = self._settings(record, stand_in)
        except RulesChanged:
            return None
        if isinstance(settings, Hold):
            return None
        live = self._lobby.open(record, settings, shared := RoomMatch(last, stand_in))
        live.on_wake = partial(self._replace_stand_in, live, shared)
        if stand_in.result is None:
            self._matches.asleep[stand_in.id] = live.code
            self._barrier.save_match(last)  # The journal is about to forget its moves.
        return live

    def _wake_next(self, rooms: Iterator[LiveRoom]) -> None:
        if self._barrier.stopping or (live := next(rooms, None)) is None:
            return
        began = self._clock()
        try:
            live.wake()
        finally:
            self._loop.call_later((self._clock() - began) * _REST, self._wake_next, rooms)

    def _replace_stand_in(self, live: LiveRoom, shared: RoomMatch) -> None:
        self._matches.asleep.pop(shared.record.summary.id, None)
        shared.match, settings = self._replay(live.room.facts, shared.record)
        if isinstance(settings, Hold):
            live.room.use(settings)
            self._matches.held[shared.record.summary.id] = HeldMatch(live.code, settings)

    def _replay(
        self, record: RoomRecord, last: MatchRecord | None
    ) -> tuple[Match | None, RoomSettings | Hold]:
        match, cause = None, None
        try:
            match = rebuild_match(self._catalog, last, self._clock(), record.clocks) if last else None
            settings = self._settings(record, match)
        except RulesChanged as change:
            match, settings, cause = None, Hold(str(change)), change.__cause__
            assert last is not None
            self._barrier.save_match(last)  # The journal is about to forget its moves.
        if isinstance(settings, Hold) and settings.reason not in self._reported:
            self._reported.add(settings.reason)
            advice = "Restore the rules and restart, or end them; `turnhall admin rooms` lists them"
            log.error("Matches are on hold: %s. %s.", settings.reason, advice, exc_info=cause)
        return match, settings

    def _settings(self, record: RoomRecord, match: Match | None) -> RoomSettings | Hold:
        if match is None or match.result is not None:
            return installed_settings(self._catalog, record)
        try:
            return RoomSettings.parse(match.rules, match.setup.options)
        except (GameFault, Refused) as error:
            raise RulesChanged.silently(record.game) from error
