"""python-socketio, with what it lacks: admission, events in order, and a bound on what waits for a client.

This file uses private parts of python-socketio and python-engineio, which is why their versions are bounded.
A "session" here is Engine.IO's, and a "sid" names the Socket.IO connection that runs over one.
"""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace
from typing import Any
from urllib.parse import parse_qs

import msgspec
import socketio  # type: ignore[import-untyped]
from engineio import packet as engine_packet  # type: ignore[import-untyped]
from engineio.payload import Payload  # type: ignore[import-untyped]
from litestar.enums import ScopeType
from litestar.types import Receive, Scope, Send

from turnhall import limits
from turnhall.common.tasks import Tasks
from turnhall.engine.errors import Code, Refused
from turnhall.net.admission import Admission, Permit
from turnhall.protocol.http import refusal_body, status_of

_PACKETS_PER_POLL = 16
"""The Python client hangs up on a poll that brings more."""
_PACKET_OVERHEAD_BYTES = 1024

# The library reports a peer's bad packets as errors, which would let anyone fill the log.
_quiet = logging.Logger("socketio", logging.CRITICAL)

# Clients bound a post by its bytes alone. The library would drop one of over 16 packets, and answer "OK".
Payload.max_decode_packets = limits.BATCH_REQUESTS


def _dumps(data: object, **_layout: object) -> str:
    return msgspec.json.encode(data).decode()


class _Packet(socketio.packet.Packet):  # type: ignore[misc]
    """Socket.IO's packet with faster encoding. It refuses binary attachments, which nothing here uses."""

    uses_binary_events = False  # This saves a search through every body.
    json = SimpleNamespace(loads=socketio.packet.Packet.json.loads, dumps=_dumps)

    def decode(self, encoded_packet: str) -> Any:
        attachments = super().decode(encoded_packet)
        # The library keeps its counter of acknowledgements under the id 0.
        if attachments or (self.packet_type, self.id) == (socketio.packet.ACK, 0):
            raise ValueError("not a packet of this protocol")
        return attachments


class _Backlog(asyncio.Queue[Any]):
    """A bounded queue of the packets that wait for one client.

    Engine.IO fills a poll from it until it seems empty, and takes None for the end of the session.
    """

    def __init__(self) -> None:
        super().__init__()
        self.abort: Callable[[], None] = lambda: None
        self._bytes = 0
        self._taken = 0

    def put_nowait(self, packet: Any) -> None:
        if self._bytes > limits.UNSENT_BYTES:
            return
        self._bytes += _weight(packet)
        if self._bytes > limits.UNSENT_BYTES:
            while not self.empty():
                super().get_nowait()
            self.abort()
            packet = None
        super().put_nowait(packet)

    def get_nowait(self) -> Any:
        if self.empty() or self._taken == _PACKETS_PER_POLL:
            self._taken = 0
            raise asyncio.QueueEmpty
        self._taken += 1
        packet = super().get_nowait()
        self._bytes -= _weight(packet)
        return packet

    def get_write_buffer_size(self) -> int:
        return self._bytes

    async def join(self) -> None:
        """Closing must not wait for a client that does not read."""


def _weight(packet: Any) -> int:
    return len(packet.data or "") + _PACKET_OVERHEAD_BYTES if packet else 0


def _session_of(query: bytes) -> str | None:
    """Find the session's id in a query string, exactly as the library does."""
    try:
        return parse_qs(query.decode())["sid"][0]
    except (KeyError, UnicodeDecodeError):
        return None


def _release_poll(engine_socket: Any) -> None:
    engine_socket.queue.put_nowait(engine_packet.Packet(engine_packet.NOOP))


async def _refuse_upgrade(send: Send, refusal: Refused) -> None:
    """Refuse a WebSocket with the reason, where Litestar would answer with a bare 403."""
    status = status_of(refusal)
    body = refusal_body(refusal, status)
    headers = [(b"content-type", b"application/json")]
    await send({"type": "websocket.http.response.start", "status": status, "headers": headers})
    await send({"type": "websocket.http.response.body", "body": body, "more_body": False})


@dataclass(eq=False)
class SocketIoConnection:
    """Sends events to one client, in the order in which they are given."""

    _server: Any
    _tasks: Tasks
    _sid: str
    _rewrite: Callable[[str], str] = str
    """This is applied to the encoded text of each event that expects no acknowledgement."""
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Hold this while answering a request, so that its acknowledgement precedes the events that it causes."""
    _events: deque[tuple[str, tuple[object, ...], Callable[..., None] | None]] = field(default_factory=deque)

    def send(self, event: str, arguments: tuple[object, ...], answered: Callable[..., None] | None) -> None:
        if not self._events:
            self._tasks.spawn(self._flush())
        self._events.append((event, arguments, answered))

    def dismiss(self) -> None:
        self._tasks.spawn(self._disconnect())

    async def _flush(self) -> None:
        server = self._server
        async with self.turn:
            while self._events:
                event, arguments, answered = self._events.popleft()
                if answered:
                    await server.emit(event, arguments, to=self._sid, callback=answered)
                elif session := server.manager.eio_sid_from_sid(self._sid, "/"):
                    # `emit` would start a task for each, which costs more than all the rest.
                    await server.eio.send(session, self._rewrite(_Packet(data=[event, *arguments]).encode()))
                if len(self._events) > _PACKETS_PER_POLL:
                    # Otherwise a burst would fill the backlog of a client that keeps up.
                    await asyncio.sleep(0)

    async def _disconnect(self) -> None:
        async with self.turn:
            await self._server.disconnect(self._sid)


class SocketIoServer(ABC):
    """Serves Socket.IO over ASGI. A subclass registers its handlers on `server`."""

    def __init__(self, admission: Admission) -> None:
        self.server = socketio.AsyncServer(
            async_mode="asgi",
            async_handlers=False,  # A client's requests are handled one by one.
            cors_allowed_origins="*",  # A token is needed, and no cookie stands in for it.
            serializer=_Packet,
            logger=_quiet,
            engineio_logger=_quiet,
        )
        self.server.eio.create_queue = _Backlog
        self.server.eio.on("connect", partial(self._opened, self.server.eio.handlers["connect"]))
        self.server.eio.on("disconnect", partial(self._closed, self.server.eio.handlers["disconnect"]))
        self._admission = admission
        self._permits: dict[str, Permit] = {}
        """Each Engine.IO session has a permit of its own, since it can outlive every connection."""
        self.tasks = Tasks()
        self._unanswered: Counter[str] = Counter()
        self._stopping = False

    @abstractmethod
    def is_logged_in(self, sid: str) -> bool:
        """A client must log in within OPENING_SECONDS, and from then on its polls are not rate limited."""

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            if self._stopping:
                raise Refused(Code.UNAVAILABLE, "the server is stopping")
            if session := _session_of(scope["query_string"]):
                await self._continue(session, scope, receive, send)
            else:
                await self._begin(scope, receive, send)
        except Refused as refusal:
            if scope["type"] != ScopeType.WEBSOCKET:
                raise
            await _refuse_upgrade(send, refusal)

    async def _begin(self, scope: Scope, receive: Receive, send: Send) -> None:
        permit = scope["state"]["permit"] = self._admission.admit(scope["state"]["caller"].address)
        try:
            await self._handle(scope, receive, send)
        finally:
            # The library forgets to close the session after a bad frame.
            if scope["type"] == ScopeType.WEBSOCKET:
                permit.drop()
            if permit.transport is None:
                permit.release()

    async def _continue(self, session: str, scope: Scope, receive: Receive, send: Send) -> None:
        """The library lets any number of polls wait, and each outlives its connection."""
        if self._unanswered[session] >= limits.SESSION_REQUESTS:
            raise Refused(Code.RATE_LIMITED, "too many requests of this session are waiting")
        self._unanswered[session] += 1
        try:
            await self._handle(scope, receive, send)
        finally:
            self._unanswered[session] -= 1
            if not self._unanswered[session]:
                del self._unanswered[session]
            elif self._stopping and (socket := self.server.eio.sockets.get(session)):
                _release_poll(socket)  # Another poll of this session is waiting.

    async def _handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        # These come from a frame that is not a packet.
        with suppress(ValueError, TypeError, OSError, RecursionError):
            await self.server.handle_request(scope, receive, send)

    def is_game_traffic(self, target: bytes) -> bool:
        path, _, query = target.partition(b"?")
        return path.rstrip(b"/") == b"/socket.io" and self._logged_in(_session_of(query))

    def _logged_in(self, session: str | None) -> bool:
        return self.is_logged_in(self.server.manager.sid_from_eio_sid(session, "/"))

    def release_polls(self) -> None:
        """Answer every waiting poll, so that the web server can stop. Clients then try to reconnect."""
        self._stopping = True
        for socket in self.server.eio.sockets.values():
            _release_poll(socket)

    async def _opened(
        self, handler: Callable[[str, Any], Awaitable[None]], session: str, environ: Any
    ) -> None:
        """The library would keep a session that never logs in for as long as it answers pings."""
        permit = self._permits[session] = environ["asgi.scope"]["state"]["permit"]
        permit.transport = backlog = self.server.eio.sockets[session].queue
        backlog.abort = lambda: self.tasks.spawn(self._end(session, backlog))
        permit.set_deadline(
            limits.OPENING_SECONDS, lambda: None if self._logged_in(session) else backlog.abort()
        )
        await handler(session, environ)

    async def _end(self, session: str, backlog: _Backlog) -> None:
        await self.server.eio.disconnect(session)
        backlog.put_nowait(None)

    async def _closed(
        self, handler: Callable[[str, str], Awaitable[None]], session: str, reason: str
    ) -> None:
        """The library leaves a departing client's poll open, and a Node client cannot exit before it ends."""
        if socket := self.server.eio.sockets.get(session):
            _release_poll(socket)
        if permit := self._permits.pop(session, None):
            permit.release()
        await handler(session, reason)
