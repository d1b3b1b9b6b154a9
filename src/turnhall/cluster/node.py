"""One node's hall. It is the plain hall for the rooms that it owns, and relays all else."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

import msgspec

from turnhall.cluster import messages as say
from turnhall.cluster.last_updates import LastUpdates
from turnhall.cluster.locator import Locator
from turnhall.cluster.messages import Message, Rejoin, Relayed, Repeat
from turnhall.cluster.nodes import Nodes
from turnhall.cluster.presence import Presence
from turnhall.cluster.remote_calls import Errands
from turnhall.cluster.router import Relay, Router
from turnhall.cluster.store_queue import Mailroom
from turnhall.common.tasks import Tasks
from turnhall.engine.errors import Code, Refused
from turnhall.hall.clock import FairClock
from turnhall.hall.context import Policy, store_away
from turnhall.hall.hall import STOP_SECONDS, Hall
from turnhall.hall.sessions.players import Deliver, Session, Traits
from turnhall.protocol import requests as ask
from turnhall.protocol.replies import Left, RoomList
from turnhall.store.postgres.store import PostgresStore
from turnhall.store.records import PlayerRecord, Snapshot, StoreError

log = logging.getLogger(__name__)

_decode_relayed = msgspec.json.Decoder(Relayed).decode


class ClusterHall(Hall):
    def __init__(
        self,
        policy: Policy,
        store: PostgresStore,
        loop: asyncio.AbstractEventLoop,
        clock: FairClock,
        nats_urls: str,
        on_expelled: Callable[[], None],
    ) -> None:
        store.share = None  # until it has heard from the others
        self.nodes = nodes = Nodes(store.lease, nats_urls, store.secret, on_expelled)
        self._errands = errands = Errands(nodes)
        self._mailroom = mailroom = Mailroom(store, nodes, errands)
        super().__init__(policy, store, loop, clock, mailroom)
        self._store = store
        self._followers = self._competition.tournaments.followers
        self._presence = Presence(nodes, self._lobby, self._followers, super().connect, self._arrive)
        self._router = Router(self, self._context, self._lobby, nodes, Locator(store.lease, nodes))
        self._last_updates = LastUpdates(self._context, store, mailroom, self._own_session)
        mailroom.is_connected_here = lambda player_id: self._own_session(player_id) is not None
        self._tasks = Tasks()
        self._edits_spread = 0
        nodes.listener = self
        mailroom.barrier, mailroom.take = self._barrier, self._inherit
        parts = (self.reports, self.directory, self.logins, self.moderation, self.office, mailroom)
        errands.parts = {type(part).__name__: part for part in (*parts, self.moderation.pruning)}
        errands.after_office_work = self._spread_edits
        # Even a reply that changes nothing waits for a commit, which proves that the lease still holds.
        self._barrier.cover += 1
        clock.holds.append(nodes.any_silent)
        self.metrics.gauge(
            "nodes", "Nodes that this one works with, and itself", lambda: len(nodes.working())
        )
        self.metrics.gauge("office", "1 on the node that is the office", lambda: self._competition.is_open)

    async def join(self) -> None:
        await self.nodes.open()
        await self._mailroom.open()
        self._last_updates.look_again()

    async def stop(self) -> None:
        await self._errands.finish()
        self._mailroom.close()
        # Unless all is saved, the others must take it for a death: the last commit may count or not.
        if await self._wind_down(0 if self.nodes.fenced else STOP_SECONDS):
            await self.nodes.say_farewell()
        await self.nodes.close()
        self._store.close()  # which frees every thread that waits for it
        self._barrier.close()

    # This node's connections.

    def connect(
        self,
        deliver: Deliver,
        on_replaced: Callable[[], None] | None,
        traits: Traits = Traits(),
        address: str = "",
    ) -> Session:
        session = super().connect(deliver, on_replaced, traits, address)
        self._router.relays[session] = Relay(session)
        return session

    def disconnect(self, session: Session) -> None:
        if relay := self._router.relays.get(session):
            self._router.close(relay)

    def handle(self, session: Session, request: ask.Request) -> None:
        relay = self._router.relays.get(session)
        at_hand = type(request) is ask.Move and request.match in self._lobby.tables
        if relay is None or (at_hand and relay.is_clear):  # house bots have none
            super().handle(session, request)
        else:
            self._router.submit(relay, request)

    def _own_session(self, player_id: str) -> Session | None:
        player = self._lobby.players.get(player_id)
        return player.session if player and player.session in self._router.relays else None

    def _hello(self, session: Session, hello: ask.Hello) -> None:
        async def find_rooms() -> None:
            codes = await self._store.lease.rooms_of(record.id)
            self._context.check_available()
            if not relay.closed:  # again, as the token may have been revoked meanwhile
                self._admit(relay, self._identify(session, hello), codes)

        relay, record = self._router.relays[session], self._identify(session, hello)
        if hello.token is None:
            self._admit(relay, record, [])
        else:
            self._meanwhile(relay, hello.ref, find_rooms())

    def _admit(self, relay: Relay, record: PlayerRecord, codes: list[str]) -> None:
        def welcomed(session: Session) -> None:
            self._presence.announce(session)
            self._router.release(relay)

        self._welcome(relay.session, record, codes)
        relay.stamp = self._presence.stamp(relay.session)
        for code in codes:
            self._router.put_first(relay, Rejoin(code))
        relay.holds += 1
        self._barrier.then(welcomed, relay.session)
        self._last_updates.greet(record.id)

    def _list_rooms(self, session: Session, request: ask.ListRooms | ask.FindRooms) -> None:
        async def gather() -> None:
            rooms = await self.directory.attended_rooms(request.game, request.sought)
            self._reply_with_rooms(session, RoomList(rooms, request.ref))

        self._meanwhile(self._router.relays[session], request.ref, gather())

    def _meanwhile(self, relay: Relay, ref: ask.Ref, work: Coroutine[Any, Any, None]) -> None:
        """The connection's later requests wait for it."""

        async def run() -> None:
            try:
                await work
            except Refused as refusal:
                self.refuse(relay.session, refusal, ref)
            except StoreError:
                self.refuse(relay.session, store_away(), ref)
            finally:
                self._router.release(relay)

        relay.holds += 1
        self._tasks.spawn(run())

    # For the router.

    @property
    def office_node(self) -> int | None:
        return self._errands.office

    def run(self, session: Session, request: Relayed) -> None:
        """Handle a request of any node's connection here."""
        player = session.player
        if isinstance(request, Rejoin):
            self._rejoin(session, request)
        elif isinstance(request, Repeat):
            if not self._has_counted(session, request.request):
                super().handle(session, request.request)
        else:
            name = player and player.name
            super().handle(session, request)
            if player and player.name != name:
                self.nodes.broadcast(say.Renamed(player.id, player.name))

    def sending(self, session: Session, request: Relayed) -> None:
        """Every node keeps what a connection follows and queues for, as any may become the office."""
        if session.player and isinstance(request, ask.Follow | ask.Ladder):
            if isinstance(request, ask.Follow):
                self._followers[session] = request
            self._presence.announce_wishes(session)

    def let_go(self, session: Session) -> None:
        super().disconnect(session)
        self._presence.withdraw(session)

    def _rejoin(self, session: Session, request: Rejoin) -> None:
        player, room = session.player, self._lobby.rooms.get(request.code)
        if player is None or request.code in player.rooms or self._barrier.stopping:
            return
        if room and request.watching:
            room.add_watcher(player)
            room.show(player)
        elif room is None and request.match and (relay := self._router.relays.get(session)):
            self._meanwhile(relay, None, self._last_updates.tell(session, request.code, request.match))
        else:
            self._context.reply(session, Left(request.code, "closed"))

    def _has_counted(self, session: Session, request: ask.Move | ask.Resign) -> bool:
        try:
            table, seat = self._seat(session, request.match)
        except Refused as refusal:
            return refusal.code is Code.STALE_PROMPT
        if isinstance(request, ask.Resign):
            return not table.match.is_playing(seat)
        return table.match.acks[seat] == request.prompt

    # For the other nodes.

    def greet(self, node: int) -> None:
        self._presence.greet(node)
        if self._competition.is_open:
            self.nodes.send(node, say.OfficeOpen())

    def hear(self, node: int, messages: list[Message]) -> None:
        asked = 0
        for message in messages:
            try:
                asked += self._hear(node, message)
            except Exception:  # the rest of the stream must not be lost with it
                log.exception("A %s message from node %d failed", type(message).__name__, node)
                asked += type(message) is say.Ask
        if asked:
            self._barrier.then(lambda count: self.nodes.send(node, say.Done(count)), asked)

    def _hear(self, node: int, message: Message) -> bool:
        """Returns whether it was a request, and has been handled."""
        match message:
            case say.Tell():
                own = self._presence.own
                self._router.deliver(node, [own[s] for s in message.stamps if s in own], message.reply)
            case say.Ask() if not self._barrier.stopping:
                if session := self._presence.find(node, message.stamp):
                    self.run(session, _decode_relayed(message.request))
                return True
            case say.Done():
                self._router.done(node, message.count)
            case say.Present():
                self._presence.add(node, message)
            case say.Wishes():
                self._presence.grant(node, message)
            case say.Gone():
                for session in self._presence.remove(node, message.stamp):
                    super().disconnect(session)
            case say.Renamed() if message.player in self._lobby.players:
                self._lobby.players[message.player].name = message.name
            case say.Call():
                self._errands.take_call(node, message)
            case say.Answer():
                self._errands.take_answer(message)
            case say.WrongCode():
                self._context.quotas.guesses.count_wrong(message.address, self._context.clock())
            case say.Nudge():
                self._mailroom.nudge()
            case say.OfficeOpen():
                self._office_opened(node)
        return False

    def lose(self, node: int, orderly: bool) -> None:
        sessions = self._presence.remove(node)
        codes = {code for session in sessions if session.player for code in session.player.rooms}
        rooms = [] if self._barrier.stopping else [self._lobby.rooms[code] for code in codes]
        cannot_reconnect = {s.player.id for s in sessions if s.player and s.player.cannot_reconnect}
        for room in rooms:
            room.abandon_if_seated(cannot_reconnect)
        for session in sessions:
            super().disconnect(session)
        for room in rooms:
            if room.playing:
                room.playing.give_time_back()  # its players have to find another node
        self._errands.lose(node)
        self._router.lose(node, orderly)

    def lease_ended(self) -> None:
        self._mailroom.lease_ended()
        self._last_updates.look_again()

    # From the store.

    async def _inherit(self, snapshot: Snapshot) -> None:
        tournaments, live, just_ended = self._competition.tournaments, [], []
        if snapshot.office:  # on a thread, as a large tournament would keep this node from its beats
            live = await asyncio.to_thread(tournaments.rebuild_all, snapshot.office.tournaments)
            just_ended = await asyncio.to_thread(tournaments.rebuild_all, snapshot.office.just_ended)
        for account in snapshot.accounts:
            self._accounts.learn(account)
        for ban in snapshot.bans:
            self._accounts.learn_ban(ban)
        self._take(snapshot, live)
        people = {member.player.id for room in snapshot.rooms for member in room.members}
        people.update(player.id for match in snapshot.matches.values() for player in match.summary.players)
        for player_id in people & self._accounts.bans.by_id.keys():  # banned while the room had no owner
            self._lobby.enforce(self._accounts.bans.by_id[player_id])
        if any(not room.fixture for room in snapshot.rooms):
            self._lobby.sort_rooms()
        if snapshot.office:
            tournaments.remind_followers(just_ended)
            self.nodes.broadcast(say.OfficeOpen())
            self._office_opened(self.nodes.me)

    def _office_opened(self, node: int) -> None:
        self._errands.office = node
        self._router.office_opened()

    async def _spread_edits(self) -> None:
        """So that a token that one node has handed out works on all."""
        if (edits := self._accounts.edits) > self._edits_spread:
            await self._barrier.passed()
            await self._mailroom.spread_accounts()
            self._edits_spread = max(self._edits_spread, edits)
