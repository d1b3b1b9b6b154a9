"""What every part of one hall shares."""

import asyncio
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from turnhall.catalog import Catalog
from turnhall.engine.errors import Code, Refused
from turnhall.engine.game import GameType
from turnhall.engine.setup import Lists, Setup
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.durability.sliced_work import SlicedWork
from turnhall.hall.matches.fingerprints import FingerprintBudget
from turnhall.hall.metrics import Metrics
from turnhall.hall.peers import Peers
from turnhall.hall.sessions.audience import Audiences
from turnhall.hall.sessions.players import Player, Session
from turnhall.hall.sessions.quotas import Quotas
from turnhall.protocol.replies import Error, Reply, encode_reply


@dataclass(frozen=True)
class WalkIn:
    """The rooms in which those who name only a game are seated."""

    seats: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    hosted: bool = False
    """An ordinary room that stays for match after match. Otherwise it is the operator's, takes
    newcomers until its first match, and counts them as ready."""
    auto_start: bool = True
    start_seconds: float = 0
    """The pause between filling up and starting."""
    only_one: bool = False
    """Turn newcomers away while the room is full or playing, and open no second one."""
    house_bots: int = 0


@dataclass(frozen=True)
class Policy:
    """What the operator decides."""

    games: Mapping[str, GameType]
    lists: Mapping[str, Lists] = field(default_factory=dict)
    absence_seconds: float = 600
    rate_limits: bool = True
    registration: bool = True
    ladder_seconds: float = 10
    guest_seconds: float = 90 * 86_400
    walk_ins: Mapping[str, WalkIn] = field(default_factory=dict)
    on_deal: Callable[[str, Setup], None] | None = None
    """Shows the operator each match's secrets as it begins."""
    older_games: Mapping[str, GameType] = field(default_factory=dict)
    fingerprints: bool = True
    """Off for an author, who changes the rules in the middle of a match on purpose."""

    @property
    def catalog(self) -> Catalog:
        return Catalog(self.games, self.older_games)

    def walk_in(self, game: str) -> WalkIn:
        return self.walk_ins.get(game) or WalkIn()


@dataclass(frozen=True, slots=True)
class Context:
    policy: Policy
    barrier: Barrier
    audiences: Audiences
    sliced_work: SlicedWork
    loop: asyncio.AbstractEventLoop
    clock: Callable[[], float]
    metrics: Metrics
    quotas: Quotas
    peers: Peers
    fingerprints: FingerprintBudget

    def check_available(self) -> None:
        if self.barrier.failing or self.barrier.stopping:
            why = "is stopping" if self.barrier.stopping else "cannot save just now"
            raise Refused(Code.UNAVAILABLE, f"the server {why}; try again shortly")

    def send(self, player: Player, reply: Reply) -> None:
        if player.session is not None:
            self.reply(player.session, reply)

    def reply(self, session: Session, reply: Reply) -> None:
        self.audiences.catch_up(session)
        self.barrier.then(session.deliver, encode_reply(reply))

    def evict(self, player: Player, why: Error) -> None:
        """Take the player's seats from their connection, which is told why and then closed."""
        if session := player.session:
            if session.on_replaced:
                self.send(player, why)
                self.barrier.then(operator.call, session.on_replaced)
            session.player, session.replaced = None, True


def store_away() -> Refused:
    return Refused(Code.UNAVAILABLE, "the store cannot be read just now; try again shortly")
