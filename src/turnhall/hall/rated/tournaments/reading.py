"""Tournaments as the store has them, read on a thread.

Many people ask after one tournament every few seconds, so what was read is kept for a while, and the next
request reads only the steps that are new. Steps never change and hold no names, so an erasure misses none.
"""

import asyncio
import threading
from collections.abc import Callable
from typing import TypeVar

from turnhall.contest.contest import Contest
from turnhall.contest.model import Played
from turnhall.contest.scorebook import Scorebook
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.rated.shown_names import shown_tournament
from turnhall.hall.rated.tournaments.freeing import free_slowly
from turnhall.hall.rated.tournaments.tournament import rebuild_contest
from turnhall.store.interface import Store
from turnhall.store.records import TournamentEntry, TournamentRecord

T = TypeVar("T")

KEPT_SECONDS = 60
MOST_KEPT = 100_000
"""Entrants, pairings and results, at about half a KiB each, besides those of the largest tournament."""
_EMPTY_SIZE = 100


class Reading:
    """One tournament, as far as it has been read from the store."""

    record: TournamentRecord

    def __init__(self) -> None:
        self.book: Scorebook | None = None
        """None until the tournament starts."""
        self.results: list[TournamentEntry] = []
        """The entries whose step is a leg's result."""
        self.in_use = threading.Lock()
        self._log_length = 0

    @property
    def contest(self) -> Contest | None:
        return self.book.contest if self.book else None

    @property
    def size(self) -> int:
        contest = self.contest
        return _EMPTY_SIZE + len(self.results) + (contest.entrants + len(contest.pairings) if contest else 0)

    def catch_up(self, store: Store, accounts: Accounts, tournament_id: str) -> None:
        stored = store.tournament(tournament_id, self._log_length)
        if stored is None:
            raise Refused(Code.NO_SUCH_TOURNAMENT, f"there is no tournament {tournament_id!r:.40}")
        self.record, news = shown_tournament(accounts, stored[0]), stored[1]
        if self.record.started:
            self.book = self.book or Scorebook(rebuild_contest(self.record, []))
            self.book.apply([entry.step for entry in news if entry.step])
            self.results += [entry for entry in news if isinstance(entry.step, Played)]
        self._log_length += len(news)


class Readings:
    """A cache of the tournaments that have been read lately."""

    def __init__(
        self, store: Store, accounts: Accounts, loop: asyncio.AbstractEventLoop, clock: Callable[[], float]
    ) -> None:
        self._loop = loop
        self._store = store
        self._accounts = accounts
        self._clock = clock
        self._kept: dict[str, tuple[Reading, float]] = {}
        """Each reading has the time at which it was last asked for, and the longest ago comes first."""

    async def report(self, tournament_id: str, report: Callable[[Reading], T]) -> T:
        """`report` runs on the thread, and must return nothing that a later step would change."""
        reading = self._kept.pop(tournament_id)[0] if tournament_id in self._kept else Reading()
        self._kept[tournament_id] = reading, self._clock()

        def read() -> T:
            with reading.in_use:
                reading.catch_up(self._store, self._accounts, tournament_id)
                return report(reading)

        try:
            return await asyncio.to_thread(read)
        except Refused:  # An unknown id must not push a tournament out of the cache.
            self._kept.pop(tournament_id, None)
            raise

    def sweep(self) -> None:
        since, total, largest = self._clock() - KEPT_SECONDS, 0, 0
        for tournament_id, (reading, asked) in reversed([*self._kept.items()]):
            total, largest = total + reading.size, max(largest, reading.size)
            if asked < since or total - largest > MOST_KEPT:
                free_slowly(self._loop, reading.contest, reading.results)
                del self._kept[tournament_id]
