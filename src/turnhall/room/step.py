"""The work of one command, and the few things that any part of the machine may decide."""

from collections.abc import Mapping
from typing import Any

import msgspec

from turnhall.engine.commands import Abandon, Abort, Leave, Pause, Resume
from turnhall.room import events
from turnhall.room.settings import Hold, RoomSettings
from turnhall.room.state import Room
from turnhall.store.records import Unseat


class Step:
    """A room, the time, and the events that one command has caused so far."""

    __slots__ = ("events", "may_have_filled", "now", "room")

    def __init__(self, room: Room, now: float) -> None:
        self.room = room
        self.now = now
        self.events: list[events.Event] = []
        self.may_have_filled = False
        """Whether this command may have taken the last seat, which starts a match in some rooms."""

    def emit(self, *new: events.Event) -> None:
        self.events += new

    def update(self, player_id: str, **fields: Any) -> None:
        """Records are replaced and not changed, since one may be on its way to the store."""
        self.room.members[player_id] = msgspec.structs.replace(self.room.members[player_id], **fields)

    def fix_teams(self, teams: Mapping[str, int]) -> None:
        for player_id in self.room.members:
            self.update(player_id, team=teams.get(player_id))

    def use(self, settings: RoomSettings | Hold) -> None:
        self.room.use(settings)
        self.emit(events.Changed())

    def deal(self) -> None:
        self.room.counting_down = False
        self.emit(events.Deal())

    def close(self) -> None:
        self.room.closed = True
        if self.room.running:
            self.emit(events.ToMatch(Abandon()))
        self.emit(events.Closed())

    def pass_on(self, command: Pause | Resume | Abort | Unseat) -> None:
        """Pass a decision on to the match. While that is held, it waits in the room's record."""
        room = self.room
        if room.running and room.last:
            if not isinstance(command, Unseat):
                self.emit(events.ToMatch(command))
            elif command.player in room.last.seated:
                self.emit(events.ToMatch(Leave(room.last.seated.index(command.player), command.reason)))
        elif room.hold is None:
            return
        elif isinstance(command, Abort):
            if room.held_match:
                self.emit(events.AbortHeld(command.reason))
            else:
                self.close()
        elif not (isinstance(command, Unseat) and command.reason == "timeout"):  # Nobody is late for a hold.
            room.facts.deferred = [*room.facts.deferred, command]
            self.emit(events.Changed())
