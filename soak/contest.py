"""60 bots finish a Memory round robin although three never connect, three quit and the server is killed."""

import logging
import tempfile
from contextlib import closing
from pathlib import Path

import click

from tests.support.rough_contest import check_recount, run_rough_contest
from tests.support.server import Server


@click.command(help=__doc__)
def main():
    logging.disable(logging.WARNING)  # each bot would report the kill
    with tempfile.TemporaryDirectory() as folder, closing(Server(Path(folder))) as server:
        outcome = run_rough_contest(server, 60, 3, 3, 8, 5, {"move_seconds": 60}, patience=300)
    check_recount(outcome)
    print(f"Each of {len(outcome.matches) // 2} pairings has one outcome, and the standings equal a recount.")


if __name__ == "__main__":
    main()
