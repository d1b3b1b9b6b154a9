"""uvicorn's HTTP protocol, with admission and limits added.

uvicorn bounds neither the size of a head, nor the time that a request takes to arrive, nor how many wait in a
pipeline. Every request is checked here, upgrades too, and the application finds its Caller in the scope's
state. This overrides private methods of uvicorn, which is why its version is bounded.
"""

import asyncio
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, cast

from httptools import HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from turnhall import limits
from turnhall.engine.errors import Code, Refused
from turnhall.net import handshake
from turnhall.net.admission import Admission, Permit
from turnhall.net.callers import Address, Caller, Callers, Headers
from turnhall.net.origins import cors_headers
from turnhall.net.upgrade import Accept, AsgiSocket, PicowsSocket, switch
from turnhall.protocol.http import refusal_body, status_of

_HEAD_TOO_LONG = Refused(
    Code.BAD_MESSAGE, f"a request's line and headers have at most {limits.HTTP_HEAD_BYTES} bytes"
)
_OTHER_VERSION = Refused(Code.BAD_MESSAGE, f"Sec-WebSocket-Version must be {handshake.VERSION.decode()}")
_SCHEME_AND_HOST = re.compile(rb"^https?://[^/?]*/?", re.IGNORECASE)


@dataclass(frozen=True)
class HttpContext:
    """What all connections to the web port share."""

    admission: Admission
    callers: Callers
    websockets: Mapping[str, Accept]
    is_game_traffic: Sequence[Callable[[bytes], bool]]
    """Each says from a request's target whether it is a player's move or poll, which is not rate limited."""


def refusal_bytes(refusal: Refused, status: int | None = None, headers: Headers = ()) -> bytes:
    status = status or status_of(refusal)
    body = refusal_body(refusal, status)
    lines = [
        f"HTTP/1.1 {status} {HTTPStatus(status).phrase}",
        "content-type: application/json",
        f"content-length: {len(body)}",
        "connection: close",
        *(f"{name.decode()}: {value.decode()}" for name, value in headers),
    ]
    if status in (429, 503):
        lines.append("retry-after: 5")
    elif status == 426:
        lines += ["upgrade: websocket", f"sec-websocket-version: {handshake.VERSION.decode()}"]
    return "\r\n".join([*lines, "", ""]).encode() + body


class _Stop(Exception):
    """Raised within a callback of the parser, to stop it parsing."""


class HttpProtocol(HttpToolsProtocol):
    """One connection to the web port, until it closes or becomes a WebSocket."""

    def __init__(self, context: HttpContext, permit: Permit, peer: Address, **uvicorn_state: Any) -> None:
        super().__init__(**uvicorn_state)
        self._context = context
        self._permit = permit
        self._peer = peer
        self._proxied = context.callers.is_proxy(peer)
        self._running: RequestResponseCycle | None = None
        self._fresh = True
        self._arriving = self._refused = False
        self._head_bytes = self._body_bytes = self._unparsed_bytes = 0
        self._body_at: int | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._permit.transport = transport
        self._permit.unread = lambda: self._body_bytes
        self._await_request()

    def connection_lost(self, exc: Exception | None) -> None:
        self._permit.release()
        if self._running:  # uvicorn tells only the last request of a pipeline that the client has gone.
            self._running.disconnected = True
            self._running.message_event.set()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._refused:
            return
        self._unparsed_bytes += len(data)
        super().data_received(data)
        while self._body_at is not None:
            # Java's client offers h2c with every POST, and the parser skips the body of any upgrade.
            # So the head is parsed once more without the offer.
            head = self._head([header for header in self.headers if header[0] != b"upgrade"])
            data, self._body_at = head + data[self._body_at :], None
            self.parser = HttpRequestParser(self)
            super().data_received(data)
        if self._unparsed_bytes > limits.HTTP_HEAD_BYTES:  # The parser buffers a header until it ends.
            self._refuse(_HEAD_TOO_LONG, 431)

    # The parser's callbacks.

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._arriving, self._head_bytes = True, 0

    def on_url(self, url: bytes) -> None:
        self._count_head(len(url))
        super().on_url(url)

    def on_header(self, name: bytes, value: bytes) -> None:
        self._count_head(len(name) + len(value) + 4)
        super().on_header(name, value)

    def on_headers_complete(self) -> None:
        self._unparsed_bytes = 0
        if self._declines_upgrade():
            return
        self.url = _SCHEME_AND_HOST.sub(b"/", self.url)  # A request's target may be a whole URL.
        if self._answering() and (self._should_upgrade() or len(self.pipeline) >= limits.PIPELINED_REQUESTS):
            self._refuse(Refused(Code.RATE_LIMITED, "too many requests are waiting on this connection"))
            raise _Stop
        try:
            self.scope["state"]["caller"] = self._admit()
        except Refused as refusal:
            self._refuse(refusal)
            raise _Stop from None
        if self._should_upgrade() and not handshake.has_our_version(self.headers):
            self._refuse(_OTHER_VERSION, 426)
            raise _Stop
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._unparsed_bytes = 0
        self._body_bytes += len(body)
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._arriving, self._unparsed_bytes = False, 0
        if not self._declines_upgrade():
            super().on_message_complete()
            if self._answering():
                self._permit.cancel_deadline()

    # Methods of uvicorn that are overridden.

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._running = cycle
        super()._start_asgi_task(cycle, app)

    def on_response_complete(self) -> None:
        self._running, self._body_bytes = None, 0
        super().on_response_complete()
        if self._arriving or not self._answering():
            self._await_request()

    def send_400_response(self, msg: str) -> None:
        self._refuse(Refused(Code.BAD_MESSAGE, "that is not an HTTP request"))

    def _get_upgrade(self) -> bytes | None:
        return handshake.wanted_upgrade(self.headers)

    def _unsupported_upgrade_warning(self) -> None:
        if self._declines_upgrade():
            self._body_at = cast(HttpParserUpgrade, sys.exception()).args[0]

    def handle_websocket_upgrade(self) -> None:
        path, _, query = self.url.decode("latin-1").partition("?")
        state, permit = self.scope["state"], self._permit
        accept = self._context.websockets.get(path)
        protocol: Any
        if accept:
            protocol = PicowsSocket(permit, lambda: accept(query, permit))
        else:
            protocol = AsgiSocket(permit, self.config, self.server_state, state)
        request = self._head(handshake.plain_handshake(self.headers))
        self.connections.discard(self)
        self._unset_keepalive_if_required()
        permit.cancel_deadline()
        self._refused = True  # Whatever TLS has already decrypted is not HTTP, and must be ignored.
        self.parser = None  # type: ignore[assignment]  # This breaks a reference cycle.
        switch(self.transport, protocol, request)

    # Helpers.

    def _admit(self) -> Caller:
        context, permit = self._context, self._permit
        caller = context.callers.identify(self._peer, self.scheme or "http", self.headers)
        fresh, self._fresh = self._fresh, False
        if any(check(self.url) for check in context.is_game_traffic) and not self._should_upgrade():
            if fresh and not self._proxied:  # Some clients connect anew for each poll.
                context.admission.refund_opening(caller.address)
        else:
            context.admission.count_request(caller.address)
        if self._proxied:
            context.admission.hand_over(permit, caller.address)
            if self._should_upgrade():
                context.admission.count_opening(caller.address)
        # Other paths are not checked, since the games' own clients are pages on other sites.
        if self.url.partition(b"?")[0] == b"/ws":
            context.callers.check_origin(self.headers)
        return caller

    def _head(self, headers: Headers) -> bytes:
        line = b"%s %s HTTP/1.1" % (self.parser.get_method(), self.url)
        return b"\r\n".join([line, *(b"%s: %s" % header for header in headers), b"", b""])

    def _answering(self) -> bool:
        return self._running is not None

    def _declines_upgrade(self) -> bool:
        return self.parser.should_upgrade() and self._get_upgrade() not in (None, b"websocket")

    def _count_head(self, size: int) -> None:
        self._head_bytes += size
        if self._head_bytes > limits.HTTP_HEAD_BYTES:
            self._refuse(_HEAD_TOO_LONG, 431)
            raise _Stop

    def _await_request(self) -> None:
        if not self._refused:
            self._permit.set_deadline(limits.OPENING_SECONDS, self._late)

    def _late(self) -> None:
        if self._arriving:
            problem = f"a request must arrive within {limits.OPENING_SECONDS} s"
            self._refuse(Refused(Code.BAD_MESSAGE, problem), 408)
        elif self.transport.get_write_buffer_size():
            # This is a slow download, which Admission ends if it gets stuck.
            self._await_request()
        else:  # Closing would wait for ever on encrypted output that the client does not read.
            self.transport.abort()

    def _refuse(self, refusal: Refused, status: int | None = None) -> None:
        """Send a refusal.

        The connection stays a moment, as closing it with input unread would lose the answer.
        """
        if self._refused or self.transport.is_closing():
            return
        self._refused = True
        running = self._running
        if running and (running.response_started or not running.more_body):
            self.transport.abort()  # A refusal would be taken for the answer to an earlier request.
            return
        if running:
            running.disconnected = True
            running.message_event.set()
        cors = cors_headers(self._context.callers.allowed_origins, self.headers or ())
        self.transport.write(refusal_bytes(refusal, status, cors))
        if self.transport.can_write_eof():
            self.transport.write_eof()
        self.flow.resume_reading()
        self._permit.set_deadline(limits.REFUSAL_SECONDS, self.transport.abort)
