"""What workers ask for, and what an organiser does about them."""

import asyncio

import msgspec

from turnhall.engine.errors import Code, Refused
from turnhall.hall.api.accounts import Account, check_organiser
from turnhall.hall.api.remote import Remote, on_coordinator, on_every_node
from turnhall.hall.assignments.coursework import Coursework
from turnhall.protocol.assignments import WorkerInfo
from turnhall.protocol.jobs import Claim, Equipment, Job, Report
from turnhall.store.interface import Store

_OWN_CORES = ""


class WorkersApi:
    """A `token` of None stands for the server's own cores, and so must never come from a request."""

    def __init__(self, remote: Remote, coursework: Coursework, store: Store) -> None:
        self.remote = remote
        self._workers = coursework.workers
        self._jobs = coursework.jobs
        self._store = store
        self._needed = asyncio.Event()
        self._own_equipment: Equipment | None = None

    @on_coordinator("workers.add")
    async def add(self, asker: Account, name: str) -> str:
        """Returns a new token, in place of any that a worker of this name has."""
        check_organiser(asker)
        earlier = self._workers.named(name)
        token = self._workers.add(name)
        if earlier:
            self._workers.remove(earlier)
            self._jobs.dismiss(earlier.id)
        return token

    @on_coordinator("workers.revoke")
    async def revoke(self, asker: Account, name: str) -> None:
        check_organiser(asker)
        if (worker := self._workers.named(name)) is None:
            raise Refused(Code.NO_SUCH_ACCOUNT, f"there is no worker {name!r:.40}")
        self._workers.remove(worker)
        self._jobs.dismiss(worker.id)

    @on_coordinator("workers.list")
    async def everyone(self, asker: Account) -> list[WorkerInfo]:
        check_organiser(asker)
        return [WorkerInfo(one.name, one.created, self._jobs.held_by(one.id)) for one in self._workers.all()]

    async def until_needed(self) -> None:
        """Return once the server has had an assignment. Most never do, and need no worker of their own."""
        if not await asyncio.to_thread(self._store.has_assignments):
            await self._needed.wait()

    @on_every_node("workers.summon")
    async def summon(self) -> list[None]:
        self._needed.set()
        return []

    @on_coordinator("workers.check")
    async def check(self, token: str) -> None:
        self._id(token)

    @on_coordinator("jobs.claim")
    async def claim(self, token: str | None, claim: Claim) -> Job | None:
        if token is None:
            self._own_equipment = claim.equipment
        job = await self._jobs.claim(self._id(token), claim)
        # Only another machine can lack what hand-ins have here.
        return job if token is None else job and msgspec.structs.replace(job, equipment=self._own_equipment)

    async def code(self, token: str | None, job_id: str, hand_in: str) -> bytes:
        await self._check_may_read(token, job_id, hand_in)
        return await asyncio.to_thread(self._store.hand_in_code, hand_in) or b""

    @on_coordinator("jobs.check_may_read")
    async def _check_may_read(self, token: str | None, job_id: str, hand_in: str) -> None:
        self._jobs.check_may_read(self._id(token), job_id, hand_in)

    @on_coordinator("jobs.report")
    async def report(self, token: str | None, job_id: str, report: Report) -> bool:
        return self._jobs.report(self._id(token), job_id, report)

    def _id(self, token: str | None) -> str:
        return _OWN_CORES if token is None else self._workers.with_token(token).id


class OwnJobs:
    """The JobSource of the server's own cores."""

    def __init__(self, workers: WorkersApi) -> None:
        self._workers = workers

    async def claim(self, claim: Claim) -> Job | None:
        return await self._workers.claim(None, claim)

    async def code(self, job_id: str, hand_in: str) -> bytes:
        return await self._workers.code(None, job_id, hand_in)

    async def report(self, job_id: str, report: Report) -> bool:
        return await self._workers.report(None, job_id, report)
