"""What the TCP gateways share: cutting the stream into requests, size caps, bounded sending, and a seat
that lasts exactly as long as the link."""

import asyncio
import math
import socket
import sys
from abc import ABC, abstractmethod
from typing import ClassVar, cast

from turnhall import limits
from turnhall.engine.errors import Refused
from turnhall.gateways.hall_client import HallClient
from turnhall.gateways.site import Site
from turnhall.hall.sessions.players import Traits
from turnhall.net.admission import Ticket, address_key, plain_address
from turnhall.protocol.replies import Reply

_REQUESTS_PER_TURN = 64

if sys.platform == "darwin":
    _IDLE_OPTION = socket.TCP_KEEPALIVE
else:
    _IDLE_OPTION = socket.TCP_KEEPIDLE


def _keep_alive(connection: socket.socket) -> None:
    """These wires have no ping, so the kernel must find a vanished peer, which by default takes hours."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option in (_IDLE_OPTION, socket.TCP_KEEPINTVL):
        connection.setsockopt(socket.IPPROTO_TCP, option, math.ceil(limits.PING_SECONDS))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPCNT, limits.SILENT_PINGS)


class TcpLink(asyncio.Protocol, ABC):
    """Requests are handed over one at a time, each once the hall has answered all that the last one asked."""

    traits: ClassVar[Traits] = Traits(cannot_reconnect=True)
    terminator: ClassVar[bytes | None] = b"\n"
    """What ends a request. With None, each read is one."""
    no_room: ClassVar[bytes] = b""
    """What the wire says, if it can, to a client that the door turns away."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.closed = False
        self.ticket: Ticket | None = None
        self._unread = bytearray()
        self._reading = True
        self._ended = False

    @abstractmethod
    def on_opened(self) -> None: ...

    @abstractmethod
    def on_request(self, request: bytes) -> None:
        """One request within the size limit, without its terminator."""

    @abstractmethod
    def on_reply(self, reply: Reply) -> None:
        """Something from the hall."""

    def on_too_long(self) -> None:
        """Send the wire's error, if it has one. The link is closed next."""

    def on_closed(self) -> None:
        """The link has gone, and the hall has been told. One that was turned away was never opened."""

    def on_stopping(self) -> None:
        self.close()

    def write(self, data: bytes) -> None:
        if not self.closed:
            self.transport.write(data)

    def close(self) -> None:
        """Give up the seat now, and the link once what has been written is out, or has had its chance."""
        if not self.closed:
            self.closed = True
            self.hall_client.disconnect()
            self.transport.close()
            if self.ticket:
                self.ticket.expect(limits.CLOSING_SECONDS, self.transport.abort)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.set_write_buffer_limits(high=limits.UNSENT_WIRE_BYTES)
        peer = transport.get_extra_info("peername")  # None if it has already gone
        address = address_key(plain_address(peer[0])) if peer else ""
        # A ban ends a visit as stopping does: no wire has other words for it.
        self.hall_client = HallClient(
            self.site.hall, self.traits, self.on_reply, self._take_requests, self.on_stopping, address
        )
        try:
            self.ticket = self.site.admission.admit(address)
        except Refused:
            self.write(self.no_room)
            self.close()
            return
        self.ticket.outlet = self.transport
        _keep_alive(transport.get_extra_info("socket"))
        self.site.links.add(self)
        self.on_opened()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed = True
        if self.ticket:
            self.ticket.release()
        self.site.links.discard(self)
        self.hall_client.disconnect()
        self.on_closed()

    def pause_writing(self) -> None:
        self.closed = True
        self.transport.abort()

    def data_received(self, data: bytes) -> None:
        self._unread += data
        self._take_requests()

    def eof_received(self) -> bool:
        """Requests that came before the end are still answered, as when they are piped in."""
        self._ended = True
        self._take_requests()
        return self.transport.can_write_eof()  # TLS cannot stay half open

    def _take_requests(self) -> None:
        for _ in range(_REQUESTS_PER_TURN):
            busy = self.hall_client.retries_due or not self.hall_client.idle
            if self.closed or busy or (request := self._cut_request()) is None:
                if self._ended and self.hall_client.idle:
                    self.close()
                break
            self.on_request(request)
        else:  # a flood takes its turn with everyone else
            self.site.loop.call_soon(self._take_requests)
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
