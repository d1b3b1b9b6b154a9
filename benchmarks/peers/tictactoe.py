"""Random tic-tac-toe on a peer's Python version: `tictactoe.py PEER MATCHES`."""

import json
import random
import sys
import time
from collections.abc import Callable


def openspiel() -> Callable[[], int]:
    """No observation is asked for, as random play needs none."""
    import pyspiel
    from open_spiel.python.games import tic_tac_toe  # noqa: F401  # registers it

    game = pyspiel.load_game("python_tic_tac_toe")

    def play() -> int:
        state, moves = game.new_initial_state(), 0
        while not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))
            moves += 1
        state.returns()
        return moves

    return play


def pettingzoo(bare: bool = False) -> Callable[[], int]:
    """`bare` leaves out the wrappers that check each move."""
    from pettingzoo.classic.tictactoe import tictactoe

    env = tictactoe.raw_env() if bare else tictactoe.env()

    def play() -> int:
        env.reset()
        moves = 0
        while True:
            observation, _, over, _, _ = env.last()
            if over:
                return moves
            env.step(random.choice(observation["action_mask"].nonzero()[0].tolist()))
            moves += 1

    return play


if __name__ == "__main__":
    play_match = openspiel() if sys.argv[1] == "openspiel" else pettingzoo(bare=sys.argv[1] == "bare")
    began = time.perf_counter()
    total = sum(play_match() for _ in range(int(sys.argv[2])))
    print(json.dumps({"moves": total, "seconds": time.perf_counter() - began}))
