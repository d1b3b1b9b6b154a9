"""HTTP for `turnhall worker`, and for the organiser who issues its token."""

import msgspec
from litestar import Response, Router, delete, get, post
from litestar.di import Provide

from turnhall.hall.api.accounts import Account
from turnhall.hall.api.workers import WorkersApi
from turnhall.protocol.assignments import WorkerInfo
from turnhall.protocol.jobs import REPORT_BYTES, Claim, Job, Report
from turnhall.web.access import AnyRequest, provide_token
from turnhall.web.bodies import READS_OWN_BODY, large_body


class NewWorker(msgspec.Struct, forbid_unknown_fields=True):
    """What an organiser calls a worker's machine."""

    name: str


@get("/admin/workers", summary="The workers that have a token")
async def list_workers(workers: WorkersApi, asker: Account) -> list[WorkerInfo]:
    return await workers.everyone(asker)


@post("/admin/workers", summary="Issue a worker's token, in place of any of that name")
async def add_worker(workers: WorkersApi, asker: Account, data: NewWorker) -> dict[str, str]:
    return {"token": await workers.add(asker, data.name)}


@delete("/admin/workers", summary="Revoke a worker's token")
async def revoke_worker(workers: WorkersApi, asker: Account, name: str) -> None:
    await workers.revoke(asker, name)


@post("/worker/jobs", summary="Claim a job, or get null after a moment", status_code=200)
async def claim_job(workers: WorkersApi, token: str, data: Claim) -> Job | None:
    return await workers.claim(token, data)


@get("/worker/jobs/{job:str}/code/{hand_in:str}", summary="The zip of a hand-in that plays in the job")
async def get_job_code(workers: WorkersApi, token: str, job: str, hand_in: str) -> Response[bytes]:
    return Response(await workers.code(token, job, hand_in), media_type="application/zip")


@post(
    "/worker/jobs/{job:str}",
    summary="Report, and learn whether to go on",
    status_code=200,
    opt=READS_OWN_BODY,
)
async def report_on_job(request: AnyRequest, workers: WorkersApi, token: str, job: str) -> bool:
    await workers.check(token)
    return await workers.report(token, job, await large_body(request, Report, REPORT_BYTES))


_jobs = Router(
    "/",
    route_handlers=[claim_job, get_job_code, report_on_job],
    dependencies={"token": Provide(provide_token)},
)
router = Router(
    "/api",
    route_handlers=[list_workers, add_worker, revoke_worker, _jobs],
    tags=["workers"],
    security=[{"bearer": []}],
)
