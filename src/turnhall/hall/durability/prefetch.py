"""On a busy server, what a move needs has left the CPU's cache. Copying a sequence touches all of its items,
and the CPU fetches them side by side, where a loop over them would wait for one after another."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

_AT_ONCE = 64


def prefetched(items: list[Any]) -> Iterator[Any]:
    """A few at a time, so that they are still in the cache when their turn comes."""
    return chain.from_iterable(items[start : start + _AT_ONCE] for start in range(0, len(items), _AT_ONCE))
