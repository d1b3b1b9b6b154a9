"""One match after another at the same table, which is what all the environments share."""

import secrets
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from turnhall.catalog import find_game, installed_games
from turnhall.engine.commands import Move
from turnhall.engine.game import GameType
from turnhall.engine.offline import OfflineMatch
from turnhall.engine.rng import Rng
from turnhall.engine.updates import decode_events
from turnhall.rl.encoding import Encoding, Observation


class Episodes:
    """Waits pass by themselves, so somebody is asked until the match is over."""

    def __init__(self, game: str | GameType, seats: int | None, options: Mapping[str, Any] | None) -> None:
        self._rules = rules = find_game(installed_games(), game) if isinstance(game, str) else game
        self.table = OfflineMatch(rules, seats, {**rules.contest_options, **(options or {})})
        self.setup = setup = self.table.match.setup
        self.encoding = Encoding(rules, setup.options, setup.seats)
        self.agents = [f"seat_{seat}" for seat in range(setup.seats)]
        self.metadata = {"name": f"turnhall_{rules.name}_v{rules.version}", "render_modes": ["ansi"]}
        self.rng = Rng(secrets.token_hex(16))
        self._events: list[list[Any]] = [[] for _ in self.agents]

    def new_action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(len(self.encoding.moves))

    def new_observation_space(self) -> spaces.Space[Any]:
        features, mask = self.observe(0).values()
        return spaces.Dict(
            observation=spaces.Box(-(2**24), 2**24, features.shape, np.float32),
            action_mask=spaces.Box(0, 1, mask.shape, np.int8),
        )

    def begin(self, seed: int | None) -> None:
        if seed is not None:
            self.rng = Rng(str(seed))
        setup = self.setup
        self.table = OfflineMatch(self._rules, setup.seats, setup.options, str(self.rng.below(2**63)))
        self._events = [[] for _ in self.agents]
        self.pass_waits()

    def pass_waits(self) -> None:
        table = self.table
        while table.result is None and not table.awaited:
            table.tick()

    def observe(self, seat: int, may_move: bool = True) -> Observation:
        table = self.table
        self._events[seat] += decode_events(table.feeds[seat].take_events() or b"[]")
        mask = self.mask(seat) if may_move and seat in table.match.stage.prompts else None
        return self.encoding.observe(table.view(seat), self._events[seat], seat, mask)

    def mask(self, seat: int) -> NDArray[np.int8]:
        return self.encoding.mask(self.table.moves(seat), self.table.forms(seat))

    def answer(self, seat: int, action: Any) -> None:
        """Play the action at the seat's prompt, and never as an optional move. Raises Refused."""
        self.table.apply(Move(seat, self.table.match.stage.asked[seat], self.encoding.move(action)))

    def outcome(self) -> tuple[list[float], bool, bool]:
        """The rewards by seat, whether the match has been played out, and whether it has been cut short."""
        result = self.table.result
        if result is None:
            return [0.0] * len(self.agents), False, False
        is_cut = result.ending == "move_cap"
        return result.payoffs(), not is_cut, is_cut

    def draw(self) -> str:
        return self._rules.text_board(self.agents, self.setup.options).draw(self.table.view(None), None)
