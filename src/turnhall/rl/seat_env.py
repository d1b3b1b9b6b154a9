"""One seat of a game as a Gymnasium environment, with bots in the other seats."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
from numpy.typing import NDArray

from turnhall.engine.bots import Bot
from turnhall.engine.commands import Leave
from turnhall.engine.errors import Refused
from turnhall.engine.game import GameType
from turnhall.house_bots import check_level, house_bots
from turnhall.rl.encoding import Observation
from turnhall.rl.episodes import Episodes

_MOST_DEALS = 1000


class SeatEnv(gymnasium.Env[Observation, Any]):
    """One learning agent against bots. Observations and the reward are those of GameEnv.

    `against` is a bot or a house bot's level, or a list with one for each other seat. The agent's seat is
    drawn for each episode, unless `seat` is given.
    """

    def __init__(
        self,
        game: str | GameType,
        against: str | Bot | Sequence[str | Bot] = "random",
        seats: int | None = None,
        options: Mapping[str, Any] | None = None,
        seat: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        listed = None if isinstance(against, str) or callable(against) else against
        if seats is None and listed is not None:
            seats = len(listed) + 1
        self._episodes = episodes = Episodes(game, seats, options)
        seats = episodes.setup.seats
        if listed is not None and len(listed) != seats - 1:
            raise ValueError(f"a table of {seats} needs {seats - 1} opponents, not {len(listed)}")
        if seat is not None and seat not in range(seats):
            raise ValueError(f"a seat is from 0 up to {seats - 1}, not {seat}")
        opponents: Sequence[Any] = [against] * (seats - 1) if listed is None else listed
        self._opponents = [_bot(episodes.table.match.rules, each) for each in opponents]
        self._fixed_seat = seat
        self.seat = seat or 0
        """The agent's seat in this episode."""
        self.metadata, self.render_mode = {**episodes.metadata, "render_fps": 4}, render_mode
        self.moves = episodes.encoding.moves
        """The move that each action stands for."""
        self.action_space = episodes.new_action_space()
        self.observation_space = episodes.new_observation_space()

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        episodes, seats = self._episodes, self._episodes.setup.seats
        for _ in range(_MOST_DEALS):  # A match can be over before the agent's first turn.
            episodes.begin(seed)
            self.seat = episodes.rng.below(seats) if self._fixed_seat is None else self._fixed_seat
            others = [seat for seat in range(seats) if seat != self.seat]
            self._bots = episodes.table.seat_bots(dict(zip(others, self._opponents, strict=True)))
            self._bots.play()
            if episodes.table.result is None:
                return episodes.observe(self.seat), {}
            seed = None
        raise ValueError(f"the agent had no turn in {_MOST_DEALS} matches")

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """An action that the mask forbids forfeits the match, and `info["illegal"]` says why."""
        episodes, table, info = self._episodes, self._episodes.table, {}
        if table.result is not None:
            raise gymnasium.error.ResetNeeded("the match is over, so reset() comes next")
        try:
            episodes.answer(self.seat, action)
        except Refused as refusal:
            info["illegal"] = refusal.message
            table.apply(Leave(self.seat, "forfeit"))
        self._bots.play()
        rewards, terminated, truncated = episodes.outcome()
        reward = -1.0 if info else rewards[self.seat]  # A seat that plays alone has nobody to lose to.
        return episodes.observe(self.seat), reward, terminated, truncated, info

    def action_masks(self) -> NDArray[Any]:
        """The mask of the last observation, under the name by which maskable learners ask for it."""
        mask: NDArray[Any] = self._episodes.observe(self.seat)["action_mask"]
        return mask.astype(bool)

    def render(self) -> Any:
        return self._episodes.draw()


def _bot(rules: GameType, opponent: str | Bot) -> Bot:
    if not isinstance(opponent, str):
        return opponent
    bots, level = house_bots(rules), opponent.removeprefix("house:")
    check_level(level, bots, ValueError)
    return bots[level]
