"""House bots. Each is a client of the hall like any other, and sees only what its seat is sent."""

import secrets
import time
from collections import deque
from collections.abc import Callable

from turnhall.engine.game import GameType
from turnhall.engine.offline import house_bots
from turnhall.engine.rng import Rng
from turnhall.hall.context import Context
from turnhall.hall.players import Player, Session, Traits
from turnhall.protocol.autoplay import Autoplay
from turnhall.protocol.replies import decode_reply
from turnhall.protocol.requests import Request
from turnhall.store.records import PlayerRecord

Handle = Callable[[Session, Request], None]

_SLICE_SECONDS = 0.002


class House:
    """The bots think in turn and in short slices, so that however many there are, people are still heard.

    The addresses that opened their rooms alternate, so that one with many bots does not slow another's.
    """

    def __init__(self, context: Context, handle: Handle) -> None:
        self._context = context
        self._handle = handle
        self._due: dict[str, deque[tuple[Session, Autoplay]]] = {}

    def new_bot(self, rules: GameType, record: PlayerRecord, room_code: str) -> Player:
        def hear(reply: bytes) -> None:
            autoplay.hear(decode_reply(reply))
            if autoplay.busy:
                if not self._due:
                    self._context.loop.call_soon(self._think)
                self._due.setdefault(origin, deque()).append((session, autoplay))

        origin = self._context.quotas.rooms.origin(room_code)
        levels, clock = house_bots(rules), self._context.clock
        bot = levels.get(record.bot or "", levels["random"])
        autoplay = Autoplay(lambda game: bot, Rng(secrets.token_hex(16)), clock)
        player = Player(record, clock())
        session = player.session = Session(hear, lambda: None, Traits())
        session.player, session.history, session.turns_only = player, True, True
        return player

    def _think(self) -> None:
        until = time.perf_counter() + _SLICE_SECONDS
        while self._due and time.perf_counter() < until:
            origin = next(iter(self._due))
            queue = self._due.pop(origin)
            session, autoplay = queue.popleft()
            if queue:
                self._due[origin] = queue
            if autoplay.busy:
                self._handle(session, autoplay.act())
        if self._due:
            self._context.loop.call_soon(self._think)
