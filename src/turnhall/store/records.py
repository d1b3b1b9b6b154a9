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
from turnhall.store.coursework import CourseworkChanges, HandInMatch, StoredCoursework, Version


class StoreError(Exception):
    """The store cannot be opened, read or written. The message says why."""


class DamagedData(StoreError):
    """The store works, but the bytes that it returned cannot be decoded."""


def store_away() -> Refused:
    """Returns the refusal that a client gets in place of a StoreError."""
    return Refused(Code.UNAVAILABLE, "the store cannot be read just now; try again shortly")


class PlayerRecord(msgspec.Struct, omit_defaults=True, gc=False):
    """A player as rooms, matches and tournaments name them. `bot` is the level of a house bot."""

    id: str
    name: str
    bot: str | None = None
    cannot_reconnect: bool = msgspec.field(default=False, name="fleeting")
    """Whether the player came by a protocol that has no way to reconnect."""


class MemberRecord(msgspec.Struct, omit_defaults=True):
    """A player's place in a room."""

    player: PlayerRecord
    ready: bool = False
    rematch: bool = False
    companion: bool = False
    """They play only for the others' sake, so they never become host and do not keep the room open."""
    latecomer: bool = False
    """They joined during the room's last match, so they are shown its end although they had no seat."""
    team: int | None = None
    """Their team in the next match, if the host has fixed the teams."""


class FixtureRecord(msgspec.Struct, omit_defaults=True):
    """What a rated room's match is for: a leg of a tournament, or without one, the ladder."""

    tournament: str | None = None
    pairing: int = 0
    leg: int = 0
    absent: list[int] = []
    game_version: int | None = None
    """A tournament's matches are all played by one version of the rules."""
    private: bool = False
    for_people: bool = False
    seed: str | None = None
    """The seed of its deal and of its house bots' luck, if they are not left to chance."""
    withheld: bool = False
    """Whether only its players and organisers may see it."""
    yields: bool = False
    """Whether it is in a player's own tournament, whose house bots must not slow an organiser's."""


class Unseat(msgspec.Struct, tag="unseat", array_like=True):
    """An order to take a player out of a match, which finds their seat when it is carried out."""

    player: str
    reason: Departure


class ClockReading(msgspec.Struct, frozen=True, omit_defaults=True):
    """The seconds that a match's clocks had left when its log had `step` entries."""

    match: str
    step: int
    prompts: dict[int, float]
    """By seat."""
    wait: float | None = None


class RoomRecord(msgspec.Struct, omit_defaults=True):
    """All that is needed to restore a room. Its match is stored separately."""

    code: str
    game: str
    name: str
    created: float
    options: dict[str, Any]
    seats: int | None = None
    password: str | None = None
    """The password is stored as a salted hash."""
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
    """The secret in the room's invitation link, if the room is private or has a password."""
    clocks: ClockReading | None = None
    """The latest reading of its match's clocks, if a restart must not refill them."""
    hours_away: dict[str, int] = {}
    """In a slow room, for how long each member has been away while a server was running."""
    origin: str = ""
    """In a slow room, a keyed hash of the address whose quota it counts towards."""


class Ruling(msgspec.Struct):
    """A command from the coordinator to the node that owns a rated match."""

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
    versions: list[Version | None] = []
    """By seat, the hand-ins that played, if a worker played the match."""


class MatchRecord(msgspec.Struct):
    """A live or finished match, with all that is needed to play it again from the start."""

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
        """The match's record, in which the log is left empty."""

    @property
    def length(self) -> int:
        """The number of entries in the log."""

    def entries(self, start: int = 0) -> Iterator[Entry]: ...


class HistoryRow(msgspec.Struct):
    """A finished match, with its place in the order of storing and the bytes that it takes."""

    number: int
    id: str
    summary: MatchSummary | None
    """It is None if it is damaged."""
    size: int


class AccountRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """A registered player, with their credentials and ratings."""

    id: str
    username: str
    created: float
    firstname: str = ""
    lastname: str = ""
    password: str | None = None
    """The password is stored as an argon2 hash."""
    token: str | None = None
    """The hash of its bot token."""
    pseudonym: str = ""
    organiser: bool = False
    rostered: bool = False
    ratings: dict[str, Rating] = {}
    login_generation: int = 0
    """Sessions from any other generation have ended, except `kept_session`."""
    kept_session: str = ""
    logged_out: dict[str, int] = {}
    """When each session that was logged out expires, by its id."""
    reset: ResetRecord | None = None
    columns: dict[str, str] = {}
    """The other cells of its row in the roster, by heading. Only organisers see them."""
    group: str = ""
    """Those of one group are a team, and share their hand-ins."""
    token_used: bool = True
    """False only for a roster's token that has yet to be used."""

    @property
    def shown_name(self) -> str:
        return self.pseudonym or self.username

    @property
    def player(self) -> PlayerRecord:
        return PlayerRecord(self.id, self.shown_name)


class BanRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """The latest decision about a player's ban. An erased player stays banned for good."""

    player: PlayerRecord
    at: float
    reason: str = ""
    address: str = ""
    """New guests and accounts from this address are turned away."""
    erased: bool = False
    lifted: bool = False


class TournamentRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """A tournament's terms, entrants and status. Its pairings and results are in its log."""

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
    """Whether an organiser made it. If so it is rated, and its matches are played before any others."""
    barred: list[str] = []
    status: Status = "waiting"
    entrants: list[PlayerRecord] = []
    start_at: float | None = None
    started: float | None = None
    ended: float | None = None
    winners: list[str] = []
    rules_version: int = 1
    """The version of the rules for byes and ranking under which it is played."""
    game_version: int | None = None
    """The version of the game at its start. Without one, its matches are played by the newest."""
    held: str | None = None
    """Why the installed games cannot play it."""
    for_people: bool = False
    guests: bool = False
    private: bool = False
    sequel_to: str | None = None
    always_ready: list[str] = []
    """The ids of the entrants whose bots play for them, in a tournament for people."""
    former_guests: list[PlayerRecord] = []
    """The guests who left before the start. The log names them, and they have no account to look up."""
    deals: str = ""
    """The secret from which the seeds of its deals are made, if they are not left to chance."""
    assignment: str | None = None
    """The assignment whose final it is. Then workers play it, and nobody needs to be connected."""
    hand_ins: dict[str, Version] = {}
    """In a final, the hand-in that plays for each entrant, by the entrant's id."""
    until_sure: bool = False
    """If its plan has no budget, it gets the default one at the start, when its size is known."""
    partners: dict[str, list[PlayerRecord]] = {}
    """Where teams enter together: each entrant's further players, by the entrant's id."""
    invited: dict[str, list[str]] = {}
    """The ids of the partners whom an entrant has named, and for whom its team keeps a place."""

    def players_of(self, entrant: PlayerRecord) -> list[PlayerRecord]:
        return [entrant, *self.partners.get(entrant.id, ())]

    @property
    def players(self) -> list[PlayerRecord]:
        """The entrants and their partners."""
        return [player for entrant in self.entrants for player in self.players_of(entrant)]

    @property
    def people(self) -> list[PlayerRecord]:
        """Everybody whose name is stored here."""
        return [*self.former_guests, self.host, *self.players]

    @property
    def live(self) -> bool:
        return self.status not in ("finished", "cancelled")


class TournamentEntry(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """An entry of a tournament's log: a step of the contest, an act (what somebody did), or both."""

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
"""This stands in place of a position, to mark a journal entry that is a fingerprint of the match."""


class QueueChanges(msgspec.Struct):
    """What passes between the nodes of a cluster through its store, and so arrives exactly once."""

    placed: list[RoomRecord] = []
    """These rated rooms are stored without an owner, for any node to take."""
    rulings: list[Ruling] = []
    outcomes: list[Outcome] = []
    obeyed: list[int] = []
    """The numbers of the rulings that this commit carries out."""
    settled: list[str] = []
    """The matches whose outcomes have been counted."""


class Changes(msgspec.Struct):
    """Everything that one commit writes. Either all of it is stored, or none of it."""

    journal: list[JournalEntry | msgspec.Raw] = []
    """A Raw is any number of entries, encoded already and joined by commas."""
    matches: list[MatchRecord] = []
    rooms: dict[str, RoomRecord | None] = {}
    """A room whose value is None is deleted."""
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
    untold: list[tuple[str, str]] = []
    """Rated matches that end in this commit, each with a player whom only this server can tell."""
    told: list[tuple[str, str]] = []
    coursework: CourseworkChanges | None = None


class RatedSnapshot(msgspec.Struct):
    """What the coordinator, or a single server, needs to carry on the tournaments and the ladder."""

    tournaments: list[StoredTournament]
    """The tournaments that are not over."""
    fixtures: list[RoomRecord]
    """The rooms of the rated matches that are yet to be counted."""
    struck: list[str] = []
    """The ids of the rated matches that have been ordered to abort, and so must not count."""
    just_ended: list[StoredTournament] = []
    """The tournaments that ended so lately that the last coordinator may have died before announcing it."""
    coursework: StoredCoursework = msgspec.field(default_factory=StoredCoursework)


class Snapshot(msgspec.Struct):
    """What `load` returns: all of a single server's state, or what a node has newly taken over."""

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
    """The interface through which the hall saves and reads everything that outlasts a restart.

    Every method blocks. One thread at a time commits, and any thread may read meanwhile.
    """

    def load(self) -> Snapshot: ...

    def commit(self, changes: Changes) -> None:
        """Returns once the changes would survive a power cut. A failed commit may be tried again.

        Even a commit without changes fails if the store is gone.
        """

    def old_copies(self) -> str | None:
        """Says, in a sentence for the operator, where text remains that a `scrub` should have removed."""

    def finished_match(self, match_id: str) -> MatchRecord | None:
        """Returns a finished match with its whole log."""

    def has_finished_match(self, match_id: str) -> bool: ...

    def open_match(self, match_id: str) -> StoredMatch | None:
        """Returns a finished match without reading its log yet."""

    def finished_matches(
        self, game: str | None, before: str | None, limit: int, player_id: str | None = None
    ) -> list[MatchSummary]:
        """Returns listed matches, the latest first, starting after the one whose id is `before`."""

    def player_matches(self, player_id: str, before: str | None, limit: int) -> list[MatchSummary]:
        """Returns one player's finished matches in the same order, with those that are unlisted.

        House bots are not indexed, so they have none. The page after a match that was pruned is empty.
        """

    def matches_of(self, player_id: str) -> Iterator[list[MatchRecord]]:
        """Yields all of `player_matches` with their logs, in pages. Long matches make short pages."""

    def untold_ends(self) -> list[tuple[str, str]]:
        """Returns each rated match and player of which a server died between saving and telling the end."""

    def tournament(self, tournament_id: str, first: int = 0) -> StoredTournament | None:
        """Returns a tournament with its log from position `first` on."""

    def acts_in(self, tournament_id: str) -> list[TournamentEntry]:
        """Returns the entries of a tournament's log that record what somebody did."""

    def tournaments(self, entrant: str | None, before: str | None, limit: int) -> list[TournamentRecord]:
        """Returns listed tournaments, the latest first. Given an id, only those which that player started."""

    def tournaments_naming(self, player: PlayerRecord) -> list[str]:
        """Returns the ids of the tournaments that have something to erase about the player, or may have."""

    def has_assignments(self) -> bool: ...

    def hand_in_code(self, hand_in: str) -> bytes | None: ...

    def hand_in_matches(self, hand_in: str, before: str | None, limit: int) -> list[HandInMatch]:
        """Returns the latest first, starting after the match whose id is `before`."""

    def hand_in_match(self, hand_in: str, match_id: str) -> tuple[HandInMatch, str] | None:
        """Returns it with what the bot printed."""

    def history(self, after: int, limit: int) -> list[HistoryRow]:
        """Returns finished matches, unlisted ones too, from the first whose number is above `after`."""

    def in_use(self) -> set[str]:
        """Returns the ids of the rooms' latest matches, and of the tournaments that are not over."""

    def was_pruned(self, match_id: str) -> bool: ...

    def shrink(self) -> int:
        """Frees the space of pruned matches, and returns how many bytes of it went back to the disk.

        Commits go on meanwhile, but none of them may change or delete a finished match.
        """

    def close(self) -> None: ...
