"""One player's WebSocket to a server, which is opened again whenever it is lost.

The bot library and the terminal both use it. Neither resends what was lost with a connection. Each hears
a new `Welcome` and the state that follows it, and asks again for whatever is not yet so.
"""

import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from math import inf
from typing import Any, Literal, cast
from urllib.parse import urlsplit, urlunsplit

import msgspec
from websockets.exceptions import ConnectionClosed, InvalidURI, WebSocketException
from websockets.frames import DATA_OPCODES, CloseCode, Frame
from websockets.sync.client import ClientConnection, connect

from turnhall.client.proxy import bypasses_proxy
from turnhall.engine.errors import Code, Refused
from turnhall.protocol.replies import Error, Reply, RoomState, Welcome, decode_reply
from turnhall.protocol.requests import Hello, Request

_FIRST_CONTACT_SECONDS = 3.0
"""An address that has never answered is probably a typing mistake, so it is not tried for long."""
_LONGEST_PAUSE_SECONDS = 1.0
_REQUESTS_PER_FRAME = 200

_encode = msgspec.json.Encoder().encode
_decode_replies = msgspec.json.Decoder(list[Reply]).decode


def socket_url(url: str) -> str:
    """The WebSocket address for a server's address, however that is written."""
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        _ = parts.port
    except ValueError as error:
        raise ConnectionError(f"{url} is not a server's address: {error}") from None
    scheme = {"http": "ws", "https": "wss"}.get(parts.scheme, parts.scheme)
    return urlunsplit((scheme, parts.netloc, parts.path.rstrip("/").removesuffix("/ws") + "/ws", "", ""))


class _Socket(ClientConnection):
    """Notes when each message arrives, since a bot that is thinking reads it later."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        self.arrivals: deque[float] = deque()
        self.last_arrival = 0.0
        super().__init__(*arguments, **settings)

    def process_event(self, event: Any) -> None:
        if isinstance(event, Frame) and event.fin and event.opcode in DATA_OPCODES:
            self.arrivals.append(time.monotonic())
        super().process_event(event)


class Connection:
    """Sends requests and receives replies as one player. Any thread may send, and one may receive."""

    def __init__(
        self, url: str, hello: Hello, on_lost: Callable[[Exception], None], patience: float = inf
    ) -> None:
        """`patience` is the number of seconds for which a server that has gone away is waited for."""
        self._url = socket_url(url)
        self._hello = msgspec.structs.replace(hello, batch=True)
        self._on_lost = on_lost
        self._patience = patience
        self._socket: _Socket | None = None
        self._welcomed = False

    def send(self, *requests: Request) -> None:
        """While there is no connection, the requests are dropped."""
        if socket := self._socket:
            with suppress(OSError, WebSocketException):
                for start in range(0, len(requests), _REQUESTS_PER_FRAME):
                    socket.send(_encode(requests[start : start + _REQUESTS_PER_FRAME]), text=True)

    def receive(self, timeout: float | None = None) -> Sequence[Reply]:
        """The next frame's replies, or none if the time runs out or the connection is lost.

        Without a connection it first makes one, however long that takes, and then the first reply is a
        `Welcome`. Raises Refused if the server turns the player away, and ConnectionError if it stays silent.
        """
        if self._socket is None:
            return self._connect()
        try:
            return _read(self._socket, timeout)
        except TimeoutError:
            return ()
        except (OSError, WebSocketException) as error:
            self.close()
            # A server that closes the connection on purpose says why in its answer to the next hello.
            farewell = error.rcvd if isinstance(error, ConnectionClosed) else None
            if not (farewell and farewell.code == CloseCode.POLICY_VIOLATION):
                self._on_lost(error)
            return ()

    @property
    def last_arrival(self) -> float:
        """When the replies that were last received had arrived."""
        return self._socket.last_arrival if self._socket else time.monotonic()

    def close(self) -> None:
        socket, self._socket = self._socket, None
        if socket:
            socket.close()

    def _connect(self) -> list[Reply]:
        give_up_at = time.monotonic() + (self._patience if self._welcomed else _FIRST_CONTACT_SECONDS)
        pause = 0.05 if self._welcomed else 0.0
        while True:
            time.sleep(pause)
            try:
                return self._greet()
            except (OSError, WebSocketException) as error:
                if isinstance(error, InvalidURI) or time.monotonic() > give_up_at:
                    lost = f"the connection to {self._url} is lost"
                    raise ConnectionError(
                        lost if self._welcomed else f"cannot reach {self._url}: {error}"
                    ) from error
            pause = min(2 * pause + 0.05, _LONGEST_PAUSE_SECONDS)

    def _greet(self) -> list[Reply]:
        proxy: Literal[True] | None = None if bypasses_proxy(self._url) else True
        with ExitStack() as unless_welcomed:
            opening = connect(
                self._url,
                proxy=proxy,
                compression=None,
                max_size=None,
                max_queue=None,
                create_connection=_Socket,
            )
            socket = cast(_Socket, unless_welcomed.enter_context(opening))
            socket.send(_encode([self._hello]), text=True)
            match replies := _read(socket, None):
                case [Welcome(token=token), *_]:
                    self._socket, self._hello.token, self._welcomed = socket, token, True
                    unless_welcomed.pop_all()
                    return replies
                case [Error(code=code, message=why), *_]:
                    raise ConnectionResetError(why) if code == Code.UNAVAILABLE else Refused(code, why)
        raise ConnectionResetError("it does not answer as a Turnhall server does")


def _read(socket: _Socket, timeout: float | None) -> list[Reply]:
    """Messages that this version does not know are skipped."""
    text = socket.recv(timeout, decode=False)
    socket.last_arrival = socket.arrivals.popleft()
    try:
        replies = _decode_replies(text)
    except msgspec.ValidationError:
        replies = []
        for item in msgspec.json.decode(text, type=list[msgspec.Raw]):
            with suppress(msgspec.ValidationError):
                replies.append(decode_reply(bytes(item)))
    for reply in replies:
        if isinstance(reply, Error) and reply.code == Code.REPLACED:
            raise Refused(reply.code, reply.message)  # To reconnect would only evict the other connection.
        if isinstance(reply, RoomState) and reply.status is None:
            # Clients do only what a room offers, so they would wait for ever in one that offers nothing.
            raise Refused(Code.BAD_MESSAGE, "the server runs an older Turnhall than this client: upgrade it")
    return replies
