"""A bot on a server: one connection, any number of matches, and a new connection when that one is lost.

The bot thinks on the calling thread, where a debugger and Ctrl-C work as usual. Meanwhile the
WebSocket library's own thread reads and answers pings.
"""

import logging
import secrets
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import urlsplit, urlunsplit

import msgspec
from websockets.exceptions import ConnectionClosed, InvalidURI, WebSocketException
from websockets.frames import CloseCode
from websockets.sync.client import ClientConnection, connect

from turnhall.client.plans import PASSING, Finished, Plans, RoomPlan
from turnhall.client.proxy import bypasses_proxy
from turnhall.engine.bots import Bot
from turnhall.engine.errors import Code, Refused
from turnhall.engine.rng import Rng
from turnhall.protocol.autoplay import Autoplay
from turnhall.protocol.replies import Error, Reply, RoomState, Welcome, decode_reply
from turnhall.protocol.requests import Create, Hello, Join, Request

log = logging.getLogger(__name__)

FIRST_CONTACT_SECONDS = 3.0
"""A server that has never answered is probably a typing mistake. One that has is waited for."""
RETRY_SECONDS = 1.0
_ANSWERS_WAIT_SECONDS = 0.002
_BATCH = 200

_encode = msgspec.json.Encoder().encode
_decode_replies = msgspec.json.Decoder(list[Reply]).decode


def _decode_batch(text: bytes) -> list[Reply]:
    """Messages that this version does not know are skipped."""
    try:
        return _decode_replies(text)
    except msgspec.ValidationError:
        replies = []
        for item in msgspec.json.decode(text, type=list[msgspec.Raw]):
            with suppress(msgspec.ValidationError):
                replies.append(decode_reply(bytes(item)))
        return replies


def socket_url(url: str) -> str:
    """The WebSocket address for a server's address, however that is written."""
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        _ = parts.port
    except ValueError as error:
        raise ConnectionError(f"{url} is not a server's address: {error}") from None
    scheme = {"http": "ws", "https": "wss"}.get(parts.scheme, parts.scheme)
    return urlunsplit((scheme, parts.netloc, parts.path.rstrip("/").removesuffix("/ws") + "/ws", "", ""))


def open_socket(url: str, max_queue: int | None = 16) -> ClientConnection:
    proxy: Literal[True] | None = None if bypasses_proxy(url) else True
    return connect(url, proxy=proxy, compression=None, max_size=None, max_queue=max_queue)


class BotClient:
    """Say which rooms to `join` or `create`, then iterate over `play()`."""

    def __init__(
        self,
        bot: Bot | Mapping[str, Bot],
        url: str,
        *,
        name: str = "Bot",
        token: str | None = None,
        concurrency: int = 1,
        on_room: Callable[[RoomState], None] = lambda room: None,
        on_welcome: Callable[[Welcome], None] = lambda welcome: None,
    ) -> None:
        """`bot` may map the names of games to bots.

        `on_room` hears of each room as it is entered, and `on_welcome` of each connection that is made.
        """
        bot_for = bot.__getitem__ if isinstance(bot, Mapping) else lambda game: bot
        self.token = token
        self._url = socket_url(url)
        self._name = name
        self._concurrency = concurrency
        self._on_room = on_room
        self._on_welcome = on_welcome
        self._autoplay = Autoplay(bot_for, Rng(secrets.token_hex(16)), time.monotonic)
        self._plans = Plans()
        self._welcomed = False
        self._retry_at: float | None = None

    def join(self, code: str, *, password: str | None = None, matches: int | None = None) -> None:
        """Play `matches` in this room, or without that, for as long as anyone wants a rematch."""
        self._plans.add(RoomPlan(Join(code.strip().upper(), password), matches))

    def create(
        self,
        game: str,
        *,
        seats: int | None = None,
        options: Mapping[str, Any] | None = None,
        password: str | None = None,
        against: str | None = None,
        matches: int | None = 1,
    ) -> None:
        """Open a room that starts when it is full. `against` fills it with house bots of that level."""
        name = f"{self._name} {secrets.token_hex(4)}"  # by which to know it, should the answer be lost
        entry = Create(game, seats, dict(options or {}), name, password, auto_start=True)
        self._plans.add(RoomPlan(entry, matches, against))

    def join_ladder(self, game: str) -> None:
        """Play rated practice matches for as long as the bot runs. This needs an account's token."""
        self._plans.queue(game)

    def join_tournament(self, tournament: str) -> None:
        """Enter an open tournament. An entrant's bot is given its matches without being asked."""
        self._plans.enter(tournament)

    def play(self) -> Iterator[Finished]:
        """Play until the bot has left all its rooms, yielding each match as it ends.

        Raises Refused if the server turns the bot away, and ConnectionError if it never answers.
        """
        give_up_at, pause = time.monotonic() + FIRST_CONTACT_SECONDS, 0.05
        while not self._plans.done:
            try:
                with open_socket(self._url, max_queue=None) as socket:
                    pause = 0.05
                    yield from self._converse(socket)
            except (OSError, WebSocketException) as error:
                hopeless = isinstance(error, InvalidURI)
                if hopeless or (not self._welcomed and time.monotonic() > give_up_at):
                    raise ConnectionError(f"cannot reach {self._url}: {error}") from error
                if self._welcomed and pause == 0.05 and not _was_dismissed(error):
                    log.warning("The connection was lost (%s); reconnecting", error)
                self._plans.disconnected()
                time.sleep(pause)
                pause = min(2 * pause, RETRY_SECONDS)

    def _converse(self, socket: ClientConnection) -> Iterator[Finished]:
        self._greet(socket)
        plans = self._plans
        while not plans.done:
            requests, plans.outgoing = plans.outgoing, []
            _send(socket, [*requests, *self._answers()])
            self._receive(socket)
            while plans.entered:
                self._on_room(plans.entered.pop(0))
            while plans.finished:
                yield plans.finished.pop(0)

    def _greet(self, socket: ClientConnection) -> None:
        _send(socket, [Hello(self._name, self.token, True, self._concurrency, history=True, turns_only=True)])
        replies = _decode_batch(socket.recv(decode=False))
        if isinstance(first := next(iter(replies), None), Error):
            if first.code == Code.UNAVAILABLE:
                raise ConnectionResetError(first.message)
            raise Refused(first.code, first.message)
        if not isinstance(first, Welcome):
            raise ConnectionResetError("it does not answer as a Turnhall server does")
        self.token, self._welcomed = first.token, True
        self._on_welcome(first)
        self._hear(replies)

    def _answers(self) -> list[Request]:
        """Quick answers travel together; a slow one holds up none that is ready."""
        answers: list[Request] = []
        send_by = time.monotonic() + _ANSWERS_WAIT_SECONDS
        while self._autoplay.busy and time.monotonic() < send_by:
            answers.append(self._autoplay.act())
        return answers

    def _receive(self, socket: ClientConnection) -> None:
        """Read all that has arrived, waiting only if there is nothing else to do."""
        timeout = None if self._retry_at is None else max(self._retry_at - time.monotonic(), 0)
        if self._autoplay.busy:
            timeout = 0
        while True:
            try:
                text = socket.recv(timeout, decode=False)
            except TimeoutError:
                break
            self._hear(_decode_batch(text))
            timeout = 0
        if self._retry_at is not None and time.monotonic() >= self._retry_at:
            self._retry_at = None
            self._plans.retry()

    def _hear(self, replies: list[Reply]) -> None:
        for reply in replies:
            if isinstance(reply, Error):
                if reply.code == Code.REPLACED:  # reconnecting would only evict the other in turn
                    raise Refused(reply.code, reply.message)
                if reply.code in PASSING:
                    self._retry_at = time.monotonic() + RETRY_SECONDS
            self._autoplay.hear(reply)
            self._plans.hear(reply)


def _was_dismissed(error: Exception) -> bool:
    """If so, the answer to the next hello says why."""
    farewell = error.rcvd if isinstance(error, ConnectionClosed) else None
    return farewell is not None and farewell.code == CloseCode.POLICY_VIOLATION


def _send(socket: ClientConnection, requests: Sequence[Request]) -> None:
    for start in range(0, len(requests), _BATCH):
        socket.send(_encode(requests[start : start + _BATCH]), text=True)
