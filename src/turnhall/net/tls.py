"""TLS and plain TCP on one port.

An event loop cannot start TLS once the first byte has been read, so the connection runs it over buffers of
its own. That also makes each write exactly one record, on any loop.
"""

import ssl
from contextlib import suppress

from turnhall.net.tcp import TcpConnection

_HANDSHAKE_RECORD = 0x16
_RECORD_BYTES = 16_384


class OptionalTls(TcpConnection):
    """A connection that speaks TLS if its first byte begins a handshake, and plain TCP otherwise."""

    tls_context: ssl.SSLContext
    """A subclass sets this before the first read."""
    _tls: ssl.SSLObject | None = None
    _first_read = True
    _peer_done = False

    def data_received(self, data: bytes) -> None:
        if self._peer_done:
            return
        if self._first_read and data[0] == _HANDSHAKE_RECORD:
            self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
            self._tls = self.tls_context.wrap_bio(self._incoming, self._outgoing, server_side=True)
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
            # unwrap() raises because it would like to wait for the peer's goodbye.
            with suppress(ssl.SSLError):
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
