"""What the HTTP API takes and gives about assignments. Times are Unix seconds."""

from typing import Annotated, Any, Literal

import msgspec

from turnhall.contest.final_terms import FinalTerms
from turnhall.contest.model import Status
from turnhall.protocol.tournament_terms import UnixTime

Verdict = Literal["waiting", "works", "broken"]


class AssignmentTerms(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """What an organiser decides about a new assignment."""

    game: str
    name: str | None = None
    deadline: UnixTime | None = None
    against: Annotated[list[str], msgspec.Meta(max_length=16)] = []
    """House bots, such as `house:strong`. With any, the final is a gauntlet against them."""
    seats: int | None = None
    options: dict[str, Any] = {}
    """These replace the game's contest options of the same names."""
    practice: bool = True
    """Whether hand-ins play the ladder until the final."""
    final: FinalTerms = msgspec.field(default_factory=FinalTerms)
    class_name: str | None = None
    """The class that it is for. This is needed if the server has several."""


class ClassInfo(msgspec.Struct):
    """The people of one course."""

    name: str
    students: int


class Deadline(msgspec.Struct, forbid_unknown_fields=True):
    """A new deadline for the class, or for one student and their team."""

    at: UnixTime | None
    """For the class, null means no deadline. For a student, it takes their extension away."""
    student: str | None = None


class Upload(msgspec.Struct, forbid_unknown_fields=True):
    """One zip, or any files."""

    files: Annotated[dict[str, bytes], msgspec.Meta(min_length=1)]
    """Each file's content in Base64, by its path."""


class AssignmentInfo(msgspec.Struct):
    """An assignment, as all who may see it do."""

    id: str
    game: str
    name: str
    created: float
    deadline: float | None
    against: list[str]
    seats: int
    options: dict[str, Any]
    practice: bool
    closed: float | None
    """When the final was called."""
    final: str | None
    """The id of the final's tournament."""
    starting: bool
    """Whether the final has been called, and waits for the last trials."""
    problem: str
    """Why a trial or the final cannot be played just now."""
    class_name: str


class HandInInfo(msgspec.Struct):
    """One version of a student's or a team's bot."""

    id: str
    number: int
    at: float
    sha256: str
    size: int
    by: str
    imported: bool
    verdict: Verdict
    trial: str | None
    """The id of its trial match."""
    counts: bool


class Entry(msgspec.Struct):
    """Where one student stands in an assignment."""

    id: str
    name: str
    username: str
    firstname: str
    lastname: str
    group: str
    teammates: list[str]
    deadline: float | None
    extended: bool
    may_hand_in: bool
    versions: int
    latest: HandInInfo | None
    counting: HandInInfo | None


class AssignmentBoard(msgspec.Struct):
    """All that an assignment's page shows at first."""

    assignment: AssignmentInfo
    final_status: Status | None
    trials_waiting: int
    entries: list[Entry]
    """An organiser gets every student's, and a student their own."""


class PlayedMatch(msgspec.Struct, omit_defaults=True):
    """One match of a hand-in."""

    match: str
    purpose: Literal["trial", "practice", "final"]
    at: float
    seat: int
    ranks: list[int]
    opponents: list[str]
    moves: int
    timeouts: int
    thinking_ms: int
    fault: str | None
    """Why it forfeited, if it did: `load`, `crash`, `illegal` or `timeout`."""
    error: str
    """The same in words, or as the bot's traceback."""
    output: str | None = None
    """What the bot printed. A list of matches leaves it out."""
    teams: list[int] | None = None
    """Each seat's team, if seats play together. Then `opponents` has the partners too."""
    score: float | None = None
    """In a cooperative game, the table's score."""


class Imported(msgspec.Struct):
    """What became of one student's files in a download of a whole class."""

    label: str
    username: str | None = None
    hand_in: HandInInfo | None = None
    problem: str = ""
    cause: str | None = None
    """The problem as a key, for a page to say it in its reader's language."""
    late: bool = False
    """Whether the course's site has marked it as late."""


class WorkerInfo(msgspec.Struct):
    """A machine that may play hand-ins."""

    name: str
    created: float
    jobs: int
    """How many of its cores are playing now."""
