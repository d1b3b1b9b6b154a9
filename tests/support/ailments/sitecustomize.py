"""Faults to plant in a server process, which has this folder on its path.

AILMENTS names them. If AILMENT_SWITCHES names a folder, each acts only while that has a file of its name.
"""

import os
import time
from pathlib import Path

from turnhall.catalog import installed_games
from turnhall.hall.accounts.registry import Accounts
from turnhall.store.sqlite import SqliteStore


def before(owner, name, ailment):
    original, switches = getattr(owner, name), os.environ["AILMENT_SWITCHES"]
    switch = Path(switches, planted) if switches else Path(__file__)

    def ailing(*arguments):
        if switch.exists():
            ailment(*arguments)
        return original(*arguments)

    setattr(owner, name, ailing)


def slow_storage():
    before(SqliteStore, "commit", lambda *_: time.sleep(0.5))


def stuck_storage():
    def wait(*_):
        while Path(os.environ["AILMENT_SWITCHES"], "stuck_storage").exists():
            time.sleep(0.01)

    before(SqliteStore, "commit", wait)


def forgotten_moves():
    before(SqliteStore, "commit", lambda _, changes: changes.journal.clear())


def death_after_a_rated_end():
    from turnhall.store.postgres.store import PostgresStore

    def commit_and_die(store, changes):
        commits[type(store)](store, changes)
        if any(match.summary.result and match.summary.tournament for match in changes.matches):
            os._exit(9)

    commits = {kind: kind.commit for kind in (SqliteStore, PostgresStore)}
    SqliteStore.commit = PostgresStore.commit = commit_and_die


def rated_twice():
    before(Accounts, "rate", Accounts.rate)


def broken_rules():
    def fail(*_):
        raise RuntimeError("planted in play")

    for rules in installed_games().values():
        before(rules, "play", fail)


for planted in os.environ["AILMENTS"].split():
    globals()[planted]()
