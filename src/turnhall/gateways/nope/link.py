"""Joins one logged-in Socket.IO connection to the hall."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from turnhall.engine.errors import Code, Refused
from turnhall.engine.updates import Update
from turnhall.gateways.hall_client import HallClient
from turnhall.gateways.nope.announcer import Announcer
from turnhall.gateways.nope.dialects import NopeSettings
from turnhall.gateways.nope.seat import GameNotes, Seat
from turnhall.gateways.nope.tournament_cache import GAME, FollowedTournament
from turnhall.hall.api.accounts import Account
from turnhall.hall.hall import AnyHall
from turnhall.hall.sessions.players import Traits
from turnhall.protocol.replies import Error, Left, Reply, RoomState, Welcome
from turnhall.protocol.requests import Request

if TYPE_CHECKING:
    from turnhall.net.socket_io import SocketIoConnection

log = logging.getLogger(__name__)


@dataclass
class SharedState:
    """What all connections to the Nope gateway share."""

    hall: AnyHall
    settings: NopeSettings
    announcer: Announcer
    notes: WeakValueDictionary[str, GameNotes] = field(default_factory=WeakValueDictionary)


class Link:
    """One account's session in the hall. It shows the client one of its running games at a time."""

    def __init__(
        self, shared: SharedState, account: Account, socket: "SocketIoConnection", address: str
    ) -> None:
        self.shared = shared
        self.account = account
        self.entered: str | None = None
        """The tournament that was last created or joined on this connection."""
        self.ended: FollowedTournament | None = None
        traits = Traits(paced=True, timeout_leaves=True)
        self.hall_client = HallClient(
            shared.hall, traits, self._hear, on_replaced=self._replaced, address=address
        )
        self._socket: SocketIoConnection | None = socket
        self._offsets = count(1)
        self._waiting: asyncio.Future[Error | None] | None = None
        self._rooms: dict[str, RoomState] = {}
        self._games: dict[str, tuple[Seat, Update]] = {}  # Each running game is kept with its last update.
        self._shown: Seat | None = None

    async def ask(self, request: Request) -> None:
        """Return once the hall has done this and all its news is out, or raise Refused."""
        waiting = self._waiting = asyncio.get_running_loop().create_future()
        self.hall_client.ask(request, self._settle)
        if self._socket is None:
            self._stop_waiting()
        if error := await waiting:
            raise Refused(error.code, error.message)

    def _settle(self, error: Error | None) -> None:
        if self._waiting and not self._waiting.done():
            self._waiting.set_result(error)

    def _stop_waiting(self) -> None:
        self._settle(Error(Code.UNAVAILABLE, "the connection is closed"))

    def emit(self, event: str, body: object) -> None:
        offset = (str(next(self._offsets)),) if self.shared.settings.dialect.second_argument else ()
        if self._socket:
            self._socket.send(event, (body, *offset), None)

    def call(self, event: str, body: object, answered: Callable[..., None]) -> None:
        def acknowledged(*arguments: object) -> None:
            try:
                answered(*arguments)
            except Exception:  # Socket.IO's own log is switched off.
                log.exception("A Nope move could not be passed on")

        if self._socket:
            self._socket.send(event, (body,), acknowledged)

    def dropped(self) -> None:
        """The socket has gone. In a game, the seat stays until its clock runs out or its player is back."""
        self._socket = None
        self._stop_waiting()
        listeners = self.shared.announcer.listeners
        if listeners.get(self.account.id) is self:
            del listeners[self.account.id]
        if self._shown is None:
            self.hall_client.disconnect()

    def _replaced(self) -> None:
        if self._shown:
            self._shown.cancel_prompt()
        if self._socket:
            self._socket.dismiss()
        self._shown = None
        self.dropped()

    def _hear(self, reply: Reply) -> None:
        match reply:
            case Update() if reply.seat is not None and (seat := self._seat(reply.match)):
                self._games[seat.id] = seat, reply
                if seat is self._shown:
                    seat.show(reply)
                if reply.result:
                    del self._games[seat.id]
                self._choose_game()
            case RoomState() if reply.game == GAME:
                self._rooms[reply.code] = reply
            case Left():
                room = self._rooms.pop(reply.code, None)
                if room and room.match and self._games.pop(room.match.id, None):
                    self._choose_game()
            case Welcome():
                self.shared.announcer.welcome(self.account.id, self)

    def _seat(self, match_id: str) -> Seat | None:
        """Find or make a game's Seat. It is made at the first update, when the pairing's news has arrived."""
        if match_id in self._games:
            return self._games[match_id][0]
        for room in self._rooms.values():
            if room.match and room.match.id == match_id:
                notes = self.shared.notes.setdefault(match_id, GameNotes())
                pairing = self.shared.announcer.cache.pairing_playing(match_id)
                return Seat(self, self.shared.settings, room, pairing, notes)
        return None

    def _choose_game(self) -> None:
        """Show one game at a time, since a prompt names no game.

        There can be several if the seats were taken over from a native connection.
        """
        running = (seat for seat, _ in self._games.values())
        first = min(running, key=lambda seat: seat.pairing is None, default=None)
        if first is self._shown:
            return
        if self._shown:
            self._shown.cancel_prompt()
        self._shown = first
        if first:
            first.show(self._games[first.id][1])
        elif self._socket is None:
            self.hall_client.disconnect()
