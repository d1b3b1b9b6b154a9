"""Shares uvicorn's port with picows, which costs a third as much for each message.

This is the one file that reaches below both libraries' public interfaces, and the reason that their
versions are bounded. uvicorn makes its `ws` protocol for an upgrade request, gives it the transport,
and replays the request into it.
"""

import asyncio
import logging
import sys
from collections.abc import Callable, Mapping
from typing import Any, cast

from httptools import HttpParserUpgrade, HttpRequestParser
from picows import WSAutoPingStrategy, WSListener
from picows.picows import WSProtocol  # type: ignore[attr-defined]
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from turnhall import limits

Accept = Callable[[str], WSListener]
"""Makes the listener for a new connection, given the query string."""

_READ_BUFFER_BYTES = 2048


class _QuietLog(logging.LoggerAdapter[logging.Logger]):
    """picows reports a peer's bad frames as errors, which would let anyone fill the log."""

    def error(self, *args: object, **kwargs: object) -> None:
        pass


_quiet = _QuietLog(logging.getLogger("picows"))


class HttpProtocol(HttpToolsProtocol):
    """Serves a request that offers another upgrade than WebSocket as if it had not.

    Java's client offers h2c with every POST, and the parser skips the body of any upgrade. So the head
    is parsed once more without the offer.
    """

    _body_at: int | None = None

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        while self._body_at is not None:
            line = b"%s %s HTTP/1.1" % (self.parser.get_method(), self.url)
            headers = [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
            data, self._body_at = b"\r\n".join([line, *headers, b"", data[self._body_at :]]), None
            self.parser = HttpRequestParser(self)
            super().data_received(data)

    def _declines_upgrade(self) -> bool:
        return self.parser.should_upgrade() and self._get_upgrade() not in (None, b"websocket")

    def on_headers_complete(self) -> None:
        if not self._declines_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self._declines_upgrade():
            super().on_message_complete()

    def _unsupported_upgrade_warning(self) -> None:
        if self._declines_upgrade():
            self._body_at = cast(HttpParserUpgrade, sys.exception()).args[0]


def websocket_switch(routes: Mapping[str, Accept]) -> type[asyncio.Protocol]:
    """A protocol class for uvicorn's `ws` setting: these paths go to picows, and others to the ASGI app."""

    class Switch(asyncio.Protocol):
        def __init__(self, **uvicorn_state: Any) -> None:
            self._uvicorn_state = uvicorn_state

        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            self._transport = cast(asyncio.Transport, transport)

        def data_received(self, data: bytes) -> None:
            # The transport is still inside a read for the HTTP protocol, so switch on the next tick.
            self._transport.pause_reading()
            asyncio.get_running_loop().call_soon(self._hand_over, data)

        def _hand_over(self, request: bytes) -> None:
            if self._transport.is_closing():
                return
            path, _, query = request.split(b" ", 2)[1].decode("latin-1").partition("?")
            if path in routes:
                protocol = _picows_protocol(lambda _request: routes[path](query))
                feed = _buffer_feeder(protocol)
            else:
                protocol = WebSocketsSansIOProtocol(**self._uvicorn_state)
                feed = protocol.data_received
            self._transport.set_protocol(protocol)
            protocol.connection_made(self._transport)
            self._transport.resume_reading()
            feed(request)

    return Switch


def _picows_protocol(listener_factory: Callable[[object], WSListener]) -> Any:
    return WSProtocol(
        host_port=None,
        ws_path=None,
        is_client_side=False,
        ws_listener_factory=listener_factory,
        logger=_quiet,
        disconnect_on_exception=True,
        websocket_handshake_timeout=5,
        enable_auto_ping=False,  # it would take a task for each connection
        auto_ping_idle_timeout=0,
        auto_ping_reply_timeout=0,
        auto_ping_strategy=WSAutoPingStrategy.PING_WHEN_IDLE,
        enable_auto_pong=False,  # a ping is a sign of life, so the listener must see it
        max_frame_size=limits.FRAME_BYTES,
        extra_headers=None,
        read_buffer_init_size=_READ_BUFFER_BYTES,
    )


def _buffer_feeder(protocol: asyncio.BufferedProtocol) -> Callable[[bytes], None]:
    def feed(data: bytes) -> None:
        while data:
            buffer = memoryview(protocol.get_buffer(len(data)))
            size = min(len(buffer), len(data))
            buffer[:size], data = data[:size], data[size:]
            protocol.buffer_updated(size)

    return feed
