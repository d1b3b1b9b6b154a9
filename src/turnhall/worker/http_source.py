"""A server's HTTP API as a source of jobs."""

from typing import TypeVar
from urllib.parse import quote

import httpx
import msgspec

from turnhall.engine.errors import Code, Refused
from turnhall.protocol.jobs import Claim, Job, Report
from turnhall.runner.output import harmless
from turnhall.worker.reporter import Dismissed

T = TypeVar("T")

_JOBS = "/api/worker/jobs"
_JSON = {"Content-Type": "application/json"}
_NEEDS_A_TOKEN = "An organiser issues a worker's token with `turnhall admin worker NAME`."


class _Problem(msgspec.Struct):
    """The part of an error's body that is for people."""

    detail: str


class HttpSource:
    """`client` has the server's address and the worker's token."""

    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client
        self._url = str(client.base_url).rstrip("/")
        self._has_answered = False
        """Whether the address has ever been a server's that takes workers."""

    async def claim(self, claim: Claim) -> Job | None:
        response = await self._request("POST", _JOBS, claim)
        if response.status_code == httpx.codes.FORBIDDEN:
            raise self._bad_token(response)
        try:
            job: Job | None = self._decode(response, Job | None)  # type: ignore[arg-type]
        except (ConnectionError, Refused) as error:
            may_pass = response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS
            if self._has_answered or may_pass:
                raise
            raise Dismissed(f"{error}. Is that the address of a Turnhall server of this version?") from None
        self._has_answered = True
        return job

    async def code(self, job_id: str, hand_in: str) -> bytes:
        response = await self._request("GET", f"{_JOBS}/{quote(job_id, '')}/code/{quote(hand_in, '')}")
        self._check(response)
        return response.content

    async def report(self, job_id: str, report: Report) -> bool:
        return self._decode(await self._request("POST", f"{_JOBS}/{quote(job_id, '')}", report), bool)

    async def _request(self, method: str, path: str, body: Claim | Report | None = None) -> httpx.Response:
        content = None if body is None else msgspec.json.encode(body)
        try:
            response = await self._client.request(method, path, content=content, headers=_JSON)
        except httpx.UnsupportedProtocol as error:
            raise Dismissed(f"cannot reach {self._url}: {error}") from None
        except httpx.HTTPError as error:
            raise ConnectionError(f"cannot reach {self._url}: {str(error) or type(error).__name__}") from None
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise self._bad_token(response)
        return response

    def _bad_token(self, response: httpx.Response) -> Dismissed:
        return Dismissed(f"{self._url} does not take this token: {_problem(response)}. {_NEEDS_A_TOKEN}")

    def _check(self, response: httpx.Response) -> None:
        if not response.is_success:
            message = f"{self._url} answered {response.status_code}: {_problem(response)}"
            if response.status_code in (httpx.codes.BAD_REQUEST, httpx.codes.REQUEST_ENTITY_TOO_LARGE):
                raise Refused(Code.BAD_MESSAGE, message)
            raise ConnectionError(message)

    def _decode(self, response: httpx.Response, kind: type[T]) -> T:
        self._check(response)
        try:
            return msgspec.json.decode(response.content, type=kind)
        except ValueError as error:
            raise ConnectionError(f"the answer of {self._url} cannot be read: {error}") from None


def _problem(response: httpx.Response) -> str:
    if response.has_redirect_location:
        return harmless(f"it has moved to {response.headers['location']}")
    try:
        return harmless(msgspec.json.decode(response.content, type=_Problem).detail).rstrip(".")
    except ValueError:
        return response.reason_phrase
