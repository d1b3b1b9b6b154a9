"""Tells a source what has happened in one job, and keeps each match until the source has it."""

import asyncio
import logging
from collections import deque
from contextlib import suppress

import msgspec

from turnhall.engine.errors import Code, Refused
from turnhall.protocol.jobs import JobSource, MatchReport, Report

log = logging.getLogger(__name__)

REPORT_SECONDS = 1.0
FIRST_RETRY_SECONDS = 0.2
_LONGEST_RETRY_SECONDS = 2.0
"""Several tries fit into a lease."""
_PATIENCE_SECONDS = 600
"""By then the job has long been given to another worker."""
_USUAL_BYTES = 512 * 1024
"""A server takes in this much without a pause that players would notice. Only a lone match may be more."""
_MOST_WAITING_BYTES = 32 * 1024 * 1024

_decode = msgspec.json.Decoder(MatchReport).decode


class Dismissed(Exception):
    """A source wants nothing more from this pool, as when its token is revoked. It is not asked again."""


class Reporter:
    """`run` reports, while another task calls `add` and then `finish`."""

    def __init__(self, source: JobSource, job_id: str) -> None:
        self._source = source
        self._job_id = job_id
        self._waiting: deque[bytes] = deque()
        self._waiting_bytes = 0
        self._finished = False
        self._due = asyncio.Event()
        self._sent = asyncio.Event()
        self.failure = ""
        self.reported = 0

    async def add(self, match: bytes) -> None:
        """It waits while too much has piled up, and play waits with it."""
        self._waiting.append(match)
        self._waiting_bytes += len(match)
        if self._waiting_bytes >= _USUAL_BYTES:
            self._due.set()
        while self._waiting_bytes > _MOST_WAITING_BYTES:
            self._sent.clear()
            await self._sent.wait()

    def finish(self, failure: str = "") -> None:
        self._finished, self.failure = True, self.failure or failure
        self._due.set()

    async def run(self) -> None:
        """Returns when all is reported, or the job has been taken back."""
        while True:
            if not self._finished and self._waiting_bytes < _USUAL_BYTES:
                self._due.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(REPORT_SECONDS):
                        await self._due.wait()
            matches = self._next_matches()
            is_last = self._finished and len(matches) == len(self._waiting)
            go_on = await self._send(Report(matches, self.failure if is_last else ""))
            if is_last or not go_on:
                return
            for _ in matches:
                self._waiting_bytes -= len(self._waiting.popleft())
            self._sent.set()

    def _next_matches(self) -> list[MatchReport]:
        matches, size = list[MatchReport](), 0
        for match in self._waiting:
            size += len(match)
            if matches and size > _USUAL_BYTES:
                break
            matches.append(_decode(match))
        return matches

    async def _send(self, report: Report) -> bool:
        waited, pause = 0.0, FIRST_RETRY_SECONDS
        while waited < _PATIENCE_SECONDS:
            try:
                go_on = await self._source.report(self._job_id, report)
            except Dismissed:
                raise
            except Exception as error:
                if report.matches and isinstance(error, Refused) and error.code == Code.BAD_MESSAGE:
                    self.failure = f"its report was refused: {error}"  # Another try would fare no better.
                    log.warning("Job %s is given back: %s", self._job_id, self.failure)
                    await self._send(Report(failure=self.failure))
                    return False
                if not waited:
                    log.warning("Job %s cannot be reported, and is kept: %s", self._job_id, error)
                await asyncio.sleep(pause)
                waited, pause = waited + pause, min(2 * pause, _LONGEST_RETRY_SECONDS)
            else:
                self.reported += len(report.matches)
                return go_on
        return False
