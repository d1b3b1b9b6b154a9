"""A learnt policy as a bot, which plays offline, in tournaments and on servers."""

from collections.abc import Callable
from typing import Any

import msgspec

from turnhall.engine.bots import StatefulBot, Turn
from turnhall.rl.encoding import Encoding, Observation


def policy_bot(policy: Callable[[Observation], Any]) -> type[StatefulBot]:
    """`policy` is given the observations of the environments, and returns an action."""
    encodings: dict[bytes, Encoding] = {}

    def encoding_for(turn: Turn) -> Encoding:
        assert turn.moment is not None
        table = msgspec.json.encode([turn.game, turn.options, turn.seats])
        if table not in encodings:  # Some games have thousands of moves to number.
            encodings[table] = Encoding(turn.moment.history.rules, turn.options, turn.seats)
        return encodings[table]

    class PolicyBot:
        """Keeps the events of its match, which are part of each observation."""

        def __init__(self) -> None:
            self._encoding: Encoding | None = None
            self._events: list[Any] = []

        def play(self, turn: Turn) -> Any:
            encoding = self._encoding = self._encoding or encoding_for(turn)
            self._events += turn.events
            mask = encoding.mask(turn.moves, turn.forms)
            return encoding.move(policy(encoding.observe(turn.view, self._events, turn.seat, mask)))

    return PolicyBot
