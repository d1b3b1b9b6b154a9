"""What the hall and a worker say to each other. A job is a batch of matches for one core.

A worker claims a job, fetches the code of its hand-ins, and reports about once a second, with or without
news. A job whose reports have stopped goes to another worker, so nothing is lost with a worker.
"""

from typing import Any, Literal, Protocol

import msgspec

from turnhall.contest.model import Conduct
from turnhall.engine.result import Result
from turnhall.engine.setup import Setup

Fault = Literal["load", "crash", "illegal", "timeout"]

REPORT_BYTES = 16 * 1024 * 1024
"""The JSON of a `Report` is no longer than this."""


class HandInBot(msgspec.Struct, frozen=True, tag="hand-in"):
    """A stored hand-in, whose code is a zip."""

    id: str
    sha256: str


class HouseBot(msgspec.Struct, frozen=True, tag="house"):
    """One of the game's own bots."""

    level: str


class JobMatch(msgspec.Struct, frozen=True):
    """A match that is to be played."""

    seating: tuple[int, ...]
    """For each seat, a position in the job's `bots`."""
    seed: str
    drawn: Any = None
    """What the game has drawn from the server's lists, which a worker does not have."""


class Equipment(msgspec.Struct, frozen=True):
    """What hand-ins can use on one machine."""

    python: tuple[int, int]
    modules: list[str]
    programs: list[str]
    shared: list[str]
    memory_mb: int
    load_seconds: float


class Job(msgspec.Struct, frozen=True):
    """Matches to play in order. No bot's process outlives the job."""

    id: str
    game: str
    version: int
    options: dict[str, Any]
    bots: list[HandInBot | HouseBot]
    matches: list[JobMatch]
    equipment: Equipment | None = None
    """The server's. A worker gives the job back if a hand-in fails for want of any of it."""


class SeatReport(msgspec.Struct, omit_defaults=True):
    """How one bot fared in one match."""

    conduct: Conduct
    absent: bool = False
    """It failed before its first move, as a bot that cannot be built or loaded does."""
    fault: Fault | None = None
    error: str = ""
    output: str = ""


class MatchReport(msgspec.Struct):
    """A finished match."""

    number: int
    """Its position in the job's `matches`."""
    setup: Setup
    log: msgspec.Raw
    """A JSON array of entries, as they are stored."""
    result: Result
    seats: list[SeatReport]


class Report(msgspec.Struct, omit_defaults=True):
    """What has happened in a job since its last report. Repeating one is harmless."""

    matches: list[MatchReport] = []
    failure: str = ""
    """Why the worker gives the job back. No bot is to blame."""


class Claim(msgspec.Struct, omit_defaults=True):
    """A worker's request for a job."""

    games: dict[str, list[int]]
    """The versions of each game that it has installed."""
    equipment: Equipment | None = None


class JobSource(Protocol):
    """Where a worker gets its jobs: the hall itself, or its HTTP API."""

    async def claim(self, claim: Claim) -> Job | None:
        """Waits a few seconds for a job."""

    async def code(self, job_id: str, hand_in: str) -> bytes: ...

    async def report(self, job_id: str, report: Report) -> bool:
        """Returns whether to go on. If not, the job is done or taken back, and must be stopped at once."""
