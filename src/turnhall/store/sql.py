"""The queries and writes that the SQLite and PostgreSQL stores share.

A record is stored as encoded bytes, which SQL never looks into. Whatever a query selects by has a column or
a table of its own, which is written in the same commit as the record.
"""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import msgspec

from turnhall.engine.fingerprint import Fingerprint, with_fingerprint
from turnhall.store.coursework import (
    AssignmentRecord,
    CourseworkChanges,
    HandInMatch,
    HandInRecord,
    StoredCoursework,
    WorkerRecord,
)
from turnhall.store.finished import PackedMatch, pack_match, unpack_match, unpack_summary
from turnhall.store.interface import FINGERPRINT, Changes, DamagedData, HistoryRow, JournalEntry, StoreError
from turnhall.store.log_blocks import in_batches, raw_entries
from turnhall.store.records import (
    MatchRecord,
    MatchSummary,
    PlayerRecord,
    RoomRecord,
    StoredTournament,
    TournamentEntry,
    TournamentRecord,
)
from turnhall.store.webhook_events import OVERDUE, Backlog, WebhookChanges, WebhookEvent

encode, decode = msgspec.json.encode, msgspec.json.decode

T = TypeVar("T")
Write = tuple[str, Sequence[Sequence[object]]]
"""A write is a statement, with `?` for each value, and the rows to run it on."""

_PAGE_ROWS = 200
_PAGE_LOG_BYTES = 1024 * 1024

MATCH_COLUMNS = "summary, record, blocks, log"
EVENT_COLUMNS = ", ".join(WebhookEvent._fields)


class SqlStore(ABC):
    """The base of both stores. It has those methods of `Store` whose SQL is the same in both databases."""

    _stored_size = "length"
    """This SQL function gives the bytes that a value takes on disk."""

    @abstractmethod
    def _size(self) -> int:
        """Returns the bytes on disk that `_shrink` can reduce."""

    @abstractmethod
    def _shrink(self) -> None:
        """Frees the space of pruned matches, and deletes the mark `pruned` from the table `meta`."""

    @abstractmethod
    def _rows(self, query: str, values: Sequence[object] = ()) -> list[Any]: ...

    @abstractmethod
    def _log_part(self, number: int, log_bytes: int, offset: int, size: int) -> bytes | None:
        """Reads a part of a finished match's log. Returns None unless the log is still `log_bytes` long."""

    def _read(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        """Runs a query that selects one column, and returns its values."""
        return [value for (value,) in self._rows(query, values)]

    def _records(self, kind: type[T], query: str, values: Sequence[object] = ()) -> list[T]:
        """Runs a query that selects one column of JSON, and decodes its values."""
        return [decode(text, type=kind) for text in self._read(query, values)]

    def tournament(self, tournament_id: str, first: int = 0) -> StoredTournament | None:
        # The record and the log are read by one statement, so that they are of the same moment.
        found = self._read(_READ_TOURNAMENT, [tournament_id, tournament_id, first])
        # Unlike `map`, a comprehension lets other threads run while a long log is decoded.
        log = [decode(entry, type=TournamentEntry) for entry in found[1:]]
        return (decode(found[0], type=TournamentRecord), log) if found else None

    def acts_in(self, tournament_id: str) -> list[TournamentEntry]:
        query = "SELECT entry FROM tournament_log WHERE tournament = ? AND is_act ORDER BY position"
        return self._records(TournamentEntry, query, [tournament_id])

    def tournaments(self, entrant: str | None, before: str | None, limit: int) -> list[TournamentRecord]:
        filters = {_ENTERED_BY: entrant, _BEFORE_TOURNAMENT: before}
        return self._tournament_page("listed", filters, limit)

    def _tournament_page(
        self, where: str, filters: dict[str, str | None], limit: int
    ) -> list[TournamentRecord]:
        found = self._page(f"SELECT record FROM tournaments WHERE {where}", filters, limit)
        return [decode(record, type=TournamentRecord) for record in found]

    def tournaments_naming(self, *players: PlayerRecord) -> list[str]:
        found, before, names = set(), None, {player.id: player.name for player in players}
        while page := self._tournament_page("TRUE", {_BEFORE_TOURNAMENT: before}, _PAGE_ROWS):
            found |= {t.id for t in page if names.keys() & (*t.barred, *(one.id for one in t.people))}
            before = page[-1].id
        acts = self._rows("SELECT tournament, entry FROM tournament_log WHERE is_act")
        found |= {key for key, act in acts if _concerns(decode(act, type=TournamentEntry), names)}
        return sorted(found)

    def finished_match(self, match_id: str) -> MatchRecord | None:
        found = self._rows(f"SELECT {MATCH_COLUMNS} FROM finished_matches WHERE id = ?", [match_id])
        return unpack_match(*found[0]) if found else None

    def has_finished_match(self, match_id: str) -> bool:
        return bool(self._read("SELECT number FROM finished_matches WHERE id = ?", [match_id]))

    def open_match(self, match_id: str) -> PackedMatch | None:
        query = "SELECT number, summary, record, blocks, length(log) FROM finished_matches WHERE id = ?"
        if not (found := self._rows(query, [match_id])):
            return None
        number, summary, record, blocks, log_bytes = found[0]

        def read(offset: int, size: int) -> bytes:
            if (part := self._log_part(number, log_bytes, offset, size)) is None:
                raise StoreError("a match was rewritten or pruned while it was being read")
            return part

        return PackedMatch(summary, record, blocks, read)

    def finished_matches(
        self, game: str | None, before: str | None, limit: int, player_id: str | None = None
    ) -> list[MatchSummary]:
        table = "match_players JOIN finished_matches USING (number)" if player_id else "finished_matches"
        filters = {"player = ?": player_id, "game = ?": game, _BEFORE_MATCH: before}
        found = self._page(f"SELECT summary FROM {table} WHERE listed", filters, limit)
        return [unpack_summary(summary) for summary in found]

    def player_matches(self, player_id: str, before: str | None, limit: int) -> list[MatchSummary]:
        query = "SELECT summary FROM match_players JOIN finished_matches USING (number) WHERE TRUE"
        found = self._page(query, {"player = ?": player_id, _BEFORE_MATCH: before}, limit)
        return [unpack_summary(summary) for summary in found]

    def matches_of(self, player_id: str) -> Iterator[list[MatchRecord]]:
        before = None
        while page := self.player_matches(player_id, before, _PAGE_ROWS):
            matches = filter(None, (self.finished_match(summary.id) for summary in page))
            yield from in_batches(matches, lambda match: len(match.log), _PAGE_LOG_BYTES)
            before = page[-1].id

    def has_assignments(self) -> bool:
        return bool(self._read("SELECT id FROM assignments LIMIT 1"))

    def hand_in_code(self, hand_in: str) -> bytes | None:
        return next(iter(self._read("SELECT zip FROM hand_in_code WHERE id = ?", [hand_in])), None)

    def hand_in_matches(self, hand_in: str, before: str | None, limit: int) -> list[HandInMatch]:
        query = "SELECT record FROM hand_in_matches WHERE TRUE"
        found = self._page(query, {"hand_in = ?": hand_in, "match < ?": before}, limit, by="match")
        return [decode(record, type=HandInMatch) for record in found]

    def hand_in_match(self, hand_in: str, match_id: str) -> tuple[HandInMatch, str] | None:
        query = "SELECT record, output FROM hand_in_matches WHERE hand_in = ? AND match = ?"
        for record, output in self._rows(query, [hand_in, match_id]):
            return decode(record, type=HandInMatch), zlib.decompress(output).decode()
        return None

    def _coursework(self) -> StoredCoursework:
        return StoredCoursework(
            self._records(AssignmentRecord, "SELECT record FROM assignments"),
            self._records(HandInRecord, "SELECT record FROM hand_ins"),
            self._records(WorkerRecord, "SELECT record FROM workers"),
        )

    def webhook_backlog(self) -> dict[str, Backlog]:
        rows = self._rows("SELECT type, count(*), min(due) FROM webhook_events GROUP BY type")
        return {event_type: Backlog(events, first_due) for event_type, events, first_due in rows}

    def due_webhook_events(self, event_type: str, due: tuple[float, float], limit: int) -> list[WebhookEvent]:
        where = "type = ? AND due BETWEEN ? AND ? ORDER BY due, created LIMIT ?"
        return self._events(where, [event_type, *due, limit])

    def oldest_webhook_events(self, event_type: str, limit: int) -> list[str]:
        query = "SELECT id FROM webhook_events WHERE type = ? ORDER BY created LIMIT ?"
        return self._read(query, [event_type, limit])

    def webhook_events(self, after: str, limit: int) -> list[WebhookEvent]:
        return self._events("id > ? ORDER BY id LIMIT ?", [after, limit])

    def _events(self, where: str, values: Sequence[object]) -> list[WebhookEvent]:
        rows = self._rows(f"SELECT {EVENT_COLUMNS} FROM webhook_events WHERE {where}", values)
        return [WebhookEvent(*row) for row in rows]

    def history(self, after: int, limit: int) -> list[HistoryRow]:
        size = " + ".join(f"{self._stored_size}({name})" for name in MATCH_COLUMNS.split(", "))
        query = f"SELECT number, id, summary, {size} FROM finished_matches WHERE number > ?"
        rows = self._rows(f"{query} ORDER BY number LIMIT ?", [after, limit])
        return [
            HistoryRow(number, key, summary_unless_damaged(text), stored)
            for number, key, text, stored in rows
        ]

    def in_use(self) -> set[str]:
        matches = [room.match for room in self._records(RoomRecord, "SELECT record FROM rooms") if room.match]
        return {*matches, *self._read("SELECT id FROM tournaments WHERE live")}

    def was_pruned(self, match_id: str) -> bool:
        return bool(self._read("SELECT id FROM pruned_matches WHERE id = ?", [match_id]))

    def shrink(self) -> int:
        if not self._read("SELECT value FROM meta WHERE key = 'pruned'"):
            return 0
        before = self._size()
        self._shrink()
        return max(before - self._size(), 0)

    def _live_tournaments(self) -> list[StoredTournament]:
        live_ids = self._read("SELECT id FROM tournaments WHERE live ORDER BY number")
        return [found for found in map(self.tournament, live_ids) if found]

    def _page(self, query: str, filters: dict[str, str | None], limit: int, by: str = "number") -> list[Any]:
        """Adds to a query's WHERE each filter whose value is not None, and reads the latest rows first."""
        used = {clause: value for clause, value in filters.items() if value is not None}
        filtered = " AND ".join([query, *used])
        return self._read(f"{filtered} ORDER BY {by} DESC LIMIT ?", [*used.values(), limit])


def summary_unless_damaged(summary: bytes) -> MatchSummary | None:
    try:
        return unpack_summary(summary)
    except DamagedData:
        return None


def _concerns(act: TournamentEntry, names: Mapping[str, str]) -> bool:
    if act.about is None:  # An act of an older format has names in place of ids.
        return any(name == act.by or name in act.detail for name in names.values())
    return not names.keys().isdisjoint(act.about)


def indexed_players(summary: MatchSummary) -> set[str]:
    """Returns the ids under which a finished match is found in `match_players`."""
    return {player.id for player in summary.players if not player.bot}


def common_writes(changes: Changes) -> Iterator[Write]:
    """Yields the writes for all but the journal and the open rooms. Each can be repeated without harm."""
    if changes.matches:
        live = [(m.summary.id, encode(m)) for m in changes.matches if m.summary.result is None]
        over = [(m.summary, m) for m in changes.matches if m.summary.result is not None]
        yield upsert("live_matches"), live
        yield "DELETE FROM live_matches WHERE id = ?", [(summary.id,) for summary, _ in over]
        yield _SAVE_FINISHED, [(s.id, s.game, m.listed, *pack_match(m)) for s, m in over]
        yield _SAVE_PLAYER, [(player, s.id) for s, _ in over for player in indexed_players(s)]
    if changes.pruned:
        pruned = [(match_id,) for match_id in changes.pruned]
        yield f"DELETE FROM match_players WHERE number = {_NUMBER_OF_MATCH}", pruned
        yield "DELETE FROM finished_matches WHERE id = ?", pruned
        yield "DELETE FROM hand_in_matches WHERE match = ?", pruned
        yield "INSERT INTO pruned_matches VALUES (?) ON CONFLICT DO NOTHING", pruned
        yield "INSERT INTO meta VALUES (?, ?) ON CONFLICT DO NOTHING", [("pruned", "since it was shrunk")]
    yield "DELETE FROM rooms WHERE code = ?", [(code,) for code, room in changes.rooms.items() if not room]
    yield "DELETE FROM untold_ends WHERE match = ? AND player = ?", changes.told
    for table, records in (("accounts", changes.accounts), ("bans", changes.bans)):
        if records:
            yield upsert(table), [(key, encode(record)) for key, record in records.items()]
    for tournament in changes.tournaments.values():
        yield _SAVE_TOURNAMENT, [(tournament.id, tournament.live, not tournament.private, encode(tournament))]
        if tournament.started:
            yield _SAVE_ENTRANT, [(player.id, tournament.id) for player in tournament.players]
    yield _SAVE_ENTRY, [(*key, encode(entry), bool(entry.act)) for *key, entry in changes.tournament_log]
    if changes.coursework:
        yield from _coursework_writes(changes.coursework)
    if changes.webhooks:
        yield from _webhook_writes(changes.webhooks)


def _webhook_writes(changes: WebhookChanges) -> Iterator[Write]:
    yield "INSERT INTO webhook_events VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", changes.added
    postponed = [(event.due, event.failing_since, event.id) for event in changes.postponed]
    yield "UPDATE webhook_events SET due = ?, failing_since = ? WHERE id = ?", postponed
    yield "UPDATE webhook_events SET data = ? WHERE id = ?", [(e.data, e.id) for e in changes.rewritten]
    hastened = [(OVERDUE, event_type, OVERDUE) for event_type in changes.hastened]
    yield "UPDATE webhook_events SET due = ? WHERE type = ? AND due > ?", hastened
    yield "DELETE FROM webhook_events WHERE id = ?", [(key,) for key in changes.deleted]
    if changes.deleted_before:
        yield "DELETE FROM webhook_events WHERE created < ?", [(changes.deleted_before,)]


def _coursework_writes(changes: CourseworkChanges) -> Iterator[Write]:
    """Deletions come last, so that nothing is left of a hand-in that comes and goes in one commit."""
    yield "INSERT INTO hand_in_code VALUES (?, ?) ON CONFLICT DO NOTHING", list(changes.code.items())
    rows = [(m.hand_in, m.match, encode(m), zlib.compress(output.encode())) for m, output in changes.matches]
    yield "INSERT INTO hand_in_matches VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", rows
    tables: dict[str, Mapping[str, object]]
    tables = {"assignments": changes.assignments, "hand_ins": changes.hand_ins, "workers": changes.workers}
    for table, records in tables.items():
        yield upsert(table), [(key, encode(record)) for key, record in records.items() if record]
        yield f"DELETE FROM {table} WHERE id = ?", [(key,) for key, record in records.items() if not record]
    gone = [(key,) for key, record in changes.hand_ins.items() if not record]
    yield "DELETE FROM hand_in_code WHERE id = ?", gone
    yield "DELETE FROM hand_in_matches WHERE hand_in = ?", gone


def upsert(table: str, key: str = "id") -> str:
    insert = f"INSERT INTO {table} ({key}, record) VALUES (?, ?)"
    return f"{insert} ON CONFLICT ({key}) DO UPDATE SET record = excluded.record"


def fold_journal(live: Iterable[bytes], journal: Iterable[bytes]) -> tuple[dict[str, MatchRecord], int]:
    """Continues each live match with its entries in the journal, and counts all the journal's entries."""
    matches = {match.summary.id: match for match in (decode(text, type=MatchRecord) for text in live)}
    logs = {match_id: raw_entries(match.log) for match_id, match in matches.items()}
    length = 0
    for entries in map(msgspec.json.Decoder(list[JournalEntry]).decode, journal):
        length += sum([position != FINGERPRINT for _, position, _ in entries])
        for match_id, position, entry in entries:
            if match_id in logs and position == len(logs[match_id]):
                logs[match_id].append(entry)
            elif match_id in logs and position == FINGERPRINT:
                match = matches[match_id]
                match.fingerprints = with_fingerprint(match.fingerprints, decode(entry, type=Fingerprint))
    for match_id, log in logs.items():
        matches[match_id].log = msgspec.Raw(encode(log))
    return matches, length


_NUMBER_OF_MATCH = "(SELECT number FROM finished_matches WHERE id = ?)"
_BEFORE_MATCH = f"number < {_NUMBER_OF_MATCH}"
_BEFORE_TOURNAMENT = "number < (SELECT number FROM tournaments WHERE id = ?)"
_ENTERED_BY = "id IN (SELECT tournament FROM entrants WHERE account = ?)"
_SAVE_PLAYER = f"INSERT INTO match_players VALUES (?, {_NUMBER_OF_MATCH}) ON CONFLICT DO NOTHING"
_SAVE_ENTRANT = "INSERT INTO entrants VALUES (?, ?) ON CONFLICT DO NOTHING"
_SAVE_ENTRY = """
    INSERT INTO tournament_log VALUES (?, ?, ?, ?)
    ON CONFLICT (tournament, position) DO UPDATE SET entry = excluded.entry
"""
_SAVE_TOURNAMENT = """
    INSERT INTO tournaments (id, live, listed, record) VALUES (?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET live = excluded.live, record = excluded.record
"""
_SAVE_FINISHED = f"""
    INSERT INTO finished_matches (id, game, listed, {MATCH_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE
    SET summary = excluded.summary, record = excluded.record, blocks = excluded.blocks, log = excluded.log
"""
_READ_TOURNAMENT = """
    SELECT text FROM (
        SELECT -1 AS position, record AS text FROM tournaments WHERE id = ?
        UNION ALL SELECT position, entry FROM tournament_log WHERE tournament = ? AND position >= ?
    ) AS parts ORDER BY position
"""
