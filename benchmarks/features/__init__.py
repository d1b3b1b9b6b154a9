"""The features round the games, each at its usual size and at ten times that. Each is timed once.

A figure is the CPU time of the server and of any command. Beside it are the time that a person waited, and
the longest that a bystander's ping did.
"""

from collections.abc import Iterator

from benchmarks.features import classes, crowds, history, local, slow_rooms
from benchmarks.features.timing import browsing
from benchmarks.figures import Figure


def measure() -> Iterator[Figure]:
    with browsing() as browser:
        for part in (slow_rooms, history, crowds, classes, local):
            for scale in (1, 10):
                yield from part.measure(scale, browser)
