"""The set of rooms and of the players in them: opening, finding, restoring and expiring."""

import logging
import time
from collections.abc import Callable, Iterable
from itertools import count

from turnhall import limits
from turnhall.catalog import find_game
from turnhall.common.user_text import appearance, clean_name, name_key
from turnhall.contest.conduct import conduct_of
from turnhall.engine.commands import Abandon, Abort
from turnhall.engine.errors import Code, Refused
from turnhall.engine.offline import house_bots
from turnhall.engine.options import parse_options
from turnhall.engine.setup import check_seats, usual_seats
from turnhall.hall.accounts.bans import refusal_for
from turnhall.hall.accounts.erasure import erase_from_match
from turnhall.hall.context import Context
from turnhall.hall.hold import Hold
from turnhall.hall.ids import new_player_id, new_room_secret
from turnhall.hall.matches.house_bots import Handle, House
from turnhall.hall.matches.live_match import Table
from turnhall.hall.matches.recovery import without_rules
from turnhall.hall.room_settings import RoomSettings, installed_settings
from turnhall.hall.rooms.access import check_entry
from turnhall.hall.rooms.live_room import Asker, Membership, Room
from turnhall.hall.rooms.passwords import hash_room_password
from turnhall.hall.rooms.search import Finder
from turnhall.hall.sessions.players import Player
from turnhall.protocol.replies import Error, Parting
from turnhall.protocol.requests import Create, Enter, Ref, Sought
from turnhall.store.records import BanRecord, Outcome, PlayerRecord, RoomRecord

log = logging.getLogger(__name__)

HOST_GRACE_SECONDS = 60
WALK_IN_SECONDS = {False: 10, True: 30}
"""How long a walk-in room keeps an absent member between matches, by whether it has a host."""


class Lobby:
    def __init__(self, context: Context, handle: Handle, is_an_accounts: Callable[[str], bool]) -> None:
        self.rooms: dict[str, Room] = {}
        self.tables: dict[str, Table] = {}
        """The running matches."""
        self.held: dict[str, Room] = {}
        """By the id of the match that they hold, or that they are to deal for a tournament or the ladder."""
        self.players: dict[str, Player] = {}
        """Everyone who is connected or in a room, house bots aside."""
        self._walk_ins: dict[str, Room] = {}
        """`enter` goes through them all, so it takes out those that can neither seat nor bar a newcomer."""
        self._finder = Finder(self.rooms)
        self._context = context
        self._house = House(context, handle)
        self._is_an_accounts = is_an_accounts

    def player(self, record: PlayerRecord) -> Player:
        if record.id not in self.players:
            self.players[record.id] = Player(record, self._context.clock())
        return self.players[record.id]

    def forget_if_idle(self, player: Player) -> None:
        if not (player.rooms or player.session or player.load or player.tournaments):
            self.players.pop(player.id, None)
            self._context.quotas.guests.discard(player.id)

    def went_away(self, player: Player) -> None:
        player.session, player.away_since = None, self._context.clock()
        for room in [self.rooms[code] for code in player.rooms]:
            if player.cannot_reconnect or player.id in room.watchers:
                self.remove(room, player, "left")
            else:
                room.update_viewers()
                room.announce()
        self.forget_if_idle(player)

    def dismiss(self, player: Player, why: Refused) -> None:
        """End the player's connection. They keep their seats."""
        if player.session:
            self._context.evict(player, Error(why.code, why.message))
            self.went_away(player)

    def enforce(self, ban: BanRecord) -> None:
        tables = [room.table for room in self.rooms.values() if room.table] if ban.erased else []
        tables = [table for table in tables if ban.player.id in table.seated_ids]
        for table in tables:  # before the player's removal ends the match, and so stores it
            table.erase(ban.player.id)
        for room in self.held.values() if ban.erased else ():
            if room.hold and room.hold.match and room.hold.seats(ban.player.id):
                room.hold.match = erase_from_match(room.hold.match, ban.player.id)
                self._context.barrier.save_match(room.hold.match)
                room.announce()
        if player := self.players.get(ban.player.id):
            for code in list(player.rooms):
                self.remove(self.rooms[code], player, "kicked")
            self.dismiss(player, refusal_for(ban))
            player.name = ban.player.name
        for table in tables:
            if table.room in self.rooms:
                self.rooms[table.room].announce()
        if ban.erased:
            self._context.barrier.trim_journal()

    def shut(self, room: Room) -> None:
        """At an organiser's word."""
        if room.facts.fixture and room.facts.fixture.tournament:
            raise Refused(Code.NOT_ALLOWED, "that is a tournament's room; void its match instead")
        self.abort(room, "an organiser closed the room")
        if not room.closed:
            self.close(room)

    def abort(self, room: Room, reason: str) -> None:
        """End the room's match without a winner, whether it is running or held."""
        if room.playing:
            room.playing.apply(Abort(reason))
        elif room.hold and self.held.pop(room.facts.match or "", None):
            record, room.hold.match = room.hold.match, None
            if record:
                room.set_table(without_rules(record, reason), record).resume(lambda: None)
            else:
                self.give_back(room)

    def give_back(self, room: Room) -> None:
        """Close a rated room whose match has not been dealt."""
        self.close(room)
        self._context.peers.report(Outcome(room.facts))

    def listed(self, game: str | None, attended: bool, sought: Sought | None = None) -> Iterable[Room]:
        """The oldest first."""
        if game and sought is not None:
            return self._finder.find(game, sought)
        rooms = (room for room in self.rooms.values() if not room.facts.private)
        return (room for room in rooms if game in (None, room.facts.game) and (not attended or room.attended))

    def create(self, player: Player, request: Create) -> None:
        if request.name:  # not in `new_record`, which must take any name that a stored tournament has
            request.name = clean_name(request.name, "a room's name", limits.ROOM_NAME_CHARACTERS)
        self._open_for(player, request).admit(player, (player, request.ref))

    def enter(self, player: Player, request: Enter) -> None:
        rules = find_game(self._context.policy.games, request.game)
        plan = self._context.policy.walk_in(rules.name)
        now = self._context.clock()
        for old in [room for room in self._walk_ins.values() if room.facts.game == rules.name]:
            if not old.playing and all(p.away_for(now) >= WALK_IN_SECONDS[old.hosted] for p in old.people):
                self.close(old)  # it was kept for its members only until somebody else wanted it
            elif old.facts.played and not (plan.hosted or plan.only_one):
                del self._walk_ins[old.code]
        own = [self.rooms[code] for code in player.rooms if player.id in self.rooms[code].members]
        usable = [room for room in (*own, *self._walk_ins.values()) if room.walk_in and not room.hold]
        rooms = [room for room in usable if room.facts.game == rules.name]
        current = [room for room in rooms if plan.hosted or room.playing or not room.facts.played]
        open_to_player = (
            room
            for room in current
            if player.id in room.members or not (room.full or (room.playing and not plan.hosted))
        )
        room = next(open_to_player, None)
        if room is None and current and plan.only_one:
            raise Refused(
                Code.ROOM_FULL, f"the {rules.name} room is {'playing' if current[0].playing else 'full'}"
            )
        if request.numbered and not (room and player.id in room.members):
            player.name = self._unique_name(player.name[: limits.NAME_CHARACTERS - 2], room)
        if room is not None:
            check_entry(self._context, room, player)
            room.join(player, request.ref)
            return
        auto_start = plan.auto_start and not plan.hosted
        room = self._open_for(
            player, Create(rules.name, plan.seats, dict(plan.options), auto_start=auto_start), walk_in=True
        )
        room.admit(player, (player, request.ref))
        for _ in range(min(plan.house_bots, room.capacity - 1)):
            self.add_bot(room, "strong", (player, None))

    def _match_ended(self, room: Room) -> None:
        if room.facts.fixture:
            self.close(room)
            self._context.peers.report(self._outcome(room))
        elif room.hold:
            self.close(room)
        elif not room.closed:
            self._finder.add(room)
            self.update_rules(room)
            self.close_if_deserted(room)

    def update_rules(self, room: Room) -> None:
        """A room plays by an older version only until the match that began with it has ended."""
        catalog = self._context.policy.catalog
        if room.settings.rules is not catalog.games.get(room.facts.game):
            room.use(installed_settings(catalog, room.facts))
            room.changed()

    def _outcome(self, room: Room) -> Outcome:
        table, players = room.table, self.players  # some may have left the room
        assert table is not None
        conduct = conduct_of(table.match.log.entries(), len(table.seated_ids), table.illegal)
        deserted = not any(seated in players and players[seated].session for seated in table.seated_ids)
        return Outcome(room.facts, list(table.seated_ids), table.match.result, conduct, deserted)

    def rename(self, player: Player, name: str, ref: Ref) -> None:
        rooms = [self.rooms[code] for code in player.rooms]
        others = (m.player for room in rooms for m in room.members.values() if m.player is not player)
        if appearance(name) in {appearance(other.name) for other in others}:
            raise Refused(Code.NAME_TAKEN, "somebody in the room has that name")
        player.name = name
        for room in rooms:
            room.changed((player, ref))

    def _open_for(self, player: Player, request: Create, walk_in: bool = False) -> Room:
        quotas, address = self._context.quotas, player.address
        quotas.check_one_more_room(player)
        quotas.rooms.check(address, len(self.rooms))
        record = self.new_record(request, walk_in)
        settings = RoomSettings.parse(self._context.policy.games[record.game], record.options)
        settings.check_room(0, record.seats)
        room = self.open(record, settings)
        quotas.rooms.add(room.code, address)
        return room

    def new_record(self, request: Create, walk_in: bool = False) -> RoomRecord:
        rules = find_game(self._context.policy.games, request.game)
        options = parse_options(rules.options_type, request.options or {})
        seats = request.seats
        if seats is not None:
            check_seats(rules, options, seats)
        elif request.auto_start:
            seats = usual_seats(rules, options)
        while (code := self._context.peers.new_code()) in self.rooms:
            pass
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

    def open(self, record: RoomRecord, settings: RoomSettings | Hold) -> Room:
        """With the record's members in it, who are yet to be told."""
        room = self.rooms[record.code] = Room(self._context, record, settings, self.tables, self._match_ended)
        self._finder.add(room)
        if (record.private or record.password) and not (record.secret or record.fixture):
            record.secret = new_room_secret()
            self._context.barrier.save_room(room.code, room.record)
        if room.hold and record.match and (room.held_match or record.fixture):
            self.held[record.match] = room
        if room.walk_in and not room.hold:
            self._walk_ins[room.code] = room
        for stored in record.members:
            who = stored.player
            player = self._house.new_bot(room, who) if who.bot else self.player(who)
            player.rooms[room.code] = None
            room.members[player.id] = Membership(player, stored.ready, stored.rematch)
        return room

    def sort_rooms(self) -> None:
        """After older ones have come from another node."""
        for room in sorted(self.rooms.values(), key=lambda room: room.facts.created):
            self.rooms[room.code] = self.rooms.pop(room.code)

    def add_bot(self, room: Room, level: str, asker: Asker) -> None:
        room.check_not_held()
        levels = house_bots(room.settings.rules)
        if level not in levels:
            raise Refused(Code.BAD_MESSAGE, f"level must be one of {', '.join(levels)}, not {level!r:.40}")
        room.check_idle()
        room.check_free_seat()
        name = self._unique_name(f"{level.capitalize()} bot ", room)
        record = PlayerRecord(new_player_id(), name, level)
        room.admit(self._house.new_bot(room, record), asker)

    def remove(self, room: Room, player: Player, reason: Parting, asker: Asker | None = None) -> None:
        room.remove(player, reason, asker)
        self.forget_if_idle(player)
        self.close_if_deserted(room)

    def close_if_deserted(self, room: Room) -> None:
        """House bots do not keep a room open."""
        if not (room.closed or room.facts.fixture or room.people or room.held_match):
            self.close(room)

    def close(self, room: Room) -> None:
        room.close()
        del self.rooms[room.code]
        self._walk_ins.pop(room.code, None)
        self._finder.remove(room)
        self._context.quotas.rooms.discard(room.code)
        for player in room.people:
            self.forget_if_idle(player)

    def sweep(self) -> None:
        """Act on absence: end deserted matches, pass on the host's role, free seats and close rooms."""
        now, patience = self._context.clock(), self._context.policy.absence_seconds
        for room in {code: self.rooms[code] for code in self._rooms_with_absentees()}.values():
            if room.facts.fixture or room.held_match:  # its referee decides, or an organiser
                continue
            # In a walk-in room, an empty chair keeps strangers waiting.
            brief = min(WALK_IN_SECONDS[room.hosted], patience) if room.walk_in else patience
            away = {person: person.away_for(now) for person in room.people}
            present = {person.id for person in away if away[person] < patience}
            if room.playing and room.playing.is_deserted(present):
                room.playing.apply(Abandon())
            if min(away.values()) >= (patience if room.hosted else brief) and not room.ends_by_silence:
                self.close(room)
                continue
            if not room.playing and min(away.values()) < brief:
                for person in [person for person in away if away[person] >= brief]:
                    self.remove(room, person, "absent")
            host = room.members[room.facts.host].player
            if host.away_for(now) >= min(HOST_GRACE_SECONDS, patience) and any(
                p.session for p in room.people
            ):
                room.pass_host()
                room.changed()

    def _rooms_with_absentees(self) -> list[str]:
        return [code for player in self.players.values() if player.session is None for code in player.rooms]

    def _unique_name(self, stem: str, room: Room | None) -> str:
        taken = {name_key(member.player.name) for member in room.members.values()} if room else set()
        names = (f"{stem}{number}" for number in count(1))
        return next(name for name in names if name_key(name) not in taken and not self._is_an_accounts(name))
