"""A game as a PettingZoo environment in which all agents act at once."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from turnhall.engine.errors import Code, Refused
from turnhall.rl.agents import AgentInEverySeat
from turnhall.rl.encoding import Observation

_Infos = dict[str, dict[str, Any]]


class ParallelGameEnv(AgentInEverySeat, ParallelEnv):  # type: ignore[misc]
    """Like GameEnv, for games of simultaneous moves.

    An agent that is not asked has a mask of zeros, and its action is ignored.
    """

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Observation], _Infos]:
        self._episodes.begin(seed)
        self.agents = self.possible_agents.copy()
        return self._observe(), {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], _Infos]:
        """An action that is missing, or that the mask forbids, raises Refused and changes nothing."""
        episodes, agents = self._episodes, self.agents
        table, stage = episodes.table, episodes.table.match.stage
        chosen = {seat: self._checked_action(seat, actions) for seat in table.awaited}
        prompts = dict(stage.prompts)
        for seat in episodes.rng.shuffled(chosen):  # Arrival order can settle a tie.
            if stage.prompts.get(seat) is prompts[seat]:  # In a race, an earlier move closes the others.
                episodes.answer(seat, chosen[seat])
        episodes.pass_waits()
        rewards, terminated, truncated = episodes.outcome()
        observations = self._observe()
        if terminated or truncated:
            self.agents = []
        return (
            observations,
            dict(zip(agents, rewards, strict=False)),
            dict.fromkeys(agents, terminated),
            dict.fromkeys(agents, truncated),
            {agent: {} for agent in agents},
        )

    def _checked_action(self, seat: int, actions: Mapping[str, int]) -> int:
        agent = self.possible_agents[seat]
        if agent not in actions:
            raise Refused(Code.ILLEGAL_MOVE, f"{agent} is asked, and has no action")
        action = self._episodes.encoding.checked(actions[agent])
        if not self._episodes.mask(seat)[action]:
            raise Refused(Code.ILLEGAL_MOVE, f"the mask of {agent} forbids action {action}")
        return action

    def _observe(self) -> dict[str, Observation]:
        return {agent: self._episodes.observe(seat) for seat, agent in enumerate(self.agents)}
