"""House bots. Each is a client of the hall like any other, and sees only what its seat is sent."""

import secrets
from collections.abc import Callable

from turnhall.engine.bots import Bot
from turnhall.engine.rng import Rng
from turnhall.hall.context import Context
from turnhall.hall.players import Player, Session, Traits
from turnhall.protocol.autoplay import Autoplay
from turnhall.protocol.replies import decode_reply
from turnhall.protocol.requests import Request

Handle = Callable[[Session, Request], None]


class HouseBot:
    def __init__(self, context: Context, handle: Handle, player: Player, bot: Bot) -> None:
        self._context = context
        self._handle = handle
        self._autoplay = Autoplay(lambda game: bot, Rng(secrets.token_hex(16)), context.clock)
        self._session = player.session = Session(self._hear, lambda: None, Traits(), context.clock())
        self._session.player = player
        self._session.history = True

    def _hear(self, reply: bytes) -> None:
        self._autoplay.hear(decode_reply(reply))
        if self._autoplay.busy:
            self._context.loop.call_soon(self._act)

    def _act(self) -> None:
        if self._autoplay.busy:
            self._handle(self._session, self._autoplay.act())
