"""The stored form of rooms, matches, accounts and tournaments, and the interface to a store.

These structs are the data format: a field may be added with a default, but never renamed or removed
without a migration.
"""

from collections.abc import Iterator
from typing import Any, Protocol

import msgspec

from turnhall.contest.model import Conduct, Plan, Status, Step
from turnhall.contest.ratings import Rating
from turnhall.engine.commands import Abort, Departure, Pause, Resume
from turnhall.engine.errors import Code, Refused
from turnhall.engine.fingerprint import Fingerprint
from turnhall.engine.log import Entry
from turnhall.engine.result import Result
from turnhall.engine.setup import Setup


class StoreError(Exception):
    """The store cannot be opened, read or written. The message says why."""


def store_away() -> Refused:
    """What a client is told of a StoreError."""
    return Refused(Code.UNAVAILABLE, "the store cannot be read just now; try again shortly")


class PlayerRecord(msgspec.Struct, omit_defaults=True, gc=False):
    id: str
    name: str
    bot: str | None = None
    cannot_reconnect: bool = msgspec.field(default=False, name="fleeting")
    """Whether the player came by a wire on which there is no way back."""


class MemberRecord(msgspec.Struct, omit_defaults=True):
    player: PlayerRecord
    ready: bool = False
    rematch: bool = False
    companion: bool = False
    """They play only for the others' sake, so they never become host and do not keep the room open."""


class FixtureRecord(msgspec.Struct, omit_defaults=True):
    """What a rated room's match is for: a leg of a tournament, or without one, the ladder."""

    tournament: str | None = None
    pairing: int = 0
    leg: int = 0
    absent: list[int] = []
    game_version: int | None = None
    """A tournament's matches are all played by one version of the rules."""


class Unseat(msgspec.Struct, tag="unseat", array_like=True):
    player: str
    reason: Departure


class RoomRecord(msgspec.Struct, omit_defaults=True):
    code: str
    game: str
    name: str
    created: float
    options: dict[str, Any]
    seats: int | None = None
    password: str | None = None
    """A salted hash."""
    private: bool = False
    auto_start: bool = False
    host: str = ""
    members: list[MemberRecord] = []
    kicked: list[str] = []
    played: int = 0
    match: str | None = None
    walk_in: bool = False
    fixture: FixtureRecord | None = None
    deferred: list[Pause | Resume | Unseat] = []
    """What was decided about its match while that was held, to be applied when it goes on."""
    secret: str = ""
    """Of its invitation, if it is private or has a password."""


class Ruling(msgspec.Struct):
    """The coordinator's word to the owner of a rated match."""

    match: str
    command: Pause | Resume | Abort | Unseat


class Outcome(msgspec.Struct):
    """How a rated match went. Its lists are by seat, and are empty if the match could not be dealt."""

    room: RoomRecord
    players: list[str] = []
    result: Result | None = None
    conduct: list[Conduct] = []
    deserted: bool = False
    """None of its players was connected as it ended."""


class MatchSummary(msgspec.Struct, omit_defaults=True):
    """What a list of matches shows. Times are Unix seconds."""

    id: str
    game: str
    players: list[PlayerRecord]
    started: float
    ended: float | None = None
    result: Result | None = None
    tournament: str | None = None


class MatchRecord(msgspec.Struct):
    summary: MatchSummary
    room: str
    listed: bool
    setup: Setup
    log: msgspec.Raw = msgspec.Raw(b"[]")
    """A JSON array of entries."""
    illegal: list[int] = []
    """How many illegal moves each seat has tried, in a rated match."""
    fingerprints: list[Fingerprint] = []


class ResetRecord(msgspec.Struct, frozen=True):
    """A link with which to set an account's password, once."""

    hash: str
    expires: float


class StoredMatch(Protocol):
    """A finished match whose log is read only as far as it is used. That blocks, and may raise StoreError."""

    @property
    def record(self) -> MatchRecord:
        """With an empty log."""

    @property
    def length(self) -> int:
        """How many entries the log has. For a row of an older format, the first to ask has it skimmed."""

    def entries(self, start: int = 0) -> Iterator[Entry]: ...


class HistoryRow(msgspec.Struct):
    """A finished match, with its place in the order of storing and the bytes that it takes."""

    number: int
    summary: MatchSummary
    size: int


class AccountRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    username: str
    created: float
    firstname: str = ""
    lastname: str = ""
    password: str | None = None
    """An argon2 hash."""
    token: str | None = None
    """The hash of its bot token."""
    pseudonym: str = ""
    organiser: bool = False
    rostered: bool = False
    ratings: dict[str, Rating] = {}
    login_generation: int = 0
    """Sessions of any other have ended, except `kept_session`."""
    kept_session: str = ""
    logged_out: dict[str, int] = {}
    """When each session that was logged out expires, by its id."""
    reset: ResetRecord | None = None

    @property
    def shown_name(self) -> str:
        return self.pseudonym or self.username

    @property
    def player(self) -> PlayerRecord:
        return PlayerRecord(self.id, self.shown_name)


class BanRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    player: PlayerRecord
    at: float
    reason: str = ""
    address: str = ""
    """New guests and accounts from here are turned away."""
    erased: bool = False
    lifted: bool = False


class TournamentRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    game: str
    name: str
    host: PlayerRecord
    plan: Plan
    options: dict[str, Any]
    created: float
    no_show_seconds: float
    pause_seconds: float
    open: bool
    official: bool = False
    """Made by an organiser, and so rated, and played before any other."""
    barred: list[str] = []
    status: Status = "waiting"
    entrants: list[PlayerRecord] = []
    start_at: float | None = None
    started: float | None = None
    ended: float | None = None
    winners: list[str] = []
    rules_version: int = 1
    """Of the rules for byes and ranking."""
    game_version: int | None = None
    """Of the game, as it was at the start. Without one, matches are played by the newest."""
    held: str | None = None
    """Why the installed games cannot play it."""

    @property
    def live(self) -> bool:
        return self.status not in ("finished", "cancelled")


class TournamentEntry(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A step of the contest, somebody's act, or an act that is a step."""

    at: float
    step: Step | None = None
    by: str = ""
    act: str = ""
    detail: str = ""
    ratings: tuple[tuple[float, float, float], ...] = ()
    """After a rated leg, by seat: the mean, its uncertainty, and what the mean gained."""
    about: tuple[str, ...] | None = None
    """The ids of those whom an act concerns, and then `by` is an id too. An act without it has names
    in `by` and `detail`."""


StoredTournament = tuple[TournamentRecord, list[TournamentEntry]]


JournalEntry = tuple[str, int, msgspec.Raw]
"""A match's id, a position in its log, and the entry. The position makes a repeated write harmless."""
FINGERPRINT = -1
"""In place of a position, it marks an entry that is a fingerprint of the match."""


class QueueChanges(msgspec.Struct):
    """What passes between the nodes of a cluster through its store, and so arrives exactly once."""

    placed: list[RoomRecord] = []
    """Rated rooms, for any node to take."""
    rulings: list[Ruling] = []
    outcomes: list[Outcome] = []
    obeyed: list[int] = []
    """The numbers of rulings."""
    settled: list[str] = []
    """The matches whose outcomes have been counted."""
    untold: list[tuple[str, str]] = []
    """Rated matches that end in this commit, each with a player whom only this node can tell."""
    told: list[tuple[str, str]] = []


class Changes(msgspec.Struct):
    """One commit: all of it lasts, or none."""

    journal: list[JournalEntry | msgspec.Raw] = []
    """A Raw is any number of entries, encoded already and joined by commas."""
    matches: list[MatchRecord] = []
    rooms: dict[str, RoomRecord | None] = {}
    """None deletes."""
    accounts: dict[str, AccountRecord] = {}
    bans: dict[str, BanRecord] = {}
    tournaments: dict[str, TournamentRecord] = {}
    tournament_log: list[tuple[str, int, TournamentEntry]] = []
    trim_journal: bool = False
    """Whether `matches` has the whole log of every live match that the journal mentions."""
    scrub: bool = False
    """Whether to get rid of old copies of what has been overwritten, as far as the store can."""
    queue: QueueChanges | None = None
    pruned: list[str] = []
    """The finished matches to delete."""


class RatedSnapshot(msgspec.Struct):
    tournaments: list[StoredTournament]
    """Those that are not over."""
    fixtures: list[RoomRecord]
    """The rooms of the rated matches that are yet to be counted."""
    struck: list[str] = []
    """The ids of those that are not to count."""
    just_ended: list[StoredTournament] = []
    """Those whose end the last coordinator may not have lived to tell."""


class Snapshot(msgspec.Struct):
    """What has become a node's own since it last asked, which for one that is alone is everything."""

    secret: str
    accounts: list[AccountRecord]
    bans: list[BanRecord]
    rooms: list[RoomRecord]
    matches: dict[str, MatchRecord]
    """The live matches, and each room's last finished one."""
    rated: RatedSnapshot | None
    journal_length: int = 0
    rulings: dict[int, Ruling] = {}
    outcomes: list[Outcome] = []


class Store(Protocol):
    """Every method blocks. One thread at a time commits, and any thread may read meanwhile."""

    def load(self) -> Snapshot: ...

    def commit(self, changes: Changes) -> None:
        """Return once the changes would survive a power cut. A failed commit may be tried again.

        Even one without changes fails if the store is gone.
        """

    def old_copies(self) -> str | None:
        """Where text is left that a commit with `scrub` has overwritten, in a sentence for the operator."""

    def finished_match(self, match_id: str) -> MatchRecord | None:
        """With its whole log."""

    def has_finished_match(self, match_id: str) -> bool: ...

    def open_match(self, match_id: str) -> StoredMatch | None: ...

    def finished_matches(self, game: str | None, before: str | None, limit: int) -> list[MatchSummary]:
        """Listed matches, the latest first, starting after the one whose id is `before`."""

    def tournament(self, tournament_id: str, first: int = 0) -> StoredTournament | None:
        """With its log from this position on."""

    def acts_in(self, tournament_id: str) -> list[TournamentEntry]:
        """The entries of its log that are somebody's act."""

    def tournaments(self, entrant: str | None, before: str | None, limit: int) -> list[TournamentRecord]:
        """The latest first. With an account's id, those in which it has started."""

    def matches_of(self, player_id: str) -> Iterator[list[MatchRecord]]:
        """Every finished match in which the player had a seat, in pages. Long matches make short pages."""

    def tournaments_naming(self, player: PlayerRecord) -> list[str]:
        """The ids of all that name the player, and perhaps of a few more."""

    def history(self, after: int, limit: int) -> list[HistoryRow]:
        """Finished matches, unlisted ones too, from the first whose number is above `after`."""

    def in_use(self) -> set[str]:
        """The ids of the rooms' latest matches, and of the tournaments that are not over."""

    def was_pruned(self, match_id: str) -> bool: ...

    def shrink(self) -> int:
        """Free the space of pruned matches, and return how many bytes of it went back to the disk.

        Commits go on meanwhile, but none of them may change or delete a finished match.
        """

    def close(self) -> None: ...
