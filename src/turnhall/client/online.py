"""A bot on a server: one connection, any number of matches, and a new connection when that one is lost.

The bot thinks on the calling thread, where a debugger and Ctrl-C work as usual. Meanwhile the
WebSocket library's own thread reads and answers pings.
"""

import logging
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from typing import Any

from turnhall.client.connection import Connection
from turnhall.client.plans import TEMPORARY, Finished, Plans, RoomPlan
from turnhall.engine.bots import Bot
from turnhall.engine.errors import Code
from turnhall.engine.rng import Rng
from turnhall.protocol.autoplay import Autoplay, is_about_optional
from turnhall.protocol.model_player import ModelPlayer
from turnhall.protocol.replies import Error, Reply, RoomState, Seating, Welcome
from turnhall.protocol.requests import Create, Hello, Join, Request

log = logging.getLogger(__name__)

_RETRY_SECONDS = 1.0
_ANSWERS_WAIT_SECONDS = 0.002
_COLLECT_SECONDS = 0.02


class BotClient:
    """Plays a bot on a server. Say which rooms to `join` or `create`, then iterate over `play()`."""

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
        model_for: Callable[[str, Seating], ModelPlayer] | None = None,
    ) -> None:
        """`bot` may map the names of games to bots.

        `on_room` hears of each room as it is entered, and `on_welcome` of each connection that is made.
        With `model_for`, a language model plays in the bot's place.
        """
        bot_for = bot.__getitem__ if isinstance(bot, Mapping) else lambda game: bot
        self.token = token
        hello = Hello(name, token, concurrency=concurrency, history=True, turns_only=True)
        self._connection = Connection(
            url, hello, lambda error: log.warning("The connection was lost (%s); reconnecting", error)
        )
        self._name = name
        self._on_room = on_room
        self._on_welcome = on_welcome
        self._autoplay = Autoplay(bot_for, Rng(secrets.token_hex(16)), time.monotonic, model_for=model_for)
        self._plans = Plans()
        self._retry_at: float | None = None

    def join(self, code: str, *, password: str | None = None, matches: int | None = None) -> None:
        """Play `matches` in this room. Without that, agree to every rematch until the last person leaves."""
        self._plans.add(RoomPlan(Join(code.strip().upper(), password, companion=not matches), matches))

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
        # If the answer is lost, the room is recognised by this name.
        name = f"{self._name} {secrets.token_hex(4)}"
        entry = Create(game, seats, dict(options or {}), name, password, auto_start=True)
        self._plans.add(RoomPlan(entry, matches, against))

    def join_ladder(self, game: str) -> None:
        """Play rated practice matches for as long as the bot runs. This needs an account's token."""
        self._connection.send(self._plans.join_ladder(game))

    def join_tournament(self, tournament: str, *partners: str) -> None:
        """Enter an open tournament. An entrant's bot is given its matches without being asked.

        Where teams enter together, `partners` are the names of the others in its team.
        """
        self._connection.send(self._plans.join_tournament(tournament, *partners))

    def play(self) -> Iterator[Finished]:
        """Play until the bot has left all its rooms, yielding each match as it ends.

        Raises Refused if the server turns the bot away, and ConnectionError if it never answers.
        """
        plans = self._plans
        with closing(self._connection):
            while not plans.done:
                requests, plans.outgoing = plans.outgoing, []
                self._connection.send(*requests, *self._answers())
                self._receive()
                while plans.entered:
                    self._on_room(plans.entered.pop(0))
                while plans.finished:
                    yield plans.finished.pop(0)

    def _answers(self) -> list[Request]:
        """Quick answers are sent together, but none waits for more than one slow answer."""
        answers: list[Request] = []
        if self._autoplay.requests:
            self._autoplay.collect()
        send_by = time.monotonic() + _ANSWERS_WAIT_SECONDS
        while self._autoplay.busy and time.monotonic() < send_by:
            if answer := self._autoplay.act():
                answers.append(answer)
        return answers

    def _receive(self) -> None:
        """Read all that has arrived, waiting only if there is nothing else to do."""
        timeout = None if self._retry_at is None else max(self._retry_at - time.monotonic(), 0)
        if self._autoplay.busy:
            timeout = 0
        elif self._autoplay.requests:
            timeout = _COLLECT_SECONDS
        while replies := self._connection.receive(timeout):
            for reply in replies:
                self._hear(reply)
            timeout = 0
        if self._retry_at is not None and time.monotonic() >= self._retry_at:
            self._retry_at = None
            self._plans.retry()

    def _hear(self, reply: Reply) -> None:
        if isinstance(reply, Welcome):
            self.token = reply.token
            self._on_welcome(reply)
        elif isinstance(reply, Error) and reply.code in TEMPORARY:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
        elif isinstance(reply, Error) and reply.code == Code.STALE_PROMPT and not is_about_optional(reply):
            log.warning("A move came too late for match %s: %s", reply.ref, reply.message)
        self._autoplay.hear(reply, self._connection.last_arrival)
        self._plans.hear(reply)
