"""What PettingZoo's two kinds of environment have in common."""

from collections.abc import Mapping
from typing import Any

from gymnasium import spaces

from turnhall.engine.game import GameType
from turnhall.rl.episodes import Episodes


class AgentInEverySeat:
    """The agents are called `seat_0`, `seat_1` and so on, and each has spaces of its own."""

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

    def render(self) -> str:
        return self._episodes.draw()

    def close(self) -> None:
        pass
