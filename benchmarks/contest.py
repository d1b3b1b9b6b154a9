"""60 bots finish a Memory round robin although three never connect, three quit and the server is killed."""

import logging
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.rough_contest import check_recount, run_rough_contest
from tests.support.server import Server

logging.disable(logging.WARNING)  # each bot would report the kill

for side, concurrency in ((4, 1), (4, 8), (6, 8)):
    with tempfile.TemporaryDirectory() as folder, closing(Server(Path(folder))) as server:
        outcome = run_rough_contest(server, 60, 3, 3, concurrency, 5, {"side": side}, patience=300)
    check_recount(outcome)
    played = [row for row in outcome.matches if row["match"]]
    counts = f"{len(outcome.matches) // 2} pairings, {len(played) // 2} played"
    moves = sum(int(row["moves"]) for row in played)
    print(f"side {side}, concurrency {concurrency}: {outcome.seconds:.1f} s for {counts}, {moves} moves")
