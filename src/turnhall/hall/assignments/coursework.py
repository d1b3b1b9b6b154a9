"""Assignments as the rest of the hall sees them."""

from collections.abc import Callable
from functools import partial

from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.assignments.finals import Finals
from turnhall.hall.assignments.jobs import JobBoard
from turnhall.hall.assignments.lineup import MatchArchive, with_draws
from turnhall.hall.assignments.practice import Practice
from turnhall.hall.assignments.registry import Assignments
from turnhall.hall.assignments.trials import Trials
from turnhall.hall.assignments.workers import Workers
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.policy import Policy
from turnhall.hall.rated.tournaments.registry import Tournaments
from turnhall.store.coursework import StoredCoursework


class Coursework:
    """The parts that keep assignments, and have their matches played."""

    def __init__(
        self,
        policy: Policy,
        clock: Callable[[], float],
        barrier: Barrier,
        accounts: Accounts,
        tournaments: Tournaments,
    ) -> None:
        self.workers = Workers(barrier)
        self.assignments = Assignments(policy.games, barrier, accounts)
        by_id, archive = self.assignments.by_id, MatchArchive(barrier, accounts)
        self.finals = Finals(policy, accounts, tournaments, by_id, archive)
        self._practice = Practice(policy, clock, accounts, by_id, archive)
        self.jobs = JobBoard(
            clock,
            [Trials(policy.games, by_id, archive), self.finals, self._practice],
            partial(with_draws, policy),
        )
        self.finals.became_due.subscribe(self.jobs.wake)
        accounts.banned.subscribe(self.assignments.enforce)

    def open(self, stored: StoredCoursework) -> None:
        self.assignments.open(stored)
        self.workers.open(stored.workers)

    def sweep(self) -> None:
        self.finals.sweep()
        self._practice.sweep()
        self.jobs.sweep()
