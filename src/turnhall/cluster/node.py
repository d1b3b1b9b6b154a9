"""One node of a cluster. It wraps a plain hall, which runs the rooms that this node owns.

How it works
------------

Every node has the same code and the same settings. PostgreSQL holds all that lasts, and NATS carries what
the nodes say to each other. A client may connect to any node, and need not know of the others.

    client -- node A: Router --- request ---> node B: Listener --> Hall --> commit
       ^                                                                       |
       +------------- reply <--- a stand-in for the client's session <---------+

Owners. Each room has one owner, which runs it exactly as a single server would. The `Router` sends each
request of this node's clients to the owner of its room. There, `Presence` keeps a stand-in session for the
client, whose replies travel back. So a hall never knows where its players are.

The coordinator. One node also keeps the accounts, the tournaments and the ladder. Requests about those go
to it, as do remote calls (`hall/api/remote.py`). Its rated rooms may be played on any node. What passes
between it and their owners is written to the store (`StoreQueue`), and so arrives exactly once.

Leases. A node may commit only while it holds a lease, which is a row that it updates four times a second.
Even a reply that changes nothing waits for a commit, so a node that has lost its lease can show nothing.
When a lease stands still, another node ends it (`Nodes`). The dead node's rooms then have no owner, and
each node takes its share (`StorePoller`), with the code that restores a single server after a restart.
"""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from turnhall.cluster import messages as say
from turnhall.cluster.call_server import CallServer
from turnhall.cluster.locator import Locator
from turnhall.cluster.messages import Rejoin, Relayed, Repeat
from turnhall.cluster.nodes import Nodes
from turnhall.cluster.presence import Presence
from turnhall.cluster.router import Relay, Router
from turnhall.cluster.store_poller import StorePoller
from turnhall.common.tasks import Tasks
from turnhall.engine.errors import Refused
from turnhall.hall.hall import Hall
from turnhall.hall.rated.last_updates import LastUpdates
from turnhall.hall.sessions.players import Deliver, Session, Traits
from turnhall.hall.upkeep import STOP_SECONDS
from turnhall.protocol import requests as ask
from turnhall.protocol.replies import Left
from turnhall.store.interface import StoreError, store_away
from turnhall.store.postgres.store import PostgresStore
from turnhall.store.records import PlayerRecord


@dataclass(eq=False)
class ClusterNode:
    """What gateways see of a cluster. It runs a request here, or has the router send it where it belongs."""

    _hall: Hall
    _store: PostgresStore
    nodes: Nodes
    _presence: Presence
    _last_updates: LastUpdates
    _call_server: CallServer
    _poller: StorePoller

    def __post_init__(self) -> None:
        self.api = self._hall.api
        self.metrics = self._hall.metrics
        self.webhook_events = self._hall.webhook_events
        self.refuse = self._hall.refuse
        self.in_bulk = self._hall.in_bulk
        self.router = Router(self, self._hall, self.nodes, Locator(self._store.lease, self.nodes))
        self._tasks = Tasks()

    # For gateways.

    def connect(
        self,
        deliver: Deliver,
        on_replaced: Callable[[], None] | None,
        traits: Traits = Traits(),
        address: str = "",
    ) -> Session:
        session = self._hall.connect(deliver, on_replaced, traits, address)
        self.router.relays[session] = Relay(session)
        return session

    def disconnect(self, session: Session) -> None:
        if relay := self.router.relays.get(session):
            self.router.close(relay)

    def handle(self, session: Session, request: ask.Request) -> None:
        relay = self.router.relays.get(session)
        is_local_move = type(request) is ask.Move and request.match in self._hall.matches.running
        if relay is None or (is_local_move and relay.is_clear):
            self._hall.handle(session, request)
        else:
            self.router.submit(relay, request)

    async def stop(self) -> None:
        await self._call_server.finish()
        self._poller.close()
        # Unless all is saved, the others must take it for a death, since the last commit may count or not.
        if await self._hall.upkeep.wind_down(0 if self.nodes.fenced else STOP_SECONDS):
            await self.nodes.say_farewell()
        await self.close()

    async def close(self) -> None:
        await self.nodes.close()
        self._store.close()  # This frees every thread that waits for it.
        self._hall.barrier.close()

    # For the router and the listener.

    def run(self, session: Session, request: Relayed) -> None:
        """Handle here a request of any node's connection."""
        hall, player = self._hall, session.player
        if isinstance(request, Rejoin):
            self._rejoin(session, request)
        elif isinstance(request, Repeat):
            if not hall.moves.has_counted(session, request.request):
                hall.handle(session, request.request)
        elif isinstance(request, ask.Hello):
            hall.attempt(session, request, self._hello)
        elif isinstance(request, ask.ListRooms | ask.FindRooms):
            hall.attempt(session, request, self._list_rooms)
        else:
            name = player and player.name
            hall.handle(session, request)
            if player and player.name != name:
                self.nodes.broadcast(say.Renamed(player.id, player.name))

    def sending(self, session: Session, request: Relayed) -> None:
        """Every node keeps what a connection follows and queues for, since any may become the coordinator."""
        if session.player and isinstance(request, ask.Follow | ask.Ladder):
            self._presence.announce_wishes(session, request if isinstance(request, ask.Follow) else None)

    def let_go(self, session: Session) -> None:
        self._hall.disconnect(session)
        self._presence.withdraw(session)

    # The requests whose answers need more than this node knows.

    def _hello(self, session: Session, hello: ask.Hello) -> None:
        async def find_rooms() -> None:
            codes = await self._store.lease.rooms_of(record.id)
            self._hall.barrier.check_available()
            if not relay.closed:  # The token is checked again, as it may have been revoked meanwhile.
                self._admit(relay, self._hall.connections.identify(session, hello), codes)

        relay, record = self.router.relays[session], self._hall.connections.identify(session, hello)
        if hello.token is None and hello.ticket is None:
            self._admit(relay, record, [])
        else:
            self._hold_during(relay, hello.ref, find_rooms())

    def _admit(self, relay: Relay, record: PlayerRecord, codes: list[str]) -> None:
        def welcomed(session: Session) -> None:
            self._presence.announce(session)
            self.router.release(relay)

        self._hall.connections.welcome(relay.session, record, codes)
        relay.stamp = self._presence.stamp(relay.session)
        for code in codes:
            self.router.put_first(relay, Rejoin(code))
        relay.holds += 1
        self._hall.barrier.then(welcomed, relay.session)
        self._last_updates.greet(record.id)

    def _list_rooms(self, session: Session, request: ask.ListRooms | ask.FindRooms) -> None:
        async def gather() -> None:
            rooms = await self.api.directory.attended_rooms(request.game, request.sought)
            self._hall.reply_with_rooms(session, rooms, request.ref)

        self._hold_during(self.router.relays[session], request.ref, gather())

    def _rejoin(self, session: Session, request: Rejoin) -> None:
        hall, player = self._hall, session.player
        if player is None or request.code in player.rooms or hall.barrier.stopping:
            return
        live = hall.lobby.rooms.get(request.code)
        if live and request.watching and hall.lobby.watch_again(live, player, request.match):
            return
        if live is None and request.match and (relay := self.router.relays.get(session)):
            self._hold_during(relay, None, self._last_updates.tell(session, request.code, request.match))
        else:
            hall.outbox.reply(session, Left(request.code, "closed"))

    def _hold_during(self, relay: Relay, ref: ask.Ref, work: Coroutine[Any, Any, None]) -> None:
        """Do the work in a task. The connection's later requests wait for it."""

        async def run() -> None:
            try:
                await work
            except Refused as refusal:
                self.refuse(relay.session, refusal, ref)
            except StoreError:
                self.refuse(relay.session, store_away(), ref)
            finally:
                self.router.release(relay)

        relay.holds += 1
        self._tasks.spawn(run())
