"""Kills the server at random moments under play of all five games and a tournament, then audits the store."""

import itertools
import random
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import click

from tests.support.crowd import Crowd, appoint_organiser
from tests.support.server import Server


def play_through_kills(server, rounds, seed, longest_seconds=1.0, rooms_each=1, pythons=()):
    """Returns the ledger, and all that is wrong. Each start has another hash seed, and the next Python."""
    interpreters = itertools.cycle([*pythons, sys.executable])
    rng = random.Random(seed)
    with Crowd([server.url], appoint_organiser(server), seed, rooms_each) as crowd:
        crowd.wait_for_play()
        for number in range(rounds):
            time.sleep(rng.uniform(0, longest_seconds))
            server.python = next(interpreters)
            server.restart(PYTHONHASHSEED=str(number))
            if rng.random() < 0.75:  # otherwise the next kill may come as clients are still returning
                crowd.wait_for_play()
        problems = crowd.audit()
    if "Traceback" in server.log:
        problems.append(f"logged: {server.log[server.log.index('Traceback') :][:2000]}")
    return crowd.ledger, problems


@click.command(help=__doc__)
@click.option("--rounds", default=100, show_default=True)
@click.option("--seed", default=1, show_default=True, help="For the moments and the moves. Deals are fresh.")
@click.option(
    "--python", "pythons", multiple=True, help="A further interpreter with Turnhall, to take turns."
)
def main(rounds, seed, pythons):
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, closing(Server(Path(folder))) as server:
        ledger, problems = play_through_kills(server, rounds, seed, rooms_each=2, pythons=pythons)
    shown = sum(len(account.positions) for seats in ledger.matches.values() for account in seats.values())
    print(
        f"{rounds} kills in {time.monotonic() - began:.0f} s: {len(ledger.matches)} matches, {shown} updates"
    )
    print(f"{ledger.acks.total()} acknowledged moves: {dict(ledger.acks)}")
    print("\n".join(problems) or "None is lost or doubled, no match has forked, and each result counts once.")
    raise SystemExit(bool(problems))


if __name__ == "__main__":
    main()
