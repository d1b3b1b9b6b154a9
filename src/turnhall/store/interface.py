"""What the hall asks of a store: what one commit writes, what a start loads, and what can be looked up."""

from collections.abc import Iterator
from typing import Protocol

import msgspec

from turnhall.engine.errors import Code, Refused
from turnhall.engine.log import Entry
from turnhall.store.coursework import CourseworkChanges, HandInMatch, StoredCoursework
from turnhall.store.records import (
    AccountRecord,
    BanRecord,
    MatchRecord,
    MatchSummary,
    Outcome,
    PlayerRecord,
    RoomRecord,
    Ruling,
    StoredTournament,
    TournamentEntry,
    TournamentRecord,
)
from turnhall.store.webhook_events import Backlog, WebhookChanges, WebhookEvent


class StoreError(Exception):
    """The store cannot be opened, read or written. The message says why."""


class DamagedData(StoreError):
    """The store works, but the bytes that it returned cannot be decoded."""


def store_away() -> Refused:
    """Returns the refusal that a client gets in place of a StoreError."""
    return Refused(Code.UNAVAILABLE, "the store cannot be read just now; try again shortly")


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
    webhooks: WebhookChanges | None = None

    def to_webhooks(self) -> WebhookChanges:
        self.webhooks = self.webhooks or WebhookChanges()
        return self.webhooks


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

    def tournaments_naming(self, *players: PlayerRecord) -> list[str]:
        """Returns the ids of the tournaments that have something to erase about any of these, or may have."""

    def has_assignments(self) -> bool: ...

    def hand_in_code(self, hand_in: str) -> bytes | None: ...

    def hand_in_matches(self, hand_in: str, before: str | None, limit: int) -> list[HandInMatch]:
        """Returns the latest first, starting after the match whose id is `before`."""

    def hand_in_match(self, hand_in: str, match_id: str) -> tuple[HandInMatch, str] | None:
        """Returns it with what the bot printed."""

    def webhook_backlog(self) -> dict[str, Backlog]:
        """Returns it by type, for the types of which any event waits."""

    def due_webhook_events(self, event_type: str, due: tuple[float, float], limit: int) -> list[WebhookEvent]:
        """Returns those that are due between two times, the longest overdue and then the oldest first."""

    def oldest_webhook_events(self, event_type: str, limit: int) -> list[str]:
        """Returns their ids."""

    def webhook_events(self, after: str, limit: int) -> list[WebhookEvent]:
        """Returns waiting events of any type, from the first whose id is above `after`."""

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
