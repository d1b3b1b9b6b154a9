"""TLS and plain TCP on one port.

An event loop cannot start TLS once the first byte has been read, so the link runs it over buffers of its
own. That also makes each write exactly one record, on any loop.
"""

import asyncio
import ssl
from contextlib import suppress

from turnhall import limits
from turnhall.gateways.site import Site
from turnhall.gateways.tcp import TcpLink

_HANDSHAKE_RECORD = 0x16
_RECORD_BYTES = 16_384


class MaybeTlsLink(TcpLink):
    def __init__(self, site: Site, context: ssl.SSLContext) -> None:
        super().__init__(site)
        self._context = context
        self._tls: ssl.SSLObject | None = None
        self._first_read = True
        self._peer_done = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        if self.ticket:
            self.ticket.expect(limits.OPENING_SECONDS, self._close_unless_greeted)

    def _close_unless_greeted(self) -> None:
        if not self.hall_client.id:
            self.close()

    def data_received(self, data: bytes) -> None:
        if self._peer_done:
            return
        if self._first_read and data[0] == _HANDSHAKE_RECORD:
            self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
            self._tls = self._context.wrap_bio(self._incoming, self._outgoing, server_side=True)
        self._first_read = False
        if data := self._decrypt(self._tls, data) if self._tls else data:
            super().data_received(data)
        if self._peer_done:
            self.eof_received()

    def write(self, data: bytes) -> None:
        if self._tls is None:
            super().write(data)
        elif not self.closed:
            self._tls.write(data)
            self._flush()

    def close(self) -> None:
        if self._tls and not self.closed:
            with suppress(ssl.SSLError):  # it would like to wait for the peer's goodbye
                self._tls.unwrap()
            self._flush()
        super().close()

    def _decrypt(self, tls: ssl.SSLObject, data: bytes) -> bytes:
        """Reading also drives the handshake."""
        self._incoming.write(data)
        plain = b""
        try:
            while record := tls.read(_RECORD_BYTES):
                plain += record
                if not self._incoming.pending:
                    break
            else:
                self._peer_done = True
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLError:
            self.close()
        self._flush()
        return plain

    def _flush(self) -> None:
        if self._outgoing.pending:
            super().write(self._outgoing.read())
