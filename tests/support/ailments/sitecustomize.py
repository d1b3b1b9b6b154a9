"""Faults to plant in a server process. With this folder on the path, AILMENTS names those that it has."""

import os
import time

from turnhall.hall.accounts import Accounts
from turnhall.store.sqlite import SqliteStore


def slow_storage(store, changes):
    time.sleep(0.3)


def forgotten_moves(store, changes):
    changes.journal = []


def before(owner, name, ailment):
    original = getattr(owner, name)

    def ailing(*arguments):
        ailment(*arguments)
        return original(*arguments)

    setattr(owner, name, ailing)


PLANTS = {
    "slow_storage": (SqliteStore, "commit", slow_storage),
    "forgotten_moves": (SqliteStore, "commit", forgotten_moves),
    "rated_twice": (Accounts, "rate", Accounts.rate),
}
for planted in os.environ["AILMENTS"].split():
    before(*PLANTS[planted])
