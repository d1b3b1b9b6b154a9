"""Keeps a process, and all that it starts, to one core, where the system can do that."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def one_core(index: int) -> Iterator[None]:
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, [allowed[index % len(allowed)]])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
