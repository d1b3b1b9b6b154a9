"""A TCP connection that is admitted, cut into requests, and limited in what it may send or leave unread."""

import asyncio
import math
import socket
import sys
from abc import ABC, abstractmethod
from typing import ClassVar, cast

from turnhall import limits
from turnhall.engine.errors import Refused
from turnhall.net.admission import Admission, Permit, address_key, plain_address

_REQUESTS_PER_TURN = 64

if sys.platform == "darwin":
    _IDLE_OPTION = socket.TCP_KEEPALIVE
else:
    _IDLE_OPTION = socket.TCP_KEEPIDLE


def _keep_alive(connection: socket.socket) -> None:
    """Have the kernel probe for a vanished peer, since these protocols have no ping.

    By default it would take hours.
    """
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option in (_IDLE_OPTION, socket.TCP_KEEPINTVL):
        connection.setsockopt(socket.IPPROTO_TCP, option, math.ceil(limits.PING_SECONDS))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPCNT, limits.SILENT_PINGS)


def peer_address(transport: asyncio.BaseTransport) -> str:
    """The address by which limits are counted. It is empty if the peer has already gone."""
    peer = transport.get_extra_info("peername")
    return address_key(plain_address(peer[0])) if peer else ""


class TcpConnection(asyncio.Protocol, ABC):
    """Hands a subclass one request at a time, and drops a client that does not read its output."""

    terminator: ClassVar[bytes | None] = b"\n"
    """The bytes that end a request. With None, each read is one request."""
    no_room: ClassVar[bytes] = b""
    """What a client is sent when it is refused for having no room, if its protocol has words for that."""

    def __init__(self, loop: asyncio.AbstractEventLoop, admission: Admission) -> None:
        self.closed = False
        self.permit: Permit | None = None
        self._loop = loop
        self._admission = admission
        self._unread = bytearray()
        self._reading = True
        self._ended = False

    @abstractmethod
    def on_opened(self) -> None:
        """Called once the connection has been admitted."""

    @abstractmethod
    def on_request(self, request: bytes) -> None:
        """Handle one request, which is within the size limit and has no terminator."""

    def on_too_long(self) -> None:
        """Send the protocol's error, if it has one. The connection is closed next."""

    @abstractmethod
    def has_answered(self) -> bool:
        """Whether no answer is on its way, so that a connection whose input has ended may close."""

    @abstractmethod
    def is_ready(self) -> bool:
        """Whether the next request may be handled. Call `take_requests` when this becomes true."""

    def write(self, data: bytes) -> None:
        if not self.closed:
            self.transport.write(data)

    def close(self) -> None:
        """Close once the output has been read, or after CLOSING_SECONDS if it is not."""
        if not self.closed:
            self.closed = True
            self.transport.close()
            if self.permit:
                self.permit.set_deadline(limits.CLOSING_SECONDS, self.transport.abort)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.set_write_buffer_limits(high=limits.UNSENT_WIRE_BYTES)
        try:
            self.permit = self._admission.admit(peer_address(transport))
        except Refused:
            self.write(self.no_room)
            self.close()
            return
        self.permit.transport = self.transport
        _keep_alive(transport.get_extra_info("socket"))
        self.on_opened()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed = True
        if self.permit:
            self.permit.release()

    def pause_writing(self) -> None:
        """The output has passed UNSENT_WIRE_BYTES, so the client is dropped."""
        self.closed = True
        self.transport.abort()

    def data_received(self, data: bytes) -> None:
        self._unread += data
        self.take_requests()

    def eof_received(self) -> bool:
        """Requests that came before the end are still answered, as when they are piped in."""
        self._ended = True
        self.take_requests()
        return self.transport.can_write_eof()  # TLS cannot stay half open.

    def take_requests(self) -> None:
        for _ in range(_REQUESTS_PER_TURN):
            if self.closed or not self.is_ready() or (request := self._cut_request()) is None:
                if self._ended and self.has_answered():
                    self.close()
                break
            self.on_request(request)
        else:  # A client that floods must let the others have a turn.
            self._loop.call_soon(self.take_requests)
        reading = len(self._unread) <= limits.WIRE_REQUEST_BYTES
        if reading != self._reading and not (self.closed or self._ended):
            self._reading = reading
            (self.transport.resume_reading if reading else self.transport.pause_reading)()

    def _cut_request(self) -> bytes | None:
        unread, terminator = self._unread, self.terminator or b""
        end = unread.find(terminator) if terminator else len(unread) or -1
        if (len(unread) if end < 0 else end) > limits.WIRE_REQUEST_BYTES:
            self.on_too_long()
            self.close()
        elif end >= 0:
            request = bytes(unread[:end])
            del unread[: end + len(terminator)]
            return request
        return None
