"""Any game with a Numbering, as a PettingZoo environment. It needs the extra `rl`."""

import secrets
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from turnhall.catalog import find_game, installed_games
from turnhall.engine.game import GameType
from turnhall.engine.offline import OfflineMatch
from turnhall.engine.rng import Rng

Observation = dict[str, Any]


def _key(move: object) -> bytes:
    return msgspec.json.encode(move, order="sorted")


class GameEnv(AECEnv):  # type: ignore[misc]
    """A game for learning agents, which are called `seat_0`, `seat_1` and so on.

    Sealed moves are taken one by one, unseen by the rest. The only reward comes at the end: 1 for beating
    everyone, -1 for losing to everyone, and evenly spaced between.
    """

    def __init__(
        self,
        game: str | GameType,
        seats: int | None = None,
        options: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        self._rules = rules = find_game(installed_games(), game) if isinstance(game, str) else game
        if rules.numbering is None:
            raise ValueError(f"{rules.name} has no numbering of its moves")
        self.metadata = {"name": f"turnhall_{rules.name}_v{rules.version}", "render_modes": ["ansi"]}
        self.render_mode = render_mode
        self._table = OfflineMatch(rules, seats, {**rules.contest_options, **(options or {})})
        setup = self._table.match.setup
        self._numbering = rules.numbering(setup.options, setup.seats)
        self.moves = msgspec.json.decode(msgspec.json.encode(list(self._numbering.moves())))
        """The move that each action stands for."""
        self._numbers = {_key(move): number for number, move in enumerate(self.moves)}
        self._deals = Rng(secrets.token_hex(16))
        self.possible_agents = [f"seat_{seat}" for seat in range(setup.seats)]
        size = len(self._numbering.features(self._table.view(0), [], 0))
        self._actions = {agent: spaces.Discrete(len(self.moves)) for agent in self.possible_agents}
        self._observations = {
            agent: spaces.Dict(
                observation=spaces.Box(-(2**24), 2**24, (size,), np.float32),
                action_mask=spaces.Box(0, 1, (len(self.moves),), np.int8),
            )
            for agent in self.possible_agents
        }

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._actions[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self._observations[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        if seed is not None:
            self._deals = Rng(str(seed))
        setup = self._table.match.setup
        self._table = OfflineMatch(self._rules, setup.seats, setup.options, str(self._deals.below(2**63)))
        self._events: list[list[Any]] = [[] for _ in self.possible_agents]
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._go_on()

    def observe(self, agent: str) -> Observation:
        seat = self.possible_agents.index(agent)
        update = self._table.feeds[seat].current(self._table.now)
        self._events[seat] += update.plain_events()
        mask = np.zeros(len(self.moves), np.int8)
        if agent == self.agent_selection:
            mask[[self._numbers[_key(move)] for move in self._table.moves(seat)]] = 1
        features = self._numbering.features(update.plain_view(), self._events[seat], seat)
        return {"observation": np.array(features, np.float32), "action_mask": mask}

    def step(self, action: int | None) -> None:
        """An action that the mask forbids raises Refused, and changes nothing."""
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if action not in range(len(self.moves)):
            raise ValueError(f"an action is from 0 up to {len(self.moves) - 1}, not {action}")
        self._table.move(self.possible_agents.index(agent), self.moves[action])
        self._go_on()

    def _go_on(self) -> None:
        table = self._table
        while table.result is None and not table.awaited:
            table.tick()
        if table.result is None:
            # Arrival order can settle a tie, so no seat is always first.
            self.agent_selection: str = self.possible_agents[self._deals.choice(table.awaited)]
            return
        ranks = table.result.ranks
        for agent, rank in zip(self.agents, ranks, strict=True):
            lead = sum((other > rank) - (other < rank) for other in ranks)
            self.rewards[agent] = lead / max(len(ranks) - 1, 1)
        ended = self.truncations if table.result.ending == "move_cap" else self.terminations
        ended.update(dict.fromkeys(self.agents, True))
        self._accumulate_rewards()

    def render(self) -> str:
        board = self._rules.text_board(self.possible_agents, self._table.match.setup.options)
        return board.draw(self._table.view(None), None)

    def close(self) -> None:
        pass
