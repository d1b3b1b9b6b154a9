"""Rooms that come to this node from outside: from the store, or from the office for a rated match."""

import logging
from contextlib import suppress

from turnhall.engine.commands import Abort, Pause, Resume
from turnhall.engine.errors import GameFault, Refused, RulesChanged
from turnhall.engine.match import Match
from turnhall.hall.context import Context
from turnhall.hall.hold import Hold
from turnhall.hall.matches.live_match import Table
from turnhall.hall.matches.recovery import rebuild_match, record_of, without_rules
from turnhall.hall.room_settings import RoomSettings, installed_settings
from turnhall.hall.rooms.live_room import Room
from turnhall.hall.rooms.lobby import Lobby
from turnhall.store.records import MatchRecord, RoomRecord, Ruling, Snapshot, Unseat

log = logging.getLogger(__name__)


class Custody:
    def __init__(self, context: Context, lobby: Lobby) -> None:
        self._context = context
        self._lobby = lobby
        self._catalog = context.policy.catalog
        self._reported: set[str] = set()

    def restore(self, snapshot: Snapshot) -> None:
        matches = dict(snapshot.matches)
        for record in sorted(snapshot.rooms, key=lambda record: record.created):
            if record.fixture and not record.played:
                self.seat(record)
            else:
                self._resume(record, matches.pop(record.match or "", None))
        for orphan in matches.values():
            if orphan.summary.result is None:
                self._context.barrier.save_match(record_of(without_rules(orphan, "its room is gone"), orphan))

    def seat(self, record: RoomRecord) -> None:
        """Begin a rated room's one match, with its members in their order."""
        assert record.match is not None
        settings = installed_settings(self._catalog, record)
        if isinstance(settings, Hold):
            self._hold(record, settings)
            return
        room = self._lobby.open(record, settings)
        try:
            table = room.deal(record.match)
        except (GameFault, Refused):
            log.exception("A rated match of %s cannot be dealt", record.game)
            self._lobby.give_back(room)
        else:
            table.begin()
            _apply_deferred(room, table)

    def obey(self, ruling: Ruling) -> bool:
        """Returns whether the match was here."""
        command = ruling.command
        if table := self._lobby.tables.get(ruling.match):
            _apply(table, command)
        elif (room := self._lobby.held.get(ruling.match)) is None:
            return False
        elif isinstance(command, Abort):
            self._lobby.abort(room, command.reason)
        elif not (isinstance(command, Unseat) and command.reason == "timeout"):  # nobody is late for a hold
            room.defer(command)
        return True

    def _resume(self, record: RoomRecord, last: MatchRecord | None) -> None:
        try:
            match = rebuild_match(self._catalog, last, self._context.clock()) if last else None
            settings = self._settings(record, match)
        except RulesChanged as change:
            assert last is not None
            self._hold(record, Hold(str(change), last), change.__cause__)
            return
        room = self._lobby.open(record, settings)
        if last and match:
            table = room.set_table(match, last)
            table.resume(room.show_members)
            _apply_deferred(room, table)
        else:
            room.show_members()
        lost = [person for person in room.people if person.cannot_reconnect and not person.session]
        room.abandon_if_seated({person.id for person in lost})
        for person in lost:
            self._lobby.remove(room, person, "absent")
        self._lobby.close_if_deserted(room)

    def _settings(self, record: RoomRecord, match: Match | None) -> RoomSettings | Hold:
        if match is None or match.result is not None:
            return installed_settings(self._catalog, record)
        try:
            return RoomSettings.parse(match.rules, match.setup.options)
        except (GameFault, Refused) as error:
            raise RulesChanged.silently(record.game) from error

    def _hold(self, record: RoomRecord, hold: Hold, cause: BaseException | None = None) -> None:
        if hold.reason not in self._reported:
            self._reported.add(hold.reason)
            advice = "Restore the rules and restart, or end them; `turnhall admin rooms` lists them"
            log.error("Matches are on hold: %s. %s.", hold.reason, advice, exc_info=cause)
        room = self._lobby.open(record, hold)
        if hold.match:  # the journal is about to forget its moves
            self._context.barrier.save_match(hold.match)
        room.changed()


def _apply(table: Table, command: Pause | Resume | Abort | Unseat) -> None:
    with suppress(Refused):  # it is so already, or the game will not have it
        if isinstance(command, Unseat):
            table.give_up(command.player, command.reason)
        else:
            table.apply(command)


def _apply_deferred(room: Room, table: Table) -> None:
    if deferred := room.facts.deferred:
        room.facts.deferred = []
        room.changed()
        for command in deferred:
            _apply(table, command)
