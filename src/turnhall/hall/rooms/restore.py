"""Opens rooms from their records: after a restart, after another node's death, or for a rated match."""

import logging
from collections.abc import Callable

from turnhall.catalog import Catalog
from turnhall.engine.errors import GameFault, Refused, RulesChanged
from turnhall.engine.match import Match
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.matches.recovery import rebuild_match, record_of, without_rules
from turnhall.hall.rooms.installed import installed_settings
from turnhall.hall.rooms.lobby import Lobby
from turnhall.room.settings import Hold, RoomSettings
from turnhall.room.state import RoomMatch
from turnhall.store.interface import Snapshot
from turnhall.store.records import MatchRecord, RoomRecord

log = logging.getLogger(__name__)


class RoomRestorer:
    """Replays each room's match, and holds the room if the installed rules do not play it out the same."""

    def __init__(self, catalog: Catalog, clock: Callable[[], float], barrier: Barrier, lobby: Lobby) -> None:
        self._catalog = catalog
        self._clock = clock
        self._barrier = barrier
        self._lobby = lobby
        self._reported: set[str] = set()

    def restore_all(self, snapshot: Snapshot) -> None:
        matches = dict(snapshot.matches)
        for record in sorted(snapshot.rooms, key=lambda record: record.created):
            self.restore(record, matches.pop(record.match or "", None))
        for orphan in matches.values():
            if orphan.summary.result is None:
                self._barrier.save_match(record_of(without_rules(orphan, "its room is gone"), orphan))

    def restore(self, record: RoomRecord, last: MatchRecord | None = None) -> None:
        """A rated room that has no match yet deals it."""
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
        self._lobby.open(record, settings, RoomMatch(last, match) if last else None).resume()

    def _settings(self, record: RoomRecord, match: Match | None) -> RoomSettings | Hold:
        if match is None or match.result is not None:
            return installed_settings(self._catalog, record)
        try:
            return RoomSettings.parse(match.rules, match.setup.options)
        except (GameFault, Refused) as error:
            raise RulesChanged.silently(record.game) from error
