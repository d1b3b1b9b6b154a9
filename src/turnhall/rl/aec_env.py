"""A game as a PettingZoo environment in which one agent acts at a time."""

from collections.abc import Mapping
from typing import Any

from gymnasium import spaces
from pettingzoo import AECEnv

from turnhall.engine.game import GameType
from turnhall.rl.encoding import Observation
from turnhall.rl.episodes import Episodes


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
        self._episodes = episodes = Episodes(game, seats, options)
        self.metadata, self.render_mode = episodes.metadata, render_mode
        self.moves = episodes.encoding.moves
        """The move that each action stands for."""
        self.possible_agents = episodes.agents
        self._actions = {agent: episodes.new_action_space() for agent in episodes.agents}
        self._observations = {agent: episodes.new_observation_space() for agent in episodes.agents}

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._actions[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self._observations[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        self._episodes.begin(seed)
        self.agents = self.possible_agents.copy()
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._go_on()

    def observe(self, agent: str) -> Observation:
        return self._episodes.observe(self.possible_agents.index(agent), agent == self.agent_selection)

    def step(self, action: int | None) -> None:
        """An action that the mask forbids raises Refused, and changes nothing."""
        agent, episodes = self.agent_selection, self._episodes
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        episodes.table.move(self.possible_agents.index(agent), episodes.encoding.move(action))
        episodes.pass_waits()
        self._go_on()

    def _go_on(self) -> None:
        episodes = self._episodes
        rewards, terminated, truncated = episodes.outcome()
        self.rewards = dict(zip(self.agents, rewards, strict=True))
        self.terminations: dict[str, bool] = dict.fromkeys(self.agents, terminated)
        self.truncations: dict[str, bool] = dict.fromkeys(self.agents, truncated)
        self._accumulate_rewards()
        if awaited := episodes.table.awaited:
            # Arrival order can settle a tie, so no seat is always first.
            self.agent_selection: str = self.possible_agents[episodes.rng.choice(awaited)]

    def render(self) -> str:
        return self._episodes.draw()

    def close(self) -> None:
        pass
