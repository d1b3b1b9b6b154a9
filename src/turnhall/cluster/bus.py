"""This node's connection to NATS. It promises nothing: what is sent while it is down is dropped."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError
from nats.errors import SecureConnWantedError

from turnhall.cluster.link import PART_BYTES

log = logging.getLogger(__name__)

_RETRY_SECONDS = 0.2
_FAILURES = (OSError, NatsError)


class ClusterError(Exception):
    """This node cannot join. The message says why, and which setting to change."""


def _servers(urls: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each server's URL, and apart from it the login, which the library would not percent-decode.

    A bare host after a comma has the scheme and the login of the URL before it, as with PostgreSQL.
    """
    scheme, login = "nats", ""
    for place in urls.split(","):
        if "://" in place:
            scheme, _, rest = place.partition("://")
            login, _, place = rest.rpartition("@")
        user, colon, password = map(unquote, login.partition(":"))
        yield (
            f"{scheme}://{place}",
            {"user": user, "password": password} if colon else {"token": user or None},
        )


def _explain(error: Exception) -> str:
    if isinstance(error, SecureConnWantedError):
        return "its URL begins with tls://, but it offers no TLS"
    return str(error) or "it does not answer"


async def connect(urls: str) -> Client:
    """Connect to the first server that answers. `Bus` reconnects, as the library gives up on some errors."""

    errors: list[Exception] = []

    async def note(error: Exception) -> None:
        errors[:] = [error]
        log.info("NATS: %s", error)

    for url, login in _servers(urls):
        client = Client()
        try:
            await client.connect(
                url,
                note,
                allow_reconnect=False,
                max_reconnect_attempts=1,  # This limits the tries of the first connection too.
                reconnect_time_wait=0,
                ping_interval=1,
                max_outstanding_pings=4,
                pending_size=0,  # Otherwise `publish` can wait for ever on a dead connection.
                **login,
            )
        except _FAILURES as error:
            problem = _explain(errors[0] if errors else error)
        else:
            if client.max_payload >= 2 * PART_BYTES:
                return client
            problem = f"its max_payload must be at least {2 * PART_BYTES} bytes"
        with suppress(*_FAILURES):  # A refused login leaves the socket open.
            await asyncio.wait_for(client.close(), 1)
    raise ClusterError(f"cannot use the NATS server of --nats: {problem}")


class Bus:
    """This node's connection to NATS, with its one subscription."""

    def __init__(self, urls: str, subject: str, on_message: Callable[[bytes], None]) -> None:
        self._urls = urls
        self._subject = subject
        self._on_message = on_message
        self._client = Client()
        self._outgoing: asyncio.Queue[tuple[str, bytes]] = asyncio.Queue()
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def linked(self) -> bool:
        return self._client.is_connected

    async def open(self) -> None:
        await self._connect()
        self._tasks = [asyncio.create_task(work) for work in (self._stay_connected(), self._send_all())]

    def publish(self, subject: str, message: bytes) -> None:
        if self.linked:
            self._outgoing.put_nowait((subject, message))

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        with suppress(*_FAILURES):
            if self.linked:
                await asyncio.wait_for(self._client.close(), 1)

    async def _connect(self) -> None:
        async def receive(message: Msg) -> None:
            try:
                self._on_message(message.data)
            except Exception:
                log.exception("A message from another node failed")

        self._client = await connect(self._urls)
        await self._client.subscribe(self._subject, cb=receive)

    async def _stay_connected(self) -> None:
        while True:
            await asyncio.sleep(_RETRY_SECONDS)
            if not self.linked:
                log.error("NATS is away, and play between nodes waits for it")
                while not self.linked:
                    with suppress(ClusterError, *_FAILURES):
                        await self._connect()
                    await asyncio.sleep(_RETRY_SECONDS)
                log.warning("NATS is back")

    async def _send_all(self) -> None:
        while True:
            subject, message = await self._outgoing.get()
            with suppress(*_FAILURES):
                await self._client.publish(subject, message)
