"""The driver of one room: it feeds the pure machine its commands, and carries out the events.

Events are carried out strictly in order. One of them may cause another command, as when a departure ends
the match. That command is applied at once, but its events go to the back of the same queue.
"""

import asyncio
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import assert_never

import msgspec

from turnhall.catalog import Catalog
from turnhall.common.signals import Signal
from turnhall.engine.errors import GameFault, Refused
from turnhall.hall.accounts.erasure import erase_from_match, rename_in_match
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.ids import new_player_id
from turnhall.hall.matches.dealer import Dealer
from turnhall.hall.matches.house_bots import HouseBots
from turnhall.hall.matches.live_match import LiveMatch
from turnhall.hall.matches.recovery import without_rules
from turnhall.hall.matches.registry import Matches
from turnhall.hall.rooms.installed import installed_settings
from turnhall.hall.sessions.audience import Audience
from turnhall.hall.sessions.outbox import Outbox
from turnhall.hall.sessions.players import Player
from turnhall.hall.sessions.registry import Players
from turnhall.protocol.replies import Left, Reply, RoomState, encode_reply
from turnhall.protocol.requests import Ref
from turnhall.room import commands, events, machine
from turnhall.room.messages import room_state
from turnhall.room.state import Room, RoomMatch
from turnhall.store.records import ClockReading, PlayerRecord

log = logging.getLogger(__name__)


class Asker(msgspec.Struct):
    """Who asked for a change, and the `ref` that their copy of the answer carries."""

    player: Player
    ref: Ref


@dataclass(frozen=True, slots=True)
class RoomServices:
    """The parts of the hall with which every room's events are carried out."""

    loop: asyncio.AbstractEventLoop
    clock: Callable[[], float]
    catalog: Catalog
    barrier: Barrier
    outbox: Outbox
    players: Players
    matches: Matches
    dealer: Dealer
    house_bots: HouseBots
    match_ended: Signal[["LiveRoom"]]
    closed: Signal[["LiveRoom"]]


class LiveRoom:
    """An open room, with the connections, the timer and the live match that its pure state leaves out."""

    __slots__ = (
        "_asker",
        "_audience",
        "_countdown",
        "_members",
        "_queue",
        "_ref",
        "_use",
        "code",
        "live",
        "on_wake",
        "room",
    )

    def __init__(self, room: Room, services: RoomServices) -> None:
        self.room = room
        self.code = room.facts.code
        self.live: LiveMatch | None = None
        """The running match, or else the last one."""
        self.on_wake: Callable[[], None] | None = None
        """While the room is asleep after a restart, this replays its match."""
        self._use = services
        self._members: dict[str, Player] = {}
        self._audience: Audience | None = None
        self._queue: list[events.Event] | None = None
        self._asker: Asker | None = None
        self._ref: Ref = None
        self._countdown: asyncio.TimerHandle | None = None
        for member in room.members.values():
            self._enter(member.player.id)

    def apply(self, command: commands.Command, asker: Asker | None = None) -> None:
        """Run one command and all that follows from it, or raise Refused."""
        if self.on_wake:
            self.wake()
        caused = machine.apply(self.room, command, self._use.clock())
        if self._queue is not None:
            self._queue += caused
            return
        self._queue, self._asker, self._ref = caused, asker, asker.ref if asker else None
        try:
            for event in caused:
                self._carry_out(event)
        finally:
            self._queue = self._asker = self._ref = None

    def resume(self) -> None:
        """Carry on in a room that was built from its record."""
        last = self.room.last
        if last and last.match:
            self._make_live(last).resume(self._show_members)
        elif not self.room.policy.one_match or self.room.hold:
            self._show_members()
        self.apply(commands.Restored())

    def wake(self) -> None:
        """As `resume`, for a room that is asleep. Whoever has woken it is shown it by their own command."""
        replay, self.on_wake = self.on_wake, None
        if replay is None:
            return
        replay()
        if (last := self.room.last) and last.match:
            self.live = self._use.dealer.make_live(last, self, rated=False)
            self.live.resume(lambda: None)
            self._update_viewers()
        self.apply(commands.Restored())

    def connection_changed(self, player: Player) -> None:
        self._update_viewers()
        self.apply(
            commands.Connected(player.record()) if player.session else commands.Disconnected(player.id)
        )

    def erase(self, player_id: str) -> None:
        """Take the player's name and notes out of the room's match, and their lines out of its chat."""
        if self.room.chat:
            self.apply(commands.Erased(player_id))
        last = self.room.last
        if last is None or player_id not in last.seated:
            return
        self.wake()
        if self.live:
            self.live.erase(player_id)
        else:
            last.record = erase_from_match(last.record, player_id)
            self._use.barrier.save_match(last.record)
        self._announce()

    def rename(self, names: Mapping[str, str]) -> None:
        """Show accounts by the new names that `names` has by id. Lines of chat with an old name go."""
        room, last = self.room, self.room.last
        if room.chat:
            for player_id in room.chat.misnamed(names):
                self.apply(commands.Erased(player_id))
        if last and (renamed := rename_in_match(last.record, names)) is not last.record:
            last.record = renamed
            self.wake()
            if not self.live:
                self._use.barrier.save_match(renamed)
            elif room.running:  # A match that is over is rewritten with the rest of history.
                self._use.barrier.save_match(self.live.record())
            self._announce()
        for player in [*room.players(), *room.watchers.values()]:
            if names.get(player.id, player.name) != player.name:
                self.apply(commands.Renamed(msgspec.structs.replace(player, name=names[player.id])))

    # What the match reports.

    def match_changed_phase(self) -> None:
        """The room's offers go out before the update, so that a result is the last word of its match."""
        is_closing = self.room.closed or (self.room.policy.one_match and not self.room.running)
        if not is_closing:
            self._announce()

    def clocks_read(self, reading: ClockReading) -> None:
        self.apply(commands.ClocksRead(reading))

    def match_ended(self, live: LiveMatch) -> None:
        del self._use.matches.running[live.id]
        room, catalog = self.room, self._use.catalog
        is_current = room.policy.one_match or room.rules is catalog.games.get(room.facts.game)
        self.apply(
            commands.MatchEnded(room.settings if is_current else installed_settings(catalog, room.facts))
        )
        if not room.closed:
            self._use.match_ended(self)

    # Events.

    def _carry_out(self, event: events.Event) -> None:
        match event:
            case events.Changed():
                if event.store:
                    self._use.barrier.save_room(self.code, self.room.record)
                self._announce(event.but)
            case events.Deal():
                self._deal()
            case events.Begin():
                assert self.live is not None
                self.live.begin()
            case events.Closed():
                self._close()
            case events.Entered():
                self._enter(event.player)
            case events.Removed():
                self._part_with(self._player(event.player), Left(self.code, event.reason))
                self._update_viewers()
            case events.Show():
                self._show(self._player(event.player), event.room, event.match)
            case events.Store():
                self._use.barrier.save_room(self.code, self.room.record)
            case events.Said() if event.only:
                for partner in event.only:
                    self._use.outbox.reply(self._members[partner].session, event.line)
            case events.Said():
                self._tell_all(event.line)
                self._use.outbox.audiences.catch_up(self._player(event.line.player.id).session)
            case events.SeatBot():
                self.apply(commands.Join(PlayerRecord(new_player_id(), event.name, event.level)))
            case events.Countdown():
                if self._countdown:
                    self._countdown.cancel()
                self._countdown = self._use.loop.call_later(
                    event.seconds, self.apply, commands.CountdownOver()
                )
            case events.ToMatch():
                assert self.live is not None
                with suppress(*(() if event.asked else (Refused,))):
                    self.live.apply(event.command)
            case events.AbortHeld():
                self._abort_held(event.reason)
            case _:
                assert_never(event)

    def _enter(self, player_id: str) -> None:
        member = self.room.members.get(player_id)
        if member and member.player.bot:
            player = self._use.house_bots.new_bot(member.player, self.room)
        else:
            player = self._use.players[player_id]
        player.rooms[self.code] = None
        if member:
            self._members[player_id] = player
            if self._audience and self._audience.remove(player_id):
                self._use.outbox.audiences.catch_up(player.session)
        else:
            self._audience = self._audience or Audience(self._use.outbox.audiences)
            self._audience.add(player)
        self._update_viewers()

    def _part_with(self, player: Player, farewell: Left) -> None:
        del player.rooms[self.code]
        if self._asker and self._asker.player is player:
            self._asker = None  # Their answer is the farewell.
        if self._members.pop(player.id, None) is None and self._audience:
            self._audience.remove(player.id)
        self._use.outbox.reply(player.session, farewell)
        self._use.players.forget_if_idle(player)

    def _close(self) -> None:
        self._use.barrier.save_room(self.code, self.room.record)
        self._tell_all(Left(self.code, "closed"))
        for player in [
            *self._members.values(),
            *(self._audience.watchers.values() if self._audience else ()),
        ]:
            del player.rooms[self.code]
            self._use.players.forget_if_idle(player)
        self._use.closed(self)

    def _deal(self) -> None:
        try:
            dealt = self._use.dealer.deal(self.room)
        except (GameFault, Refused) as error:
            if (asker := self._asker) and asker.player.session:
                self._use.outbox.fail(asker.player.session, error, asker.ref)
            else:
                log.exception("A match of %s cannot be dealt", self.room.facts.game)
            self.apply(commands.NotDealt())
        else:
            self._make_live(dealt)
            self.apply(commands.Dealt(dealt))

    def _abort_held(self, reason: str) -> None:
        held = self.room.held_match
        assert held is not None
        held.match = without_rules(held.record, reason)
        self._make_live(held).resume(lambda: None)

    def _make_live(self, match: RoomMatch) -> LiveMatch:
        self.live = self._use.dealer.make_live(match, self, self.room.policy.one_match)
        self._update_viewers()
        return self.live

    # Telling.

    def _player(self, player_id: str) -> Player:
        return self._members.get(player_id) or self._use.players[player_id]

    def _update_viewers(self) -> None:
        if self._audience:
            self._audience.changed()
        if self.live:
            self.live.set_viewers(self._members.values(), self._audience)

    def _announce(self, but: str | None = None) -> None:
        state = room_state(self.room)
        if self._asker and self._ref is not None:
            self._use.outbox.reply(self._asker.player.session, self._with_ref(state))
            but = self._asker.player.id
        self._tell_all(state, but)

    def _with_ref(self, state: RoomState) -> RoomState:
        """Only the first state that follows a request is its answer."""
        ref, self._ref = self._ref, None
        return msgspec.structs.replace(state, ref=ref)

    def _tell_all(self, reply: Reply, but: str | None = None) -> None:
        text = encode_reply(reply)
        for player in self._members.values():
            if player.session and player.id != but:
                self._use.barrier.then(player.session.deliver, text)
        if self._audience:
            self._audience.tell(text, but)

    def _show(self, player: Player, room: bool, match: bool) -> None:
        if room:
            self._use.outbox.reply(player.session, self._with_ref(room_state(self.room)))
        if match and self.live:
            self.live.show(player)

    def _show_members(self) -> None:
        for player in self._members.values():
            if player.session:
                self._show(player, room=True, match=self.room.shows_match_to(player.id))
