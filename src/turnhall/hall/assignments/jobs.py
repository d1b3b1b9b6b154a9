"""Hands batches of matches to workers, and takes them back from those that fall silent.

Nothing here is stored, and nothing is queued. A worker that asks is given the most urgent batch that is due
by the stored state, and a match changes that state only once it has been reported whole. So whether a worker
dies or the server does, all that is lost is unfinished matches, and those are due again.
"""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from turnhall import limits
from turnhall.engine.errors import Code, GameFault, Refused
from turnhall.hall.assignments.assignment import Assignment
from turnhall.protocol.jobs import Claim, HandInBot, Job, MatchReport, Report

log = logging.getLogger(__name__)

CLAIM_SECONDS = 1.5
"""A claim waits this long for a job. It is short since a server that stops waits for its requests."""
RETRY_SECONDS = 5
"""A batch that a worker could not play rests this long."""


class Batch(ABC):
    """A job, and what is to become of its matches."""

    assignment: Assignment
    job: Job

    @property
    @abstractmethod
    def is_wanted(self) -> bool:
        """Whether its matches would still count."""

    @abstractmethod
    def count(self, match: MatchReport) -> None: ...

    @abstractmethod
    def release(self) -> None:
        """Make whatever has not been played due again."""


class Supplier(Protocol):
    """One kind of work."""

    def next_batch(self, claim: Claim) -> Batch | None:
        """Returns a batch that the claimant has the rules for, and sets it aside until it is released."""

    @property
    def is_waiting(self) -> bool:
        """Whether it has a batch that somebody is waiting for."""


@dataclass
class _Lease:
    """A batch that a worker is playing."""

    batch: Batch
    worker: str
    urgency: int
    """The position of its supplier. The lowest is the most urgent."""
    heard: float
    counted: set[int] = field(default_factory=set)


class JobBoard:
    """The jobs that workers hold."""

    def __init__(
        self, clock: Callable[[], float], suppliers: Sequence[Supplier], with_draws: Callable[[Job], Job]
    ) -> None:
        """The most urgent supplier comes first."""
        self._clock = clock
        self._suppliers = suppliers
        self._with_draws = with_draws
        self._leases: dict[str, _Lease] = {}
        self._resting: list[tuple[float, Batch]] = []
        self._news = asyncio.Event()
        self._idle_workers = 0

    def __len__(self) -> int:
        return len(self._leases)

    def held_by(self, worker: str) -> int:
        return sum(lease.worker == worker for lease in self._leases.values())

    def wake(self) -> None:
        """Call when something may have become due."""
        self._news.set()
        self._news.clear()

    async def claim(self, worker: str, claim: Claim) -> Job | None:
        self._idle_workers += 1
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(CLAIM_SECONDS):
                    while (job := self.take(worker, claim)) is None:
                        await self._news.wait()
                    return job
            return None
        finally:
            self._idle_workers -= 1

    def take(self, worker: str, claim: Claim) -> Job | None:
        for urgency, supplier in enumerate(self._suppliers):
            if batch := supplier.next_batch(claim):
                try:
                    batch.job = self._with_draws(batch.job)
                except (GameFault, Refused) as error:
                    self._rest(batch, str(error))
                    continue
                self._leases[batch.job.id] = _Lease(batch, worker, urgency, self._clock())
                return batch.job
        return None

    def check_may_read(self, worker: str, job_id: str, hand_in: str) -> None:
        """A worker gets only the code that it is to run."""
        lease = self._lease(worker, job_id)
        if not (lease and any(isinstance(b, HandInBot) and b.id == hand_in for b in lease.batch.job.bots)):
            raise Refused(Code.NOT_ALLOWED, "that hand-in is not in a job of this worker")

    def report(self, worker: str, job_id: str, report: Report) -> bool:
        """Returns whether the worker is to go on."""
        if (lease := self._lease(worker, job_id)) is None:
            return False
        batch, lease.heard = lease.batch, self._clock()
        for match in report.matches:
            _check_fits(batch.job, match)
            if match.number not in lease.counted and batch.is_wanted:
                lease.counted.add(match.number)
                batch.assignment.failure = ""
                batch.count(match)
        if report.failure:
            self._rest(self._leases.pop(job_id).batch, report.failure)
        elif len(lease.counted) == len(batch.job.matches) or not batch.is_wanted:
            self._take_back(job_id)
        return job_id in self._leases

    def _rest(self, batch: Batch, failure: str) -> None:
        if failure != batch.assignment.failure:
            log.error("A worker cannot play assignment %s: %s", batch.assignment.id, failure)
        batch.assignment.failure = failure
        self._resting.append((self._clock() + RETRY_SECONDS, batch))

    def dismiss(self, worker: str) -> None:
        for job_id in [key for key, lease in self._leases.items() if lease.worker == worker]:
            self._take_back(job_id)

    def sweep(self) -> None:
        now = self._clock()
        for job_id, lease in list(self._leases.items()):
            if now - lease.heard >= limits.WORKER_SILENCE_SECONDS or not lease.batch.is_wanted:
                self._take_back(job_id)
        while self._resting and self._resting[0][0] <= now:
            self._resting.pop(0)[1].release()
        if not self._idle_workers:
            self._make_room()
        self.wake()

    def _make_room(self) -> None:
        """A match can take minutes, and a student who waits for a trial should not wait for it."""
        waiting = next((n for n, supplier in enumerate(self._suppliers) if supplier.is_waiting), None)
        last = max(reversed(self._leases), key=lambda job_id: self._leases[job_id].urgency, default=None)
        if waiting is not None and last is not None and self._leases[last].urgency > waiting:
            self._take_back(last)

    def _lease(self, worker: str, job_id: str) -> _Lease | None:
        lease = self._leases.get(job_id)
        return lease if lease and lease.worker == worker else None

    def _take_back(self, job_id: str) -> None:
        self._leases.pop(job_id).batch.release()
        self.wake()


def can_play(claim: Claim, game: str, version: int) -> bool:
    return version in claim.games.get(game, ())


def _check_fits(job: Job, match: MatchReport) -> None:
    if 0 <= match.number < len(job.matches):
        asked, setup, result = job.matches[match.number], match.setup, match.result
        sizes = {len(asked.seating), setup.seats, len(match.seats), len(result.ranks), len(result.scores)}
        if len(sizes) == 1 and (setup.game, setup.version, setup.seed) == (job.game, job.version, asked.seed):
            return
    raise Refused(Code.BAD_MESSAGE, f"match {match.number} of the report is not one of this job's")
