"""Turns an HTTP connection into a WebSocket.

The gateways' own paths go to picows, which costs a third as much for each message as uvicorn's WebSocket. Any
other path goes to uvicorn's, and so to the ASGI application. This file uses private parts of both libraries,
which is why their versions are bounded.
"""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from picows import WSAutoPingStrategy, WSListener
from picows.picows import WSProtocol  # type: ignore[attr-defined]
from uvicorn import Config
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from uvicorn.server import ServerState
from websockets.exceptions import InvalidState
from websockets.frames import Close, CloseCode, Frame, Opcode

from turnhall import limits
from turnhall.net.admission import Permit

Accept = Callable[[str, Permit], WSListener]
"""A function that makes the listener for a new connection, given the query string."""

_READ_BUFFER_BYTES = 2048
_NOT_UTF8 = Frame(Opcode.CLOSE, Close(CloseCode.INVALID_DATA, "").serialize()).serialize(mask=False)


class _QuietLog(logging.LoggerAdapter[logging.Logger]):
    """Drops picows' errors. It reports a peer's bad frames as errors, which would let anyone fill the log."""

    def error(self, *args: object, **kwargs: object) -> None:
        pass


_quiet = _QuietLog(logging.getLogger("picows"))


class PicowsSocket(WSProtocol):  # type: ignore[misc]
    """picows' protocol, taking over a connection whose handshake uvicorn has already read."""

    __slots__ = ("_permit",)

    data_received = None
    """This is never called.

    Without it, uvloop keeps the HTTP protocol's method alive, and with that 7 KiB.
    """

    def __init__(self, permit: Permit, listener: Callable[[], WSListener]) -> None:
        super().__init__(
            host_port=None,
            ws_path=None,
            is_client_side=False,
            ws_listener_factory=lambda _request: listener(),
            logger=_quiet,
            disconnect_on_exception=True,
            websocket_handshake_timeout=None,  # The whole request is handed over at once.
            enable_auto_ping=False,  # It would take a task for each connection.
            auto_ping_idle_timeout=0,
            auto_ping_reply_timeout=0,
            auto_ping_strategy=WSAutoPingStrategy.PING_WHEN_IDLE,
            enable_auto_pong=False,  # A ping is a sign of life, so the listener must see it.
            max_frame_size=limits.FRAME_BYTES,
            extra_headers=None,
            read_buffer_init_size=_READ_BUFFER_BYTES,
        )
        self._permit = permit
        permit.unread = self._buffer_bytes

    def _buffer_bytes(self) -> int:
        """Estimate the read buffer, which never shrinks. picows shows only its free part, a tenth or more."""
        return len(self.get_buffer(-1))

    def replay(self, request: bytes) -> None:
        while request:
            buffer = memoryview(self.get_buffer(len(request)))
            size = min(len(buffer), len(request))
            buffer[:size], request = request[:size], request[size:]
            self.buffer_updated(size)
        if self.listener:  # picows would keep the handshake in memory for good.
            asked, answered = self.transport.request, self.transport.response
            del asked.method, asked.path, asked.version, asked.headers, answered.headers

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._permit.release()


class AsgiSocket(WebSocketsSansIOProtocol):
    """uvicorn's WebSocket protocol, with a bound on unsent output.

    By itself uvicorn answers pings however much is unsent, and lets a sender wait for ever on a full buffer.
    """

    def __init__(self, permit: Permit, config: Config, server: ServerState, state: dict[str, Any]) -> None:
        super().__init__(config, server, state)
        self._permit = permit
        self._unread = 0
        permit.unread = lambda: self._unread

    def replay(self, request: bytes) -> None:
        self.transport.set_write_buffer_limits(high=limits.UNSENT_BYTES)
        self.data_received(request)

    def data_received(self, data: bytes) -> None:
        self._unread += len(data)
        super().data_received(data)

    def send_receive_event_to_app(self) -> None:
        self._unread = 0
        try:
            super().send_receive_event_to_app()
        except InvalidState:  # uvicorn cannot refuse bad text when the peer's close came in the same read.
            self.conn.data_to_send()
            self.close_sent = True
            self.transport.write(_NOT_UTF8)
            self.transport.close()

    def pause_writing(self) -> None:
        self.disconnected = True
        self.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._permit.release()


def switch(transport: asyncio.Transport, protocol: PicowsSocket | AsgiSocket, request: bytes) -> None:
    """The transport is still inside a read for the HTTP protocol, so this takes effect on the next tick."""

    def hand_over() -> None:
        if not transport.is_closing():
            transport.set_protocol(protocol)
            protocol.connection_made(transport)
            transport.resume_reading()
            protocol.replay(request)

    transport.pause_reading()
    asyncio.get_running_loop().call_soon(hand_over)
