"""The hall: all that is live on one server, and the one place where a session's requests come in.

Requests are handled at once, without a task, and all that they cause leaves through the barrier.
`builder.py` shows how the parts fit together.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, TypeVar

from turnhall import limits
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.api.api import Api
from turnhall.hall.assignments.coursework import Coursework
from turnhall.hall.connections import Connections
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.matches.moves import Moves
from turnhall.hall.matches.registry import Matches
from turnhall.hall.metrics import Metrics
from turnhall.hall.rated.competition import Competition
from turnhall.hall.rooms.access import RoomAccess
from turnhall.hall.rooms.lobby import Lobby
from turnhall.hall.rooms.restore import RoomRestorer
from turnhall.hall.rooms.walk_ins import WalkIns
from turnhall.hall.sessions.outbox import Outbox
from turnhall.hall.sessions.players import Deliver, Session, Traits
from turnhall.hall.sessions.registry import Players
from turnhall.hall.sessions.throttle import Throttle
from turnhall.hall.upkeep import Upkeep
from turnhall.protocol import requests as ask
from turnhall.protocol.replies import Pong, RoomInfo, RoomList
from turnhall.room.messages import room_info

if TYPE_CHECKING:
    from turnhall.hall.webhooks.queue import EventQueue

R = TypeVar("R", bound=ask.Request)

_LINGER_PER_ROOM = 1e-3
_LINGER_PER_MATCH = 2e-5
"""This is about what a move costs, so the wait is time that the other matches' moves take anyway."""
_LONGEST_LINGER = 0.04


class AnyHall(Protocol):
    """What gateways and the web use. It is a `Hall`, or a cluster's node that wraps one."""

    @property
    def api(self) -> Api: ...

    @property
    def metrics(self) -> Metrics: ...

    @property
    def webhook_events(self) -> "EventQueue | None": ...

    def connect(
        self,
        deliver: Deliver,
        on_replaced: Callable[[], None] | None,
        traits: Traits = ...,
        address: str = ...,
    ) -> Session:
        """`on_replaced` is called when a newer connection has taken over, after the error that says so.

        Limits are shared by those of one `address`, which is empty for the server's own sessions.
        """

    def disconnect(self, session: Session) -> None: ...

    def handle(self, session: Session, request: ask.Request) -> None: ...

    def refuse(self, session: Session, refusal: Refused, ref: ask.Ref = None) -> None:
        """Answer with an error, in its turn among the session's other replies."""

    def in_bulk(self, session: Session, handle_requests: Callable[[], None]) -> None:
        """Handle the requests of a client that takes batches.

        If it is in other rooms and many matches run, the commit waits a little, so that the client gets
        many updates in one write.
        """

    async def stop(self) -> None: ...


@dataclass(frozen=True, slots=True, eq=False)
class Hall:
    """The parts of one hall. Its methods take each request to the part that it is for."""

    api: Api
    metrics: Metrics
    barrier: Barrier
    throttle: Throttle
    outbox: Outbox
    players: Players
    accounts: Accounts
    matches: Matches
    moves: Moves
    access: RoomAccess
    lobby: Lobby
    walk_ins: WalkIns
    restorer: RoomRestorer
    competition: Competition
    coursework: Coursework
    connections: Connections
    upkeep: Upkeep
    webhook_events: "EventQueue | None"

    def connect(
        self,
        deliver: Deliver,
        on_replaced: Callable[[], None] | None,
        traits: Traits = Traits(),
        address: str = "",
    ) -> Session:
        return Session(deliver, on_replaced, traits, address, self.throttle.new_allowance(address))

    def disconnect(self, session: Session) -> None:
        self.connections.disconnect(session)

    def handle(self, session: Session, request: ask.Request) -> None:
        if type(request) is ask.Move or isinstance(request, ask.PlayRequest):
            self.moves.handle(session, request)
        else:
            self.attempt(session, request, self._dispatch)

    def attempt(self, session: Session, request: R, work: Callable[[Session, R], None]) -> None:
        """Charge for the request and do the work. Whatever that raises becomes the request's answer."""
        try:
            self.barrier.check_available()
            if (cost := _cost(session, request)) and not self.throttle.spend(session, cost):
                raise Refused(Code.RATE_LIMITED, "too many requests on this connection; wait a few seconds")
            work(session, request)
        except Exception as error:
            self.outbox.fail(session, error, request.ref)

    def refuse(self, session: Session, refusal: Refused, ref: ask.Ref = None) -> None:
        self.outbox.refuse(session, refusal, ref)

    def in_bulk(self, session: Session, handle_requests: Callable[[], None]) -> None:
        others = len(session.player.rooms) - 1 if session.player else 0
        seconds = min(others * _LINGER_PER_ROOM, len(self.matches.running) * _LINGER_PER_MATCH)
        if seconds > 0:
            self.barrier.unhurried(min(seconds, _LONGEST_LINGER), handle_requests)
        else:
            handle_requests()

    def reply_with_rooms(self, session: Session, rooms: list[RoomInfo], ref: ask.Ref) -> None:
        self.throttle.spend(session, len(rooms) // 100, owed=True)
        self.outbox.reply(session, RoomList(rooms, ref))

    async def stop(self) -> None:
        await self.upkeep.wind_down()
        self.barrier.close()

    def _dispatch(self, session: Session, request: ask.Request) -> None:
        if (
            _enters_under_own_name(request)
            and (player := session.require_player()).id not in self.accounts.by_id
        ):
            player.name = self.accounts.guest_name(player.name)
        match request:
            case _ if isinstance(request, ask.RoomRequest):
                self.lobby.handle(session.require_player(), request)
            case ask.Hello():
                self.connections.welcome(session, self.connections.identify(session, request))
            case ask.Ping():
                self.outbox.reply(session, Pong(request.ref))
            case ask.ListRooms() | ask.FindRooms():
                found = self.lobby.search.listed(request.game, True, request.sought)
                self.reply_with_rooms(session, [room_info(live.room) for live in found], request.ref)
            case ask.Create():
                self.lobby.create(session.require_player(), request)
            case ask.Enter():
                self.walk_ins.enter(session.require_player(), request)
            case ask.Rename():
                player = session.require_player()
                self.lobby.rename(player, self.accounts.check_free(request.name, "a name"), request.ref)
            case _ if isinstance(request, ask.ContestRequest):
                for reply in self.competition.handle(session, session.require_player(), request):
                    self.outbox.reply(session, reply)


def _cost(session: Session, request: ask.Request) -> int:
    """A ping and a rematch are free, since they keep play going as a move does."""
    if isinstance(request, ask.Rematch):
        return 0 if request.code in session.require_player().rooms else 1
    return 0 if isinstance(request, ask.Ping) else limits.CHAT_COST if isinstance(request, ask.Chat) else 1


def _enters_under_own_name(request: ask.Request) -> bool:
    """An account may have taken a guest's name since their hello, so it is checked again then."""
    if isinstance(request, ask.Enter):
        return not request.numbered
    return isinstance(request, ask.Create | ask.Join | ask.Watch)
