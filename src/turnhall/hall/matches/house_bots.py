"""House bots. Each is a client of the hall like any other, and sees only what its seat is sent."""

import asyncio
import secrets
from collections import deque
from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

from turnhall.engine.bots import Bot
from turnhall.engine.rng import Rng
from turnhall.hall.matches.moves import Moves
from turnhall.hall.sessions.players import Player, Session, Traits
from turnhall.hall.sessions.quotas import Quotas
from turnhall.house_bots import house_bots
from turnhall.protocol.autoplay import Autoplay
from turnhall.protocol.replies import decode_reply
from turnhall.room.state import Room
from turnhall.store.records import PlayerRecord

_SLICE_SECONDS = 0.002
_PLAYERS_TOURNAMENTS = "players' tournaments"


class _Thinker(NamedTuple):
    """A house bot that has to move, and whose share of the thinking time it uses."""

    origin: str
    host: str
    session: Session
    autoplay: Autoplay


class HouseBots:
    """Runs the house bots. They think one at a time and in short slices, so that people are still heard.

    The addresses that opened their rooms take turns, and within an address the rooms' hosts do. So a
    player who has many bots slows only their own, even for a classmate behind the same address. A bot that
    searches takes one step at each of its turns, and queues again. Organisers' tournaments together count as
    one address, and so do all players' own, with each tournament as a host.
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
            """This is asked for each match, as the room may have moved to another version of the game."""
            levels = house_bots(room.rules)
            return levels.get(record.bot or "", levels["random"])

        def hear(reply: bytes) -> None:
            autoplay.hear(decode_reply(reply))
            if autoplay.busy:
                if not self._due:
                    self._loop.call_soon(self._think)
                self._enqueue(_Thinker(origin, tournament or room.facts.host, session, autoplay))

        fixture, clock = room.facts.fixture, self._clock
        tournament, seed = (fixture.tournament, fixture.seed) if fixture else (None, None)
        origin = (
            _PLAYERS_TOURNAMENTS if fixture and fixture.yields else self._quotas.rooms.origin(room.facts.code)
        )
        rng = Rng(seed).fork("house bots") if seed else Rng(secrets.token_hex(16))
        autoplay = Autoplay(choose_bot, rng, clock, lambda *_: room.rules, repeatable=bool(seed))
        player = Player(record, clock())
        session = player.session = Session(hear, lambda: None, Traits())
        session.player, session.history, session.turns_only = player, True, True
        return player

    def _think(self) -> None:
        until = perf_counter() + _SLICE_SECONDS
        while self._due and perf_counter() < until:
            thinker = self._next_thinker()
            if not thinker.autoplay.busy:
                continue
            if answer := thinker.autoplay.act():
                self._moves.handle(thinker.session, answer)
            else:
                self._enqueue(thinker)
        if self._due:
            self._loop.call_soon(self._think)

    def _enqueue(self, thinker: _Thinker) -> None:
        self._due.setdefault(thinker.origin, {}).setdefault(thinker.host, deque()).append(thinker)

    def _next_thinker(self) -> _Thinker:
        hosts = self._due.pop(origin := next(iter(self._due)))
        queue = hosts.pop(host := next(iter(hosts)))
        thinker = queue.popleft()
        if queue:
            hosts[host] = queue
        if hosts:
            self._due[origin] = hosts
        return thinker
