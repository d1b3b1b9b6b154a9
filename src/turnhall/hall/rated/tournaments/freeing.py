"""Frees a large tournament in slices, since doing it at once would stop play."""

import asyncio
from collections.abc import Sequence

from turnhall.contest.contest import Contest
from turnhall.store.records import TournamentEntry

AT_A_TIME = 2_000


def free_slowly(
    loop: asyncio.AbstractEventLoop, contest: Contest | None, entries: Sequence[TournamentEntry]
) -> None:
    """Call before dropping them. Their parts are held, and let go a few at a time."""

    def let_go(held: list[object]) -> None:
        del held[-AT_A_TIME:]
        if held:
            loop.call_soon(let_go, held)

    # The entries go first, as one of them holds the tables of a whole draw.
    loop.call_soon(let_go, [*(contest.pairings if contest else ()), *entries])
