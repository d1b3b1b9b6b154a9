"""Draws a tournament's rounds, and names its winners."""

import asyncio
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import msgspec

from turnhall.contest.contest import Contest
from turnhall.contest.model import Drawn
from turnhall.contest.standings import Standing, champions, standings
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.hall.sessions.players import Player
from turnhall.store.records import TournamentRecord

T = TypeVar("T")

DRAWN_AT_ONCE = 64
"""A first round of up to so many entrants is drawn at once. Any other draw is made on a thread."""
RANKED_AT_ONCE = 2_000
"""A log of up to so many steps is ranked at once, and a longer one on a thread."""


@dataclass(eq=False)
class Rounds:
    """The part of a schedule that looks at the whole field, and so may need a thread."""

    _loop: asyncio.AbstractEventLoop
    _tournament: Tournament
    _contest: Contest
    _teams: Sequence[Sequence[Player]]
    _active_pairings: Collection[int]
    _on_finished: Callable[[TournamentRecord, list[Standing]], None]
    working: bool = False

    def move_on(self, on_drawn: Callable[[], None]) -> None:
        """Go on to the next round or to the end, if it is time.

        The callback is not kept, since a cycle would stop a finished tournament from being freed slowly.
        """
        contest, again = self._contest, partial(self.move_on, on_drawn)
        if not self._tournament.running:
            return
        self._tournament.tell_next_steps()
        if contest.needs_draw:
            at_once = not contest.pairings and contest.entrants <= DRAWN_AT_ONCE
            self._work_out(Contest.draw, partial(self._begin_round, on_drawn), again, at_once)
        elif contest.finished and not self._active_pairings:
            self._work_out(standings, self._crown, again, len(self._tournament.log) <= RANKED_AT_ONCE)

    def _begin_round(self, on_drawn: Callable[[], None], drawn: Drawn) -> None:
        byes = [table[0] for tables in drawn.rounds[:1] for table in tables if len(table) == 1]
        offline = tuple(entrant for entrant in byes if not all(one.session for one in self._teams[entrant]))
        self._tournament.add_draw(msgspec.structs.replace(drawn, offline=offline))
        on_drawn()

    def _work_out(
        self,
        work: Callable[[Contest], T],
        then: Callable[[T], None],
        again: Callable[[], None],
        at_once: bool,
    ) -> None:
        """What a thread makes of the contest is dropped if somebody has acted meanwhile."""
        log_length = len(self._tournament.log)

        def done(job: asyncio.Future[T]) -> None:
            self.working = False
            if log_length == len(self._tournament.log):
                then(job.result())
            else:
                job.exception()  # The act may have made the work fail, which is no fault to report.
                again()

        if at_once:
            then(work(self._contest))
        elif not self.working:
            self.working = True
            self._loop.run_in_executor(None, work, self._contest).add_done_callback(done)

    def _crown(self, rows: list[Standing]) -> None:
        winners = [one.id for entrant in champions(self._contest, rows) for one in self._teams[entrant]]
        self._tournament.change("finish", status="finished", ended=time.time(), winners=winners)
        self._on_finished(self._tournament.record, rows)
