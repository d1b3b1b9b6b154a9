"""What a pool and its child say to each other. Both are ours, so each message is a pickle."""

import pickle
import struct
from dataclasses import dataclass
from pathlib import Path

from turnhall.engine.game import GameType
from turnhall.protocol.jobs import Job
from turnhall.runner.entrants import Settings
from turnhall.runner.program import Entrant
from turnhall.worker.equipment import Shortfall

LENGTH = struct.Struct("!Q")


@dataclass(frozen=True)
class Start:
    """The first order, which has no answer."""

    settings: Settings
    staging: Path
    core: int


@dataclass(frozen=True)
class Build:
    """Asks for a hand-in to be unpacked and built in `folder`. The answer is `Built`."""

    rules: GameType
    code: bytes
    sha256: str
    folder: Path


@dataclass(frozen=True)
class Built:
    """A hand-in that is ready to play, or to forfeit."""

    entrant: Entrant
    folder: Path
    disk_bytes: int


@dataclass(frozen=True)
class Play:
    """Asks for a job's matches. Each is answered with the JSON of its `MatchReport`."""

    rules: GameType
    job: Job
    entrants: list[Entrant]
    shortfall: Shortfall | None


class JobFailed(Exception):
    """The machine or the game is at fault, and no bot. A child may send this in place of any answer."""


def frame(message: object) -> bytes:
    data = pickle.dumps(message)
    return LENGTH.pack(len(data)) + data
