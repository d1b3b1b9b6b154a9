"""Copies and random rollouts of an imagined opening: `python -m benchmarks.rollouts GAME SECONDS`."""

import json
import random
import sys
import time
from collections.abc import Callable

from turnhall import OfflineMatch, World
from turnhall.catalog import load_game

BATCH = 20


def roll_out(opening: World) -> int:
    """Through the calls that a student's bot makes, each of which checks its move."""
    world, moves = opening.copy(), 0
    while world.result is None:
        seat = world.awaited[0]
        world.move(seat, random.choice(world.moves(seat)))
        moves += 1
    return moves


def rate(work: Callable[[], int], seconds: float) -> float:
    began, done = time.process_time(), 0
    while time.process_time() < began + seconds:
        done += work()
    return done / (time.process_time() - began)


def main(game: str, seconds: float) -> None:
    rules = load_game(game)
    table = OfflineMatch(rules, options=rules.contest_options, seed="rollouts")
    while not table.awaited:
        table.tick()
    seat = table.awaited[0]
    opening = table.imagine(seat)
    moves = rate(lambda: sum(roll_out(opening) for _ in range(BATCH)), seconds)
    copies = rate(lambda: len([opening.copy() for _ in range(BATCH)]), seconds / 10)
    worlds = rate(lambda: len([table.imagine(seat) for _ in range(BATCH)]), seconds / 10)
    print(json.dumps({"moves": moves, "copies": copies, "worlds": worlds}))


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
