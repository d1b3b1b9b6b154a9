"""A game as a PettingZoo environment in which one agent acts at a time."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import AECEnv

from turnhall.rl.agents import AgentInEverySeat
from turnhall.rl.encoding import Observation


class GameEnv(AgentInEverySeat, AECEnv):  # type: ignore[misc]
    """A game for learning agents that take turns.

    Sealed moves are taken one by one, unseen by the rest. The only reward comes at the end: 1 for beating
    everyone, -1 for losing to everyone, and evenly spaced between.
    """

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
        episodes.answer(self.possible_agents.index(agent), action)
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
