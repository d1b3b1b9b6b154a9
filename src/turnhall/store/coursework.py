"""The stored form of assignments, hand-ins and workers. As in `records.py`, fields may only be added."""

from typing import Any, Literal

import msgspec

from turnhall.contest.final_terms import FinalTerms
from turnhall.contest.model import Conduct

Purpose = Literal["trial", "practice", "final"]

FIRST_CLASS = "Class 1"
"""The class of a server's first roster unless that names one, and of all that was stored without a class."""


class Entered(msgspec.Struct, frozen=True, array_like=True):
    """A student's place in a final, which their teammates share."""

    entrant: int
    hand_in: str


class AssignmentRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """A task for one class. Times are Unix seconds."""

    id: str
    game: str
    name: str
    created: float
    options: dict[str, Any]
    seats: int
    min_seats: int
    against: list[str] = []
    """The levels of the house bots against which a gauntlet is played."""
    practice: bool = True
    deadline: float | None = None
    extensions: dict[str, float] = {}
    """Other deadlines, by the id of an account."""
    final_terms: FinalTerms = FinalTerms()
    closed: float | None = None
    """When the final was called, which ends all time to hand in."""
    called_by: str | None = None
    """The organiser who has called the final, while it waits for the last trials."""
    final: str | None = None
    """The id of the latest final's tournament."""
    entered: dict[str, Entered] = {}
    """The students in that final, by the id of their account."""
    problem: str = ""
    """Why the final could not be started."""
    reopened_for: list[str] = []
    """The ids of the accounts whose extension came after the latest call of the final, and outlasts it."""
    disqualified: list[str] = []
    """The ids of the accounts that the final takes over as disqualified from the one before."""
    class_name: str = FIRST_CLASS


class Version(msgspec.Struct, frozen=True):
    """Names a hand-in in a result."""

    id: str
    number: int
    sha256: str


class HandInRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """One version of a student's bot, without its code."""

    id: str
    assignment: str
    owner: str
    number: int
    at: float
    sha256: str
    size: int
    imported: bool = False
    """An organiser brought it in, so no deadline applies to it."""
    works: bool | None = None
    """This is None until its trial match has been played."""
    trial: str | None = None

    @property
    def version(self) -> Version:
        return Version(self.id, self.number, self.sha256)


class HandInMatch(msgspec.Struct, frozen=True, omit_defaults=True):
    """How one hand-in fared in one match. It names nobody, so an erasure leaves the opponent's alone."""

    hand_in: str
    match: str
    purpose: Purpose
    at: float
    seat: int
    ranks: list[int]
    opponents: list[str]
    """Each is the id of an account, or a house bot's level after `house:`."""
    conduct: Conduct
    tournament: str | None = None
    fault: str | None = None
    error: str = ""
    teams: list[int] | None = None
    score: float | None = None
    """Only a cooperative game has this."""


class WorkerRecord(msgspec.Struct, frozen=True):
    """A machine that may play hand-ins."""

    id: str
    name: str
    created: float
    token: str
    """The hash of its token."""


class StoredCoursework(msgspec.Struct):
    """All that the coordinator keeps in memory about assignments."""

    assignments: list[AssignmentRecord] = []
    hand_ins: list[HandInRecord] = []
    workers: list[WorkerRecord] = []


class CourseworkChanges(msgspec.Struct):
    """The part of a commit that concerns assignments. A record that is None is deleted."""

    assignments: dict[str, AssignmentRecord | None] = {}
    hand_ins: dict[str, HandInRecord | None] = {}
    """With a hand-in go its code and its rows of matches."""
    workers: dict[str, WorkerRecord | None] = {}
    code: dict[str, bytes] = {}
    matches: list[tuple[HandInMatch, str]] = []
    """Each comes with what the bot printed."""
