"""What a target is, and what is asked of all of them."""

import logging
import random
import secrets
from collections.abc import Callable, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from unittest.mock import patch

from fuzz.mutation import expand


@dataclass(frozen=True)
class Target:
    feed: Callable[[bytes], bool]
    """Raises at anything but acceptance or the documented refusal. Says whether the input got through."""
    seeds: Callable[[], Sequence[str]]
    """Inputs that get through."""

    def seed_bytes(self):
        return [seed.encode() for seed in self.seeds()]

    def run(self, data):
        chance = random.Random(0)  # deals and ids repeat, and so does a finding
        with (
            patch.multiple(secrets, token_bytes=chance.randbytes, choice=chance.choice),
            _nothing_logged(),
        ):
            return self.feed(expand(data))


@contextmanager
def _nothing_logged():
    errors = BufferingHandler(capacity=10**6)
    errors.setLevel(logging.ERROR)
    logging.getLogger().addHandler(errors)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(errors)
        for record in errors.buffer[:1]:  # it is the cause of whatever else went wrong
            raise AssertionError(f"logged: {record.getMessage()}") from (record.exc_info or [None, None])[1]
