"""The rated matches that are under way, as the coordinator knows them. Their rooms may be on any node."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from turnhall.common.signals import Signal
from turnhall.engine.commands import Abort, Departure, Pause, Resume
from turnhall.hall.ids import new_match_id
from turnhall.hall.rooms.lobby import Lobby
from turnhall.hall.sessions.players import Player
from turnhall.protocol.requests import Create
from turnhall.store.records import FixtureRecord, MemberRecord, RoomRecord, Ruling, Unseat


@dataclass
class Leg:
    """One rated match: a leg of a tournament's pairing, or a match on the ladder."""

    room: RoomRecord
    match: str
    fixture: FixtureRecord
    struck: bool = False
    """It does not count, even if it ends before its owner hears so."""
    unseated: set[tuple[str, Departure]] = field(default_factory=set)
    """With the reason, since a held match ignores absence but must still hear of a disqualification."""

    @property
    def player_ids(self) -> list[str]:
        return [member.player.id for member in self.room.members]


class Legs:
    """Plans rated matches and rules on them. Whoever owns their rooms subscribes to its two signals."""

    def __init__(self, lobby: Lobby) -> None:
        self.placed = Signal[[RoomRecord]]()
        self.ruled = Signal[[Ruling]]()
        self.by_match: dict[str, Leg] = {}
        self._lobby = lobby

    def plan(
        self,
        game: str,
        name: str,
        options: Mapping[str, Any],
        seated: Sequence[Player],
        fixture: FixtureRecord,
    ) -> Leg:
        """Raises Refused if the installed game does not take these options."""
        room = self._lobby.new_record(Create(game, len(seated), dict(options), name, private=True))
        room.fixture, room.match = fixture, new_match_id()
        room.members = [MemberRecord(player.record(), ready=True) for player in seated]
        return self.add(room)

    def add(self, room: RoomRecord) -> Leg:
        assert room.match is not None
        assert room.fixture is not None
        leg = self.by_match[room.match] = Leg(room, room.match, room.fixture)
        return leg

    def begin(self, leg: Leg) -> None:
        self.placed(leg.room)

    def command(self, leg: Leg, command: Pause | Resume) -> None:
        self.ruled(Ruling(leg.match, command))

    def strike(self, leg: Leg, reason: str) -> None:
        if not leg.struck:
            leg.struck = True
            self.ruled(Ruling(leg.match, Abort(reason)))

    def unseat(self, leg: Leg, player_id: str, reason: Departure) -> None:
        if (player_id, reason) not in leg.unseated and leg.match in self.by_match:
            leg.unseated.add((player_id, reason))
            self.ruled(Ruling(leg.match, Unseat(player_id, reason)))
