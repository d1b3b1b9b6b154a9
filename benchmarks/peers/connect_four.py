"""Connect Four between two files in kaggle-environments: `connect_four.py AGENT MATCHES`."""

import json
import sys
import time

from kaggle_environments import make

if __name__ == "__main__":
    agent, matches = sys.argv[1], int(sys.argv[2])
    environment, moves, began = make("connectx"), 0, time.perf_counter()
    for _ in range(matches):
        steps = environment.run([agent, agent])
        assert all(seat.status == "DONE" for seat in steps[-1])
        moves += len(steps) - 1
    print(json.dumps({"moves": moves, "seconds": time.perf_counter() - began}))
