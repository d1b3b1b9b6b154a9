"""What every part of one hall shares."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from turnhall.engine.game import GameType
from turnhall.engine.setup import Lists
from turnhall.hall.barrier import Barrier
from turnhall.hall.players import Player
from turnhall.protocol.replies import Reply, encode_reply


@dataclass(frozen=True)
class Policy:
    """What the operator decides."""

    games: Mapping[str, GameType]
    lists: Mapping[str, Lists] = field(default_factory=dict)
    absence_seconds: float = 600
    rate_limits: bool = True


@dataclass(frozen=True, slots=True)
class Context:
    policy: Policy
    barrier: Barrier
    loop: asyncio.AbstractEventLoop
    clock: Callable[[], float]

    def send(self, player: Player, reply: Reply) -> None:
        if player.session is not None:
            self.barrier.then(player.session.deliver, encode_reply(reply))
