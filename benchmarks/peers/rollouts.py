"""Copies and random rollouts of an opening in OpenSpiel: `rollouts.py GAME SECONDS`."""

import json
import random
import sys
import time

import pyspiel
from open_spiel.python.games import tic_tac_toe  # noqa: F401  # registers it


def roll_out(opening: pyspiel.State) -> int:
    state, moves = opening.clone(), 0
    while not state.is_terminal():
        state.apply_action(random.choice(state.legal_actions()))
        moves += 1
    state.returns()
    return moves


if __name__ == "__main__":
    opening = pyspiel.load_game(sys.argv[1]).new_initial_state()
    began, done = time.process_time(), 0
    while time.process_time() < began + float(sys.argv[2]):
        done += sum(roll_out(opening) for _ in range(20))
    print(json.dumps({"moves": done / (time.process_time() - began)}))
