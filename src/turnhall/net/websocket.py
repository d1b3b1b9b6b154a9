"""What every WebSocket gateway needs: whole text messages, size limits, liveness and bounded output.

It all runs in picows' synchronous callbacks, with no task for a message or a connection. Of the faults
for which RFC 6455 ends a connection, picows leaves these to us: reserved bits, text that is not UTF-8,
fragments out of order and some close codes.
"""

import asyncio
import codecs
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from types import MethodType
from typing import Any

from picows import WSCloseCode, WSFrame, WSListener, WSMsgType, WSTransport

from turnhall import limits
from turnhall.net.admission import Permit

log = logging.getLogger(__name__)

_TEXT = WSMsgType.TEXT
_LONGEST = limits.MESSAGE_BYTES
_Utf8Decoder = codecs.getincrementaldecoder("utf-8")


class Sockets:
    """The open connections, and the one timer that finds the dead ones among them."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.open: set[TextSocket] = set()
        self.inbox: list[Any] = []
        """The messages of this tick, flattened to save tuples: a socket, its message, the next socket and so
        on.
        """
        self._timer = loop.call_later(limits.PING_SECONDS, self._check)

    def read_inbox(self) -> None:
        """Handling a tick's messages in one run, not between system calls, keeps the CPU's caches warm."""
        inbox, self.inbox = iter(self.inbox), []
        for socket, text in zip(inbox, inbox, strict=True):
            try:
                socket.on_text(text)
            except Exception:  # The other connections' messages must still be handled.
                log.exception("A message could not be handled")

    def _check(self) -> None:
        self._timer = self.loop.call_later(limits.PING_SECONDS, self._check)
        for socket in list(self.open):
            socket.check_alive()

    def close_all(self) -> None:
        self._timer.cancel()
        for socket in list(self.open):
            socket.close(WSCloseCode.SERVICE_RESTART, "the server is stopping")


class TextSocket(WSListener, ABC):
    """The base of a gateway's WebSocket connection. It hands a subclass whole, valid text messages."""

    __slots__ = (
        "_decoder",
        "_fragments",
        "_permit",
        "_quiet_checks",
        "_sockets",
        "_transport",
        "_unparsed",
        "send",
    )

    def __init__(self, sockets: Sockets, permit: Permit) -> None:
        self._sockets = sockets
        self._permit = permit
        self._fragments: bytearray | None = None
        self._quiet_checks = 0

    @abstractmethod
    def on_text(self, text: bytes) -> None:
        """Handle one whole message, which is UTF-8 and within the size limit."""

    @abstractmethod
    def on_unreadable(self, problem: str) -> None:
        """A message that was binary or too long has been dropped."""

    @abstractmethod
    def on_closed(self) -> None: ...

    @abstractmethod
    def on_opened(self) -> None:
        """From now on `send` works. picows drops what is sent to a closing connection."""

    def close(self, code: WSCloseCode, reason: str = "") -> None:
        self._transport.send_close(code, reason.encode())
        self._transport.disconnect()

    def expect_hello(self, has_said_it: Callable[[], bool]) -> None:
        def check() -> None:
            if not has_said_it():
                self.close(WSCloseCode.POLICY_VIOLATION, f"no hello within {limits.HELLO_SECONDS} s")

        self._permit.set_deadline(limits.HELLO_SECONDS, check)

    def check_alive(self) -> None:
        self._quiet_checks += 1
        if self._quiet_checks > 1 + limits.SILENT_PINGS:
            self._transport.disconnect(graceful=False)
        elif self._quiet_checks > 1:
            self._transport.send_ping()

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._transport = transport
        transport.underlying_transport.set_write_buffer_limits(high=limits.UNSENT_BYTES)
        # A bound method fixes the first argument, in less memory than functools.partial.
        self.send: Callable[[bytes], None] = MethodType(transport.send, _TEXT)
        self._sockets.open.add(self)
        self._unparsed, self._permit.unread = self._permit.unread, self._unread
        self.on_opened()

    def _unread(self) -> int:
        return self._unparsed() + len(self._fragments or b"")

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._sockets.open.discard(self)
        self._sockets.read_inbox()  # Its last messages must be handled before its end.
        self.on_closed()

    def pause_writing(self) -> None:
        # The close frame will not arrive, but it stops picows from sending anything after it.
        self._transport.send_close(WSCloseCode.TRY_AGAIN_LATER)
        self._transport.disconnect(graceful=False)

    def resume_writing(self) -> None:
        pass

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        if transport.is_close_frame_sent:  # picows goes on delivering what it has already read.
            return
        self._quiet_checks = 0
        kind = frame.msg_type
        if frame.rsv1 or frame.rsv2 or frame.rsv3:
            self.close(WSCloseCode.PROTOCOL_ERROR, "reserved bits must be 0")
        elif kind == _TEXT and frame.fin and self._fragments is None and frame.payload_size <= _LONGEST:
            text = frame.get_payload_as_bytes()
            if not (text.isascii() or self._check_utf8(_Utf8Decoder(), frame)):
                return
            sockets = self._sockets
            if not sockets.inbox:
                sockets.loop.call_soon(sockets.read_inbox)
            sockets.inbox += self, text
        elif kind == WSMsgType.PING:
            transport.send_pong(frame.get_payload_as_bytes())
        elif kind == WSMsgType.CLOSE:
            self.close(WSCloseCode.OK if _has_valid_code(frame) else WSCloseCode.PROTOCOL_ERROR)
        elif kind != WSMsgType.PONG:
            self._on_fragment(frame)

    def _check_utf8(self, decoder: codecs.IncrementalDecoder, frame: WSFrame) -> bool:
        """Close the connection unless the text is UTF-8. A character may continue in the next fragment."""
        try:
            decoder.decode(frame.get_payload_as_bytes(), frame.fin)
        except UnicodeDecodeError:
            self.close(WSCloseCode.INVALID_TEXT, "text must be UTF-8")
            return False
        return True

    def _on_fragment(self, frame: WSFrame) -> None:
        if (frame.msg_type == WSMsgType.CONTINUATION) == (self._fragments is None):
            self.close(WSCloseCode.PROTOCOL_ERROR, "fragments out of order")
            return
        if self._fragments is None:
            self._fragments = bytearray()
            self._decoder = _Utf8Decoder() if frame.msg_type == _TEXT else None
        if self._decoder and not self._check_utf8(self._decoder, frame):
            return
        # One byte over the limit is enough to know that the message is too long.
        self._fragments += frame.get_payload_as_memoryview()[: _LONGEST + 1 - len(self._fragments)]
        if frame.fin:
            whole, self._fragments = self._fragments, None
            self._sockets.read_inbox()  # Earlier messages must be handled first.
            if not self._decoder:
                self.on_unreadable("send JSON in a text frame, not a binary one")
            elif len(whole) > _LONGEST:
                self.on_unreadable(f"a message has at most {_LONGEST} bytes")
            else:
                self.on_text(bytes(whole))


def _has_valid_code(close: WSFrame) -> bool:
    """picows lets through the two codes by which it means that there was none, and those above the range."""
    code = int.from_bytes(close.get_payload_as_bytes()[:2])
    return not close.payload_size or (code not in (0, 1006) and code < 5000)
