"""The open rooms: opening one, taking a request to it, and what concerns all of a player's rooms."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from turnhall import limits
from turnhall.catalog import find_game
from turnhall.common.signals import Signal
from turnhall.common.user_text import clean_name
from turnhall.contest.conduct import conduct_of
from turnhall.engine.commands import Abort
from turnhall.engine.errors import Code, Refused
from turnhall.engine.options import parse_options
from turnhall.engine.setup import check_seats, plain_options, usual_seats
from turnhall.hall.ids import new_room_secret
from turnhall.hall.matches.registry import HeldMatch
from turnhall.hall.policy import Policy
from turnhall.hall.rooms.access import RoomAccess
from turnhall.hall.rooms.live_room import Asker, LiveRoom, RoomServices
from turnhall.hall.rooms.passwords import hash_room_password
from turnhall.hall.rooms.search import RoomSearch
from turnhall.hall.rooms.slow_quota import SlowQuota
from turnhall.hall.sessions.players import Player
from turnhall.hall.sessions.quotas import Quotas
from turnhall.protocol import requests as ask
from turnhall.room import commands, messages, policies
from turnhall.room.membership import HOUR
from turnhall.room.settings import Hold, RoomSettings
from turnhall.room.state import Room, RoomMatch
from turnhall.store.records import Outcome, RoomRecord, Ruling

_TICKS_OF_A_SLOW_ROOM = 60
"""A slow room is looked at in only one of so many ticks."""


@dataclass(eq=False)
class Lobby:
    """Holds every open room of this hall, by its code."""

    _policy: Policy
    _services: RoomServices
    _access: RoomAccess
    _quotas: Quotas
    _slow_quota: SlowQuota
    _new_code: Callable[[], str]
    _is_account_name: Callable[[str], bool]

    def __post_init__(self) -> None:
        self.rooms: dict[str, LiveRoom] = {}
        self.search = RoomSearch(self.rooms)
        self.outcomes = Signal[[Outcome]]()
        """Tells how each rated room's match went, as the room closes."""
        self.hold_changed = Signal[[str, str | None]]()
        """Tells the id of a rated match that is held, with the reason, or of one that goes on."""
        self._ticks = 0
        self._players = self._services.players
        self._matches = self._services.matches
        self._services.match_ended.subscribe(self.search.add)
        self._services.closed.subscribe(self._forget)

    def rooms_of(self, player: Player) -> Iterable[LiveRoom]:
        """The caller may take the player out of each in turn."""
        return [self.rooms[code] for code in player.rooms]

    def has_anybody_present(self, record: RoomRecord) -> bool:
        return any(m.player.bot or self._players.session_of(m.player.id) for m in record.members)

    # Requests.

    def create(self, player: Player, request: ask.Create, walk_in: bool = False) -> LiveRoom:
        if request.name:
            request.name = clean_name(request.name, "a room's name", limits.ROOM_NAME_CHARACTERS)
        self._quotas.check_one_more_room(player)
        self._quotas.rooms.check(player.address, len(self.rooms))
        record = self._new_record(request, walk_in)
        settings = RoomSettings.parse(self._policy.games[record.game], record.options)
        settings.check_room(0, record.seats)
        if not walk_in and policies.is_slow(plain_options(settings.options)):
            self._slow_quota.check(player.address)
        live = self.open(record, settings, address=player.address)
        self._quotas.rooms.add(live.code, player.address)
        live.apply(commands.Join(player.record()), Asker(player, request.ref))
        return live

    def handle(self, player: Player, request: ask.RoomRequest) -> None:
        live = self._access.find(self.rooms, player, request)
        asker = Asker(player, request.ref)
        match request:
            case _ if isinstance(request, ask.RoomQuestion):
                self._services.outbox.reply(player.session, messages.answer(live.room, player.id, request))
            case ask.Join():
                self._access.check_entry(live.room, player, request)
                live.apply(commands.Join(player.record(), request.companion), asker)
            case ask.Watch():
                self._access.check_entry(live.room, player, request)
                live.apply(commands.Watch(player.record(), request.match), asker)
            case ask.Configure():
                if live.room.would_turn_slow(request.options):
                    self._slow_quota.check(player.address)
                live.apply(commands.Asked(player.id, request, player.operator), asker)
                self._slow_quota.update(live.room, player.address)
            case _:
                live.apply(commands.Asked(player.id, request, player.operator), asker)

    def watch_again(self, live: LiveRoom, player: Player, last_seen: str | None) -> bool:
        """For a watcher whose room has moved to this node. Returns whether the room still takes them."""
        with suppress(Refused):
            live.apply(commands.Watch(player.record(), last_seen))
        return live.room.has(player.id)

    def rename(self, player: Player, name: str, ref: ask.Ref) -> None:
        if any(live.room.has_name(name, but=player.id) for live in self.rooms_of(player)):
            raise Refused(Code.NAME_TAKEN, "somebody in the room has that name")
        player.name = name
        for live in self.rooms_of(player):
            live.apply(commands.Renamed(player.record()), Asker(player, ref))

    # Organisers, tournaments and the clock.

    def shut(self, live: LiveRoom) -> None:
        fixture = live.room.facts.fixture
        if fixture and fixture.tournament:
            raise Refused(Code.NOT_ALLOWED, "that is a tournament's room; void its match instead")
        live.apply(commands.Ruled(Abort("an organiser closed the room")))
        live.apply(commands.Close())

    def obey(self, ruling: Ruling) -> bool:
        """Returns whether the match was here."""
        if code := self._matches.room_of(ruling.match):
            self.rooms[code].apply(commands.Ruled(ruling.command))
        return code is not None

    def tick(self) -> None:
        """Only a room in which somebody is away has anything to wait for. Slow rooms take turns."""
        self._ticks += 1
        due = [
            live
            for number, live in enumerate(self.rooms.values(), self._ticks)
            if live.room.away_since
            and not (live.room.slow and (number % _TICKS_OF_A_SLOW_ROOM or live.on_wake))
        ]
        for live in due:
            live.apply(commands.Tick())

    # Opening and closing.

    def free_code(self) -> str:
        while (code := self._new_code()) in self.rooms:
            pass
        return code

    def _new_record(self, request: ask.Create, walk_in: bool) -> RoomRecord:
        rules = find_game(self._policy.games, request.game)
        options = parse_options(rules.options_type, request.options or {})
        seats = request.seats
        if seats is not None:
            check_seats(rules, options, seats)
        elif request.auto_start:
            seats = usual_seats(rules, options)
        code = self.free_code()
        return RoomRecord(
            code=code,
            game=rules.name,
            name=request.name or code,
            created=time.time(),
            options=request.options or {},
            seats=seats,
            password=hash_room_password(request.password) if request.password else None,
            private=request.private,
            auto_start=request.auto_start,
            walk_in=walk_in,
        )

    def open(
        self,
        record: RoomRecord,
        settings: RoomSettings | Hold,
        last: RoomMatch | None = None,
        address: str = "",
    ) -> LiveRoom:
        """The record's members are in the room, and have yet to be told."""
        if needs_secret := (record.private or record.password) and not (record.secret or record.fixture):
            record.secret = new_room_secret()
        people = [self._players.find_or_add(m.player) for m in record.members if not m.player.bot]
        away_since = {person.id: person.away_since for person in people if not person.session}
        for player_id in away_since.keys() & record.hours_away.keys():
            away_since[player_id] = self._services.clock() - record.hours_away[player_id] * HOUR
        room = Room(record, self._room_policy(record), settings, last, away_since, self._is_account_name)
        live = self.rooms[record.code] = LiveRoom(room, self._services)
        self.search.add(live)
        self._slow_quota.update(room, address)
        if needs_secret or room.hold:
            self._services.barrier.save_room(record.code, room.record)
        if room.hold and record.match and (room.held_match or record.fixture):
            self._matches.held[record.match] = HeldMatch(record.code, room.hold)
        if record.fixture and record.match and (room.hold or last):
            self.hold_changed(record.match, room.hold.reason if room.hold else None)
        return live

    def _room_policy(self, record: RoomRecord) -> policies.RoomPolicy:
        if record.fixture:
            return policies.RATED_FOR_PEOPLE if record.fixture.for_people else policies.RATED
        absence_seconds = self._policy.absence_seconds
        if record.walk_in and not (plan := self._policy.walk_in(record.game)).hosted:
            return policies.walk_in(absence_seconds, plan.start_seconds)
        return policies.hosted(absence_seconds, for_strangers=record.walk_in)

    def sort_rooms(self) -> None:
        """Put the oldest first again, after older ones have come from another node."""
        for live in sorted(self.rooms.values(), key=lambda live: live.room.facts.created):
            self.rooms[live.code] = self.rooms.pop(live.code)

    def _forget(self, live: LiveRoom) -> None:
        facts = live.room.facts
        del self.rooms[live.code]
        self.search.remove(live)
        self._matches.held.pop(facts.match or "", None)
        self._quotas.rooms.discard(live.code)
        self._slow_quota.update(live.room)
        if facts.fixture:
            self.outcomes(self._outcome(live))

    def _outcome(self, live: LiveRoom) -> Outcome:
        if (played := live.live) is None:
            return Outcome(live.room.facts)
        match, seated = played.match, played.players
        conduct = conduct_of(match.log.entries(), len(played.seated), played.illegal, match.stage.departed)
        deserted = not (live.room.slow or any(one.bot or self._players.session_of(one.id) for one in seated))
        return Outcome(live.room.facts, list(played.seated), match.result, conduct, deserted)
