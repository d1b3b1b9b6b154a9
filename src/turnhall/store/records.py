"""The stored form of rooms and matches, and the interface to a store.

These structs are the data format: a field may be added with a default, but never renamed or removed
without a migration.
"""

from typing import Any, Protocol

import msgspec

from turnhall.engine.result import Result
from turnhall.engine.setup import Setup


class StoreError(Exception):
    """The store cannot be opened, read or written. The message says why."""


class PlayerRecord(msgspec.Struct, omit_defaults=True, gc=False):
    id: str
    name: str
    bot: str | None = None
    fleeting: bool = False
    """Whether the player came by a wire on which there is no way back."""


class MemberRecord(msgspec.Struct, omit_defaults=True):
    player: PlayerRecord
    ready: bool = False
    rematch: bool = False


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


class MatchSummary(msgspec.Struct, omit_defaults=True):
    """What a list of matches shows. Times are Unix seconds."""

    id: str
    game: str
    players: list[PlayerRecord]
    started: float
    ended: float | None = None
    result: Result | None = None


class MatchRecord(msgspec.Struct):
    summary: MatchSummary
    room: str
    listed: bool
    setup: Setup
    log: msgspec.Raw = msgspec.Raw(b"[]")
    """A JSON array of entries."""


JournalEntry = tuple[str, int, msgspec.Raw]
"""A match's id, a position in its log, and the entry. The position makes a repeated write harmless."""


class Changes(msgspec.Struct):
    """One commit: all of it lasts, or none."""

    journal: list[JournalEntry] = []
    matches: list[MatchRecord] = []
    rooms: dict[str, RoomRecord | None] = {}
    """None deletes."""
    trim_journal: bool = False
    """Whether `matches` has the whole log of every live match that the journal mentions."""


class Snapshot(msgspec.Struct):
    rooms: list[RoomRecord]
    matches: dict[str, MatchRecord]
    """The live matches, and each room's last finished one."""
    journal_length: int
    secret: str


class Store(Protocol):
    """Every method blocks. One thread at a time commits, and any thread may read meanwhile."""

    def load(self) -> Snapshot: ...

    def commit(self, changes: Changes) -> None:
        """Return once the changes would survive a power cut. A failed commit may be tried again."""

    def finished_match(self, match_id: str) -> MatchRecord | None: ...

    def finished_matches(self, game: str | None, before: str | None, limit: int) -> list[MatchSummary]:
        """Listed matches, the latest first, starting after the one whose id is `before`."""

    def close(self) -> None: ...
