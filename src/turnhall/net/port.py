"""The web port, from accepting a connection to shutting down.

It accepts connections itself, because an event loop's server shows one only after its TLS handshake, and
Admission must count it before that.
"""

import asyncio
import logging
import socket
import ssl
from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

import uvicorn
from litestar.types import ASGIApp

from turnhall import limits
from turnhall.common.tasks import Tasks
from turnhall.engine.errors import Refused
from turnhall.net.admission import address_key, plain_address
from turnhall.net.http import HttpContext, HttpProtocol, refusal_bytes

_ACCEPTS_PER_TURN = 64
_ACCEPT_RETRY_SECONDS = 0.1
_DRAIN_SECONDS = 2

_PEERS_FAULTS = (
    "Invalid HTTP request received.",
    "Invalid UTF-8 sequence received from client.",
    "ASGI callable returned without completing handshake.",
    "SSL connection is closed",
)
for _logger in ("uvicorn.error", "asyncio"):  # Without this filter, anyone could fill the log.
    logging.getLogger(_logger).addFilter(lambda record: record.msg not in _PEERS_FAULTS)


class WebPort(uvicorn.Server):
    """A uvicorn server that admits each connection before it spends anything on it."""

    def __init__(
        self,
        app: ASGIApp,
        context: HttpContext,
        listener: socket.socket,
        tls: ssl.SSLContext | None,
        before_stop: Sequence[Callable[[], None]],
    ) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                http="httptools",
                ws="websockets-sansio",
                ws_max_size=limits.HTTP_BODY_BYTES,
                ws_per_message_deflate=False,
                log_config=None,
                access_log=False,  # A path can hold a private match's id.
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=_DRAIN_SECONDS + 1,
            )
        )
        self._context = context
        self._listener = listener
        self._tls = tls
        self._before_stop = before_stop
        self._tasks = Tasks()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        self._listener.setblocking(False)
        self._accepting = asyncio.create_task(self._accept())

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for task in (tasks := [self._accepting, *self._tasks]):
            task.cancel()
        await asyncio.wait(tasks)
        self._listener.close()
        for callback in self._before_stop:
            callback()
        cut_off = asyncio.get_running_loop().call_later(_DRAIN_SECONDS, self._drop_all)
        await super().shutdown([])
        cut_off.cancel()

    def _drop_all(self) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()

    async def _accept(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            try:
                self._take(*await loop.sock_accept(self._listener))
                for _ in range(_ACCEPTS_PER_TURN):
                    self._take(*self._listener.accept())
            except (BlockingIOError, ConnectionError):
                pass
            except OSError:  # Descriptors or memory have run out. The connection waits in the kernel's queue.
                await asyncio.sleep(_ACCEPT_RETRY_SECONDS)
            await asyncio.sleep(0)

    def _take(self, link: socket.socket, source: tuple[str, int]) -> None:
        context, peer = self._context, plain_address(source[0])
        try:
            permit = context.admission.admit("" if context.callers.is_proxy(peer) else address_key(peer))
        except Refused as refusal:
            if not context.admission.may_explain():
                link.close()
                return
            opening = self._open(link, partial(_Refusal, refusal), limits.REFUSAL_SECONDS, lambda: None)
        else:
            state = {"config": self.config, "server_state": self.server_state, "app_state": {}}
            protocol = partial(HttpProtocol, context, permit, peer, **state)
            opening = self._open(link, protocol, limits.OPENING_SECONDS, permit.release)
        self._tasks.spawn(opening)

    async def _open(
        self,
        link: socket.socket,
        protocol: Callable[[], asyncio.Protocol],
        seconds: int,
        on_failure: Callable[[], None],
    ) -> None:
        try:
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await asyncio.get_running_loop().connect_accepted_socket(
                protocol,
                link,
                ssl=self._tls,
                ssl_handshake_timeout=seconds if self._tls else None,
                ssl_shutdown_timeout=seconds if self._tls else None,
            )
        except OSError:
            on_failure()


class _Refusal(asyncio.Protocol):
    """Serves a connection that was not admitted: it answers the first request with the refusal."""

    def __init__(self, refusal: Refused) -> None:
        self._answer = refusal_bytes(refusal)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._timer = asyncio.get_running_loop().call_later(limits.REFUSAL_SECONDS, self._transport.abort)

    def data_received(self, data: bytes) -> None:
        answer, self._answer = self._answer, b""
        self._transport.write(answer)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
