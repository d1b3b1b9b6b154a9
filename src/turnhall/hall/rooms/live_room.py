"""A room: who is in it, who may do what, and the matches that they play one after another.

Each method checks all that can refuse before it changes anything.
"""

import asyncio
import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from turnhall import limits
from turnhall.engine import commands
from turnhall.engine.errors import Code, Refused
from turnhall.engine.match import Match
from turnhall.engine.setup import new_setup, plain_options
from turnhall.hall.context import Context
from turnhall.hall.hold import Hold
from turnhall.hall.ids import invitation_to, new_match_id
from turnhall.hall.matches.live_match import Table, seating_of
from turnhall.hall.room_settings import RoomSettings
from turnhall.hall.sessions.audience import Audience
from turnhall.hall.sessions.players import Player
from turnhall.protocol.replies import (
    Left,
    Member,
    Parting,
    Reply,
    RoomInfo,
    RoomState,
    Said,
    Seating,
    encode_reply,
)
from turnhall.protocol.requests import Ref
from turnhall.store.records import MatchRecord, MatchSummary, MemberRecord, RoomRecord, Unseat

Asker = tuple[Player, Ref]
"""Who asked for a change, and the `ref` that their copy of the answer carries."""


@dataclass(slots=True)
class Membership:
    player: Player
    ready: bool = False
    rematch: bool = False


class Room:
    __slots__ = (
        "_audience",
        "_context",
        "_on_match_end",
        "_starter",
        "_tables",
        "closed",
        "code",
        "facts",
        "hold",
        "members",
        "settings",
        "table",
        "walk_in",
        "watchers",
    )

    def __init__(
        self,
        context: Context,
        record: RoomRecord,
        settings: RoomSettings | Hold,
        tables: dict[str, Table],
        on_match_end: Callable[["Room"], None],
    ) -> None:
        self.code = record.code
        self.facts = record
        """The room as stored, apart from its members."""
        self.members: dict[str, Membership] = {}
        self.watchers: dict[str, Player] = {}
        self._audience: Audience | None = None
        self.table: Table | None = None
        self.closed = False
        self.walk_in = context.policy.walk_in(record.game) if record.walk_in else None
        self._starter: asyncio.TimerHandle | None = None
        self._context = context
        self._tables = tables
        self._on_match_end = on_match_end
        self.use(settings)

    def use(self, settings: RoomSettings | Hold) -> None:
        self.hold = settings if isinstance(settings, Hold) else None
        if isinstance(settings, Hold):
            self.settings = RoomSettings.while_held(self.facts)
        else:
            self.settings, self.facts.options = settings, plain_options(settings.options)

    # What the room is.

    @property
    def capacity(self) -> int:
        counts = self.settings.counts
        return min(max(self.facts.seats or counts[-1], counts[0]), counts[-1])

    @property
    def playing(self) -> Table | None:
        return self.table if self.table and self.table.running else None

    @property
    def invitation(self) -> str | None:
        return invitation_to(self.code, self.facts.secret) if self.facts.secret else None

    @property
    def held_match(self) -> MatchRecord | None:
        return self.hold.match if self.hold else None

    @property
    def people(self) -> list[Player]:
        return [member.player for member in self.members.values() if not member.player.bot]

    @property
    def hosted(self) -> bool:
        return self.walk_in.hosted if self.walk_in else self.facts.fixture is None

    @property
    def ends_by_silence(self) -> bool:
        """Whether a match is running that a few timeouts will end."""
        match = self.playing.match if self.playing else None
        return match is not None and not match.paused and match.rules.patience is not None

    @property
    def attended(self) -> bool:
        return not self.hold and (self.playing is not None or any(person.session for person in self.people))

    @property
    def full(self) -> bool:
        return len(self.members) >= self.capacity

    @property
    def seating(self) -> Seating | None:
        if self.held_match:
            return seating_of(self.held_match)
        return self.table.seating if self.table else None

    def info(self) -> RoomInfo:
        facts, locked, seated = self.facts, self.facts.password is not None, len(self.members)
        playing = bool(self.playing or self.held_match)
        return RoomInfo(
            self.code, facts.game, facts.name, seated, self.capacity, locked, playing, facts.walk_in
        )

    def state(self) -> RoomState:
        facts = self.facts
        members = [
            Member(m.player.id, m.player.name, m.ready, m.player.session is not None, m.rematch, m.player.bot)
            for m in self.members.values()
        ]
        return RoomState(
            code=self.code,
            game=facts.game,
            name=facts.name,
            host=facts.host,
            members=members,
            seats=self.capacity,
            min_seats=self.settings.counts[0],
            options=facts.options,
            locked=facts.password is not None,
            private=facts.private,
            auto_start=facts.auto_start,
            walk_in=facts.walk_in,
            hosted=self.hosted,
            rated=facts.fixture is not None,
            match=self.seating,
            invitation=self.invitation,
            held=self.hold.reason if self.hold else None,
        )

    def record(self) -> RoomRecord | None:
        if self.closed:
            return None
        members = [MemberRecord(m.player.record(), m.ready, m.rematch) for m in self.members.values()]
        return msgspec.structs.replace(self.facts, members=members)

    # Telling and storing.

    def tell_all(self, reply: Reply, but: Player | None = None) -> None:
        text = encode_reply(reply)
        for member in self.members.values():
            if member.player.session and member.player is not but:
                self._context.barrier.then(member.player.session.deliver, text)
        if self._audience:
            self._audience.tell(text, but)

    def say(self, player: Player, text: str) -> None:
        self.tell_all(Said(self.code, player.identity(), text))
        self._context.audiences.catch_up(player.session)

    def announce(self, asker: Asker | None = None, but: Player | None = None) -> None:
        state = self.state()
        if asker and asker[1] is not None:
            but = asker[0]
            self._context.send(but, msgspec.structs.replace(state, ref=asker[1]))
        self.tell_all(state, but)

    def changed(self, asker: Asker | None = None) -> None:
        self._context.barrier.save_room(self.code, self.record)
        self.announce(asker)

    def show(self, player: Player, ref: Ref = None) -> None:
        """Bring one viewer up to date."""
        self._context.send(player, msgspec.structs.replace(self.state(), ref=ref))
        self._show_match(player)

    def show_members(self) -> None:
        for member in self.members.values():
            if member.player.session:
                self.show(member.player)

    def _show_match(self, player: Player) -> None:
        # A seat also gets the end of its last match, which it may have missed.
        if self.table and (self.table.running or player.id in self.members.keys() & self.table.seated_ids):
            self.table.show(player)

    def update_viewers(self) -> None:
        if self._audience:
            self._audience.changed()
        if self.table:
            self.table.set_viewers([m.player for m in self.members.values()], self._audience)

    # Coming and going.

    def join(self, player: Player, ref: Ref) -> None:
        if player.id in self.members:
            self.show(player, ref)
            return
        if self.facts.fixture:
            raise Refused(Code.NOT_ALLOWED, "a rated match can be watched, but not joined")
        self.check_not_held()
        self.check_free_seat()
        self.admit(player, (player, ref))

    def check_free_seat(self) -> None:
        if self.full:
            raise Refused(Code.ROOM_FULL, f"all {self.capacity} seats of room {self.code} are taken")

    def admit(self, player: Player, asker: Asker) -> None:
        self._context.audiences.catch_up(player.session)
        was_watching = self.watchers.pop(player.id, None) is not None
        self.members[player.id] = Membership(player, ready=player.bot is not None or not self.hosted)
        player.rooms[self.code] = None
        self.facts.host = self.facts.host or player.id
        self.update_viewers()
        self.changed(asker)
        if self.playing:
            if not was_watching or player.id in self.playing.seated_ids:
                self.playing.show(player)
        else:
            self._start_if_full()

    def start_if_it_waited(self) -> None:
        if self.walk_in and not self.facts.played:
            self._start_if_full()

    def _start_if_full(self) -> None:
        if self.walk_in and not all(person.session for person in self.people):
            return  # strangers are not dealt in against a closed tab
        if self.facts.auto_start and len(self.members) == self.capacity and not self.hold:
            if self.walk_in and self.walk_in.start_seconds:
                self._cancel_start()
                self._starter = self._context.loop.call_later(self.walk_in.start_seconds, self._begin_match)
            else:
                self._begin_match()

    def _cancel_start(self) -> None:
        if self._starter:
            self._starter.cancel()

    def watch(self, player: Player, ref: Ref) -> None:
        if self.code not in player.rooms:
            if len(self.watchers) >= limits.WATCHERS:
                raise Refused(Code.OVER_LIMIT, f"a room has at most {limits.WATCHERS} watchers")
            self.add_watcher(player)
        self.show(player, ref)

    def add_watcher(self, player: Player) -> None:
        self._audience = self._audience or Audience(self._context.audiences, self.watchers)
        self.watchers[player.id] = player
        player.rooms[self.code] = None
        self.update_viewers()

    def remove(self, player: Player, reason: Parting, asker: Asker | None = None) -> None:
        """Take out a member or a watcher. A seat in a running match is given up, and so ranks last.

        A host must not be able to do that to a rival, so their kick ends the match without a winner.
        """
        del player.rooms[self.code]
        self._context.send(player, Left(self.code, reason))
        self.watchers.pop(player.id, None)
        was_member = self.members.pop(player.id, None) is not None
        self.update_viewers()
        if not was_member:
            return
        self._cancel_start()
        if reason == "kicked" and not player.bot:
            self.facts.kicked = [*self.facts.kicked[1 - limits.REMEMBERED_KICKS :], player.id]
        if self.facts.host == player.id:
            self.pass_host()
        self.changed(asker)
        departure: commands.Departure = "kicked" if reason == "kicked" else "left"
        if self.playing and asker and not asker[0].operator and self.playing.is_playing(player.id):
            self.playing.apply(commands.Abort("the host removed a player"))
        elif self.playing:
            self.playing.give_up(player.id, departure)
        elif self.held_match:
            self.defer(Unseat(player.id, departure))
        elif self._all_want_a_rematch():
            self._begin_match()

    def defer(self, command: commands.Pause | commands.Resume | Unseat) -> None:
        self.facts.deferred = [*self.facts.deferred, command]
        self._context.barrier.save_room(self.code, self.record)

    def abandon_if_seated(self, lost: set[str]) -> None:
        """For players whose server has gone, and whose wire has no way back. It is no fault of theirs."""
        if self.playing and not lost.isdisjoint(self.playing.seated_ids):
            self.playing.apply(commands.Abandon())

    def pass_host(self) -> None:
        """To the person who has been here longest, preferring one who is connected."""
        heirs = sorted(self.people, key=lambda person: person.session is None)
        self.facts.host = heirs[0].id if heirs else ""

    def close(self) -> None:
        self.closed = True
        self._cancel_start()
        self._context.barrier.save_room(self.code, self.record)
        if self.playing:
            self.playing.apply(commands.Abandon())
        self.tell_all(Left(self.code, "closed"))
        for player in [*(member.player for member in self.members.values()), *self.watchers.values()]:
            del player.rooms[self.code]

    # Between matches.

    def configure(self, changes: Mapping[str, Any], asker: Asker) -> None:
        self.check_idle()
        was_full = self.full
        settings = RoomSettings.parse(self.settings.rules, {**self.facts.options, **changes})
        settings.check_room(len(self.members), self.facts.seats)
        self.use(settings)
        self.changed(asker)
        if not was_full:
            self._start_if_full()

    def check_not_held(self) -> None:
        if self.hold:
            raise self.hold.refusal()

    def check_idle(self) -> None:
        self.check_not_held()
        if self.playing:
            raise Refused(Code.NOT_ALLOWED, "a match is running in this room")

    def start(self, asker: Asker) -> None:
        self.check_idle()
        self.settings.check_table(len(self.members), Code.NOT_ALLOWED)
        unready = [m.player.name for m in self.members.values() if not m.ready and m.player is not asker[0]]
        if unready:
            raise Refused(Code.NOT_ALLOWED, f"not ready yet: {', '.join(unready)}")
        self._begin_match(asker)

    def ask_rematch(self, asker: Asker) -> None:
        self.check_idle()
        if not self.facts.played:
            raise Refused(Code.NOT_ALLOWED, "no match has been played in this room yet")
        self.settings.check_table(len(self.members), Code.NOT_ALLOWED)
        self.members[asker[0].id].rematch = True
        if self._all_want_a_rematch():
            self._begin_match(asker)
        else:
            self.changed(asker)

    def _all_want_a_rematch(self) -> bool:
        wishes = [member.rematch for member in self.members.values() if not member.player.bot]
        return bool(wishes) and all(wishes) and len(self.members) in self.settings.counts and not self.hold

    # Matches.

    def _begin_match(self, asker: Asker | None = None) -> None:
        self.deal(new_match_id(), asker).begin()

    def deal(self, match_id: str, asker: Asker | None = None) -> Table:
        """Seat the members at a new table, which is yet to begin."""
        self._cancel_start()
        facts, players = self.facts, [member.player.record() for member in self.members.values()]
        first = facts.played % len(players)
        lists = self._context.policy.lists.get(facts.game, {})
        rules, options, _ = self.settings
        setup = new_setup(rules, options, len(players), secrets.token_hex(32), lists, limits.MATCH_STEPS)
        summary = MatchSummary(match_id, facts.game, players[first:] + players[:first], time.time())
        record = MatchRecord(summary, self.code, not facts.private and facts.password is None, setup)
        if facts.fixture:
            summary.tournament, record.listed, record.illegal = (
                facts.fixture.tournament,
                True,
                [0] * len(players),
            )
        table = self.set_table(Match(rules, setup, summary.id), record)
        facts.played += 1
        facts.match = table.id
        for member in self.members.values():
            member.rematch = False
        self.changed(asker)
        return table

    def set_table(self, match: Match, record: MatchRecord) -> Table:
        self.table = Table(self._context, match, record, self._match_ended)
        if self.table.running:
            self._tables[self.table.id] = self.table
        self.update_viewers()
        return self.table

    def _match_ended(self, table: Table) -> None:
        del self._tables[table.id]
        self._on_match_end(self)
