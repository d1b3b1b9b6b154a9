"""The native protocol's connection. The hall's replies are already its messages, so they pass through."""

from functools import partial

from picows import WSCloseCode

from turnhall import limits
from turnhall.gateways.native.parsing import Malformed, Parsed, malformed, parse
from turnhall.hall.hall import AnyHall
from turnhall.net.admission import Permit
from turnhall.net.websocket import Sockets, TextSocket
from turnhall.protocol.requests import Hello, Move


class NativeConnection(TextSocket):
    """One client on /ws. It parses requests, and sends replies in batches if the client asks."""

    __slots__ = ("_batch", "_batched", "_hall", "_session")

    def __init__(self, hall: AnyHall, sockets: Sockets, permit: Permit) -> None:
        super().__init__(sockets, permit)
        self._hall = hall
        self._batched = False
        self._batch: list[bytes] | None = None

    def on_opened(self) -> None:
        self._session = self._hall.connect(self.send, self._on_replaced, address=self._permit.address)
        self.expect_hello(lambda: self._session.player is not None)

    def on_text(self, text: bytes) -> None:
        parsed = parse(text)
        if self._batched:
            self._hall.in_bulk(self._session, partial(self._handle, parsed))
        elif type(parsed) is Move:
            self._hall.handle(self._session, parsed)
        else:
            self._handle(parsed)

    def _handle(self, parsed: Parsed | list[Parsed]) -> None:
        session = self._session
        for request in parsed if isinstance(parsed, list) else [parsed]:
            if type(request) is Malformed:
                self._hall.refuse(session, *request)
            elif type(request) is Hello and session.player is None:
                self._greet(request)
            else:
                self._hall.handle(session, request)

    def _greet(self, hello: Hello) -> None:
        self._batched = hello.batch
        self._session.deliver = self._send_in_batch if hello.batch else self.send
        self._hall.handle(self._session, hello)
        if self._session.player:
            self._permit.cancel_deadline()

    def on_unreadable(self, problem: str) -> None:
        self._hall.refuse(self._session, *malformed(problem))

    def on_closed(self) -> None:
        self._hall.disconnect(self._session)

    def _on_replaced(self) -> None:
        self._flush()
        self.close(WSCloseCode.POLICY_VIOLATION, "see the last error")

    def _send_in_batch(self, reply: bytes) -> None:
        if not self._batch:
            self._batch = []
            self._sockets.loop.call_soon(self._flush)
        self._batch.append(reply)

    def _flush(self) -> None:
        if self._batch:
            batch, self._batch = self._batch, None
            self._send_together(batch)

    def _send_together(self, replies: list[bytes]) -> None:
        if (half := len(replies) // 2) and sum(map(len, replies)) + len(replies) >= limits.MESSAGE_BYTES:
            self._send_together(replies[:half])
            self._send_together(replies[half:])
        else:
            self.send(b"[%b]" % b",".join(replies))
