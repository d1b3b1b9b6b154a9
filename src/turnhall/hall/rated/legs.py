"""The rated matches that are under way, as the coordinator knows them. Their rooms may be on any node."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from turnhall.common.signals import Signal
from turnhall.engine.commands import Abort, Departure, Pause, Resume
from turnhall.hall.ids import new_match_id
from turnhall.hall.sessions.registry import Players
from turnhall.store.records import FixtureRecord, MemberRecord, PlayerRecord, RoomRecord, Ruling, Unseat


@dataclass
class Leg:
    """One rated match: a leg of a tournament's pairing, or a match on the ladder."""

    room: RoomRecord
    match: str
    fixture: FixtureRecord
    struck: bool = False
    """Whether it has been struck out. Then it does not count, even if it ends before its owner hears so."""
    unseated: set[tuple[str, Departure]] = field(default_factory=set)
    """Each player who was taken out, and why. A held match ignores absence, so a second reason is news."""

    @property
    def player_ids(self) -> list[str]:
        return [member.player.id for member in self.room.members]


class Legs:
    """Plans rated matches and rules on them. Whoever owns their rooms subscribes to its two signals."""

    def __init__(self, players: Players, free_code: Callable[[], str]) -> None:
        self.placed = Signal[[RoomRecord]]()
        self.ruled = Signal[[Ruling]]()
        self.by_match: dict[str, Leg] = {}
        self.holds: dict[str, str] = {}
        """Why each held match is held. Every node keeps this, since any may become the coordinator."""
        self._players = players
        self._free_code = free_code

    def plan(
        self,
        game: str,
        name: str,
        options: Mapping[str, Any],
        seated: Sequence[PlayerRecord],
        fixture: FixtureRecord,
    ) -> Leg:
        code, members = self._free_code(), [MemberRecord(player, ready=True) for player in seated]
        room = RoomRecord(code, game, name, time.time(), dict(options), len(seated), private=True)
        room.members, room.fixture, room.match = members, fixture, new_match_id()
        return self.add(room)

    def add(self, room: RoomRecord) -> Leg:
        assert room.match is not None
        assert room.fixture is not None
        leg = self.by_match[room.match] = Leg(room, room.match, room.fixture)
        return leg

    def note_hold(self, match_id: str, reason: str | None) -> Leg | None:
        """A held match takes up none of its players' places. Returns its leg if the hold has changed."""
        was_held = self.holds.pop(match_id, None) is not None
        if reason:
            self.holds[match_id] = reason
        if (leg := self.by_match.get(match_id)) is None or was_held == bool(reason):
            return None
        self.count_held(leg, 1 if reason else -1)
        return leg

    def count_held(self, leg: Leg, sign: int) -> None:
        for member in leg.room.members:
            if not member.player.bot:
                self._players.find_or_add(member.player).held += sign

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
