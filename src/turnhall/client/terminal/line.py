"""The terminal's connection: replies arrive on a thread, and a lost link is made again."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection

from turnhall.client.online import open_socket, socket_url
from turnhall.engine.errors import Code
from turnhall.protocol.replies import Error, Reply, Welcome, decode_reply
from turnhall.protocol.requests import Hello, Request

RECONNECT_SECONDS = 15


class LinkLost(ConnectionError):
    """The link is down for now."""


class Line:
    def __init__(self, url: str, deliver: Callable[[Reply | ConnectionError], None]) -> None:
        self._url = socket_url(url)
        self._deliver = deliver
        self._token: str | None = None
        try:
            self._socket = self._connect()
        except (OSError, WebSocketException) as error:
            raise ConnectionError(f"cannot reach {self._url}: {error}") from None
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, request: Request) -> None:
        """A request that is lost with the link is asked for again by the state that follows."""
        with suppress(OSError, WebSocketException):
            self._socket.send(msgspec.json.encode(request), text=True)

    def _connect(self) -> ClientConnection:
        return open_socket(self._url).__enter__()

    def _listen(self) -> None:
        while True:
            with suppress(OSError, WebSocketException):
                while True:
                    with suppress(msgspec.DecodeError):  # a message of a later version
                        reply = decode_reply(self._socket.recv(decode=False))
                        if isinstance(reply, Error) and reply.code == Code.REPLACED:
                            self._deliver(ConnectionError(reply.message))
                            return
                        self._token = reply.token if isinstance(reply, Welcome) else self._token
                        self._deliver(reply)
            self._deliver(LinkLost())
            if not self._reconnect():
                self._deliver(ConnectionError(f"the connection to {self._url} is lost"))
                return

    def _reconnect(self) -> bool:
        give_up_at = time.monotonic() + RECONNECT_SECONDS
        while self._token and time.monotonic() < give_up_at:
            time.sleep(0.5)
            with suppress(OSError, WebSocketException):
                self._socket = self._connect()
                self.send(Hello(token=self._token))
                return True
        return False
