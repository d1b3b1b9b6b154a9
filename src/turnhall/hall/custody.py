"""Rooms that come to this node from outside: from the store, or from the office for a rated match."""

import logging
from contextlib import suppress

from turnhall.engine.errors import GameFault, Refused
from turnhall.hall.context import Context
from turnhall.hall.lobby import Lobby
from turnhall.hall.recovery import aborted_record, rebuild_match
from turnhall.hall.room import Room
from turnhall.store.records import MatchRecord, Outcome, RoomRecord, Ruling, Snapshot, Unseat

log = logging.getLogger(__name__)


class Custody:
    def __init__(self, context: Context, lobby: Lobby) -> None:
        self._context = context
        self._lobby = lobby

    def restore(self, snapshot: Snapshot) -> None:
        matches = dict(snapshot.matches)
        for record in sorted(snapshot.rooms, key=lambda record: record.created):
            if record.fixture and not record.played:
                self.seat(record)
            elif room := self._open(record):
                self._resume(room, matches.pop(record.match or "", None))
        for orphan in matches.values():
            if orphan.summary.result is None:
                self._context.barrier.save_match(aborted_record(orphan, "its game cannot be set up"))

    def seat(self, record: RoomRecord) -> None:
        """Begin a rated room's one match, with its members in their order."""
        assert record.match is not None
        if room := self._open(record):
            try:
                table = room.deal(record.match)
            except GameFault:
                log.exception("A rated match of %s cannot be dealt", record.game)
                self._lobby.close(room)
                self._context.peers.report(Outcome(record))
            else:
                table.begin()

    def obey(self, ruling: Ruling) -> bool:
        """Returns whether the match was running here."""
        table, command = self._lobby.tables.get(ruling.match), ruling.command
        if table is None:
            return False
        with suppress(Refused):  # it is so already, or the game will not have it
            if isinstance(command, Unseat):
                table.give_up(command.player, command.reason)
            else:
                table.apply(command)
        return True

    def _open(self, record: RoomRecord) -> Room | None:
        try:
            return self._lobby.open(record)
        except Exception as error:
            log.warning("Room %s is closed, as %s cannot be set up: %r", record.code, record.game, error)
            self._context.barrier.save_room(record.code, lambda: None)
            if record.fixture:
                self._context.peers.report(Outcome(record))
            return None

    def _resume(self, room: Room, last: MatchRecord | None) -> None:
        if last is None:
            room.show_members()
        else:
            match = rebuild_match(room.rules, last, self._context.clock())
            room.set_table(match, last).resume(room.show_members)
        lost = [person for person in room.people if person.fleeting and not person.session]
        room.abandon_if_seated({person.id for person in lost})
        for person in lost:
            self._lobby.remove(room, person, "absent")
