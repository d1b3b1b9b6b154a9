"""Any game with a Numbering, for learning agents. It needs the extra `rl`."""

from turnhall.rl.aec_env import GameEnv
from turnhall.rl.parallel_env import ParallelGameEnv
from turnhall.rl.policy import policy_bot
from turnhall.rl.seat_env import SeatEnv

__all__ = ["GameEnv", "ParallelGameEnv", "SeatEnv", "policy_bot"]
