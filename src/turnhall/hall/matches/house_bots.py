"""House bots. Each is a client of the hall like any other, and sees only what its seat is sent."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Callable

from turnhall.engine.bots import Bot
from turnhall.engine.offline import house_bots
from turnhall.engine.rng import Rng
from turnhall.hall.matches.moves import Moves
from turnhall.hall.sessions.players import Player, Session, Traits
from turnhall.hall.sessions.quotas import Quotas
from turnhall.protocol.autoplay import Autoplay
from turnhall.protocol.replies import decode_reply
from turnhall.room.state import Room
from turnhall.store.records import PlayerRecord

_Thinker = tuple[Session, Autoplay]

_SLICE_SECONDS = 0.002


class HouseBots:
    """Runs the house bots. They think one at a time and in short slices, so that people are still heard.

    The addresses that opened their rooms take turns, and within an address the rooms' hosts do. So a
    player who has many bots slows only their own, even for a classmate behind the same address.
    """

    def __init__(
        self, loop: asyncio.AbstractEventLoop, clock: Callable[[], float], quotas: Quotas, moves: Moves
    ) -> None:
        self._loop = loop
        self._clock = clock
        self._quotas = quotas
        self._moves = moves
        self._due: dict[str, dict[str, deque[_Thinker]]] = {}
        """The bots that have to move, by address and by host, each in the order of their next turn."""

    def new_bot(self, record: PlayerRecord, room: Room) -> Player:
        def choose_bot(_game: str) -> Bot:
            """For each match anew, as the room may have gone on to another version of the game."""
            levels = house_bots(room.rules)
            return levels.get(record.bot or "", levels["random"])

        def hear(reply: bytes) -> None:
            autoplay.hear(decode_reply(reply))
            if autoplay.busy:
                if not self._due:
                    self._loop.call_soon(self._think)
                self._due.setdefault(origin, {}).setdefault(room.facts.host, deque()).append(
                    (session, autoplay)
                )

        origin, clock = self._quotas.rooms.origin(room.facts.code), self._clock
        autoplay = Autoplay(choose_bot, Rng(secrets.token_hex(16)), clock, lambda *_: room.rules)
        player = Player(record, clock())
        session = player.session = Session(hear, lambda: None, Traits())
        session.player, session.history, session.turns_only = player, True, True
        return player

    def _think(self) -> None:
        until = time.perf_counter() + _SLICE_SECONDS
        while self._due and time.perf_counter() < until:
            session, autoplay = self._next_thinker()
            if autoplay.busy:
                self._moves.handle(session, autoplay.act())
        if self._due:
            self._loop.call_soon(self._think)

    def _next_thinker(self) -> _Thinker:
        hosts = self._due.pop(origin := next(iter(self._due)))
        queue = hosts.pop(host := next(iter(hosts)))
        thinker = queue.popleft()
        if queue:
            hosts[host] = queue
        if hosts:
            self._due[origin] = hosts
        return thinker
