"""One client of the native protocol."""

import msgspec
from picows import WSCloseCode

from turnhall import limits
from turnhall.engine.errors import Code
from turnhall.gateways.native.parsing import Malformed, malformed, parse
from turnhall.gateways.websocket import Sockets, TextSocket
from turnhall.hall.hall import Hall
from turnhall.protocol.replies import Error, Reply
from turnhall.protocol.requests import Hello

_encode = msgspec.json.Encoder().encode


class NativeGateway:
    def __init__(self, hall: Hall, sockets: Sockets) -> None:
        self.hall = hall
        self.sockets = sockets
        self._last_reply: Reply | None = None
        self._last_text = b""

    def accept(self, query: str) -> TextSocket:
        return NativeConnection(self)

    def encode(self, reply: Reply) -> bytes:
        """A reply that many share is delivered to them in a row, so remembering one is enough."""
        if reply is not self._last_reply:
            self._last_reply, self._last_text = reply, _encode(reply)
        return self._last_text


class NativeConnection(TextSocket):
    __slots__ = ("_batch", "_batch_bytes", "_gateway", "_session")

    def __init__(self, gateway: NativeGateway) -> None:
        super().__init__(gateway.sockets)
        self._gateway = gateway
        self._session = gateway.hall.connect(self._deliver)
        self._batch: list[bytes] | None = None
        self._batch_bytes = 0

    def on_text(self, text: bytes) -> None:
        hall, session = self._gateway.hall, self._session
        for request in parse(text):
            if isinstance(request, Malformed):
                hall.refuse(session, *request)
                continue
            if type(request) is Hello and request.batch and session.player is None:
                self._batch = self._batch or []
            hall.handle(session, request)

    def on_unreadable(self, problem: str) -> None:
        self._gateway.hall.refuse(self._session, *malformed(problem))

    def on_closed(self) -> None:
        self._gateway.hall.disconnect(self._session)

    def _deliver(self, reply: Reply) -> None:
        text = self._gateway.encode(reply)
        if self._batch is None:
            self.send(text)
        else:
            if self._batch_bytes + len(text) > limits.MESSAGE_BYTES:
                self._flush()
            if not self._batch:
                self._gateway.sockets.loop.call_soon(self._flush)
            self._batch.append(text)
            self._batch_bytes += len(text) + 1
        if type(reply) is Error and reply.code is Code.REPLACED:
            self._flush()
            self.close(WSCloseCode.POLICY_VIOLATION, "replaced")

    def _flush(self) -> None:
        if self._batch:
            self.send(b"[%b]" % b",".join(self._batch))
            self._batch, self._batch_bytes = [], 0
