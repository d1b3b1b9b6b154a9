"""What the SQLite and PostgreSQL stores share: the tables of all that is not owned by one node."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import msgspec

from turnhall.engine.fingerprint import Fingerprint, with_fingerprint
from turnhall.store.finished import PackedMatch, PlainMatch, pack_match, unpack_match, unpack_summary
from turnhall.store.records import (
    FINGERPRINT,
    AccountRecord,
    BanRecord,
    Changes,
    HistoryRow,
    JournalEntry,
    MatchRecord,
    MatchSummary,
    PlayerRecord,
    RoomRecord,
    StoredMatch,
    StoredTournament,
    StoreError,
    TournamentEntry,
    TournamentRecord,
)

encode = msgspec.json.Encoder().encode
decode_account = msgspec.json.Decoder(AccountRecord).decode
decode_ban = msgspec.json.Decoder(BanRecord).decode
decode_match = msgspec.json.Decoder(MatchRecord).decode
decode_room = msgspec.json.Decoder(RoomRecord).decode
_decode_entries = msgspec.json.Decoder(list[JournalEntry]).decode
_decode_entry = msgspec.json.Decoder(TournamentEntry).decode
_decode_fingerprint = msgspec.json.Decoder(Fingerprint).decode
_decode_log = msgspec.json.Decoder(list[msgspec.Raw]).decode
_decode_tournament = msgspec.json.Decoder(TournamentRecord).decode

Write = tuple[str, Sequence[Sequence[object]]]
"""A statement, with `?` for each value, and the rows to run it on."""

_SCANNED_ROWS = 20_000
"""A search through history goes in steps, so that other readers get their turn."""
_PAGE_MATCHES = 200
_PAGE_LOG_BYTES = 1024 * 1024

MATCH_COLUMNS = "summary, record, blocks, log"


class SqlStore(ABC):
    """The queries that are the same in both databases."""

    _stored_size = "length"
    """The SQL function for the bytes that a value takes."""

    @abstractmethod
    def _size(self) -> int:
        """The bytes on disk that `_shrink` can reduce."""

    @abstractmethod
    def _shrink(self) -> None:
        """Frees the space of pruned matches, and deletes the mark `pruned` from the table `meta`."""

    @abstractmethod
    def _rows(self, query: str, values: Sequence[object] = ()) -> list[Any]: ...

    @abstractmethod
    def _slice(self, column: str, number: int, whole: int, offset: int, size: int) -> bytes | None:
        """A part of one value of a finished match, if that value still has `whole` bytes."""

    def _read(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        """The one column of each row."""
        return [value for (value,) in self._rows(query, values)]

    def tournament(self, tournament_id: str, first: int = 0) -> StoredTournament | None:
        # One statement, so that the record and the log are of one moment.
        found = self._read(_READ_TOURNAMENT, [tournament_id, tournament_id, first])
        log = [_decode_entry(entry) for entry in found[1:]]  # `map` would never let another thread run
        return (_decode_tournament(found[0]), log) if found else None

    def acts_in(self, tournament_id: str) -> list[TournamentEntry]:
        return [*map(_decode_entry, self._read(_READ_ACTS, [tournament_id, b'"act":']))]

    def tournaments(self, entrant: str | None, before: str | None, limit: int) -> list[TournamentRecord]:
        filters = {"id IN (SELECT tournament FROM entrants WHERE account = ?)": entrant}
        return [*map(_decode_tournament, self._page("record", "tournaments", filters, before, limit))]

    def tournaments_naming(self, player: PlayerRecord) -> list[str]:
        return self._read(_TOURNAMENTS_NAMING, [encode(player.id), encode(player.name)[1:-1]])

    def finished_match(self, match_id: str) -> MatchRecord | None:
        found = self._rows(f"SELECT {MATCH_COLUMNS} FROM finished_matches WHERE id = ?", [match_id])
        return unpack_match(*found[0]) if found else None

    def has_finished_match(self, match_id: str) -> bool:
        return bool(self._read("SELECT number FROM finished_matches WHERE id = ?", [match_id]))

    def open_match(self, match_id: str) -> StoredMatch | None:
        if not (found := self._rows(_OPEN_MATCH, [match_id])):
            return None
        number, summary, record, blocks, size = found[0]
        if blocks is None:
            return PlainMatch(match_id, size, partial(self._part, "record", number, size))
        return PackedMatch(summary, record, blocks, partial(self._part, "log", number, size))

    def _part(self, column: str, number: int, whole: int, offset: int, size: int) -> bytes:
        part = self._slice(column, number, whole, offset, size)
        if part is None:
            raise StoreError("a match was rewritten or pruned while it was being read")
        return part

    def finished_matches(self, game: str | None, before: str | None, limit: int) -> list[MatchSummary]:
        found = self._page("summary", "finished_matches", {"game = ?": game}, before, limit, "listed")
        return [unpack_summary(summary) for summary in found]

    def matches_of(self, player_id: str) -> Iterator[list[MatchRecord]]:
        """An index by player would cost every match, for a search that is rare."""
        (last,) = self._read("SELECT coalesce(max(number), 0) FROM finished_matches")
        seat, after = encode(player_id), 0
        while after < last:
            found = self._rows(_MATCHES_NAMING, [after, after + _SCANNED_ROWS, seat, _PAGE_MATCHES])
            summaries = [unpack_summary(summary) for _, summary in found]  # the id may be another's name
            yield from self._in_pages([s.id for s in summaries if any(p.id == player_id for p in s.players)])
            after = found[-1][0] if found else after + _SCANNED_ROWS

    def _in_pages(self, match_ids: list[str]) -> Iterator[list[MatchRecord]]:
        page, size = [], 0
        for match in filter(None, map(self.finished_match, match_ids)):
            page.append(match)
            if (size := size + len(match.log)) >= _PAGE_LOG_BYTES:
                yield page
                page, size = [], 0
        if page:
            yield page

    def history(self, after: int, limit: int) -> list[HistoryRow]:
        size = " + ".join(f"coalesce({self._stored_size}({name}), 0)" for name in MATCH_COLUMNS.split(", "))
        query = (
            f"SELECT number, summary, {size} FROM finished_matches WHERE number > ? ORDER BY number LIMIT ?"
        )
        return [
            HistoryRow(row[0], unpack_summary(row[1]), row[2]) for row in self._rows(query, [after, limit])
        ]

    def in_use(self) -> set[str]:
        matches = [decode_room(record).match for record in self._read("SELECT record FROM rooms")]
        return {*filter(None, matches), *self._read("SELECT id FROM tournaments WHERE live")}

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

    def _page(
        self,
        column: str,
        table: str,
        filters: dict[str, str | None],
        before: str | None,
        limit: int,
        always: str = "TRUE",
    ) -> list[Any]:
        """The latest rows first. A filter whose value is None is left out."""
        filters = {**filters, f"number < (SELECT number FROM {table} WHERE id = ?)": before}
        used = {clause: value for clause, value in filters.items() if value is not None}
        where = " AND ".join([always, *used])
        query = f"SELECT {column} FROM {table} WHERE {where} ORDER BY number DESC LIMIT ?"
        return self._read(query, [*used.values(), limit])


def common_writes(changes: Changes) -> Iterator[Write]:
    """All but the journal and open rooms. Each can be repeated without harm."""
    if changes.matches:
        live = [(m.summary.id, encode(m)) for m in changes.matches if m.summary.result is None]
        over = [(m.summary, m) for m in changes.matches if m.summary.result is not None]
        yield upsert("live_matches"), live
        yield "DELETE FROM live_matches WHERE id = ?", [(summary.id,) for summary, _ in over]
        yield _SAVE_FINISHED, [(s.id, s.game, m.listed, *pack_match(m)) for s, m in over]
    if changes.pruned:
        pruned = [(match_id,) for match_id in changes.pruned]
        yield "DELETE FROM finished_matches WHERE id = ?", pruned
        yield "INSERT INTO pruned_matches VALUES (?) ON CONFLICT DO NOTHING", pruned
        yield "INSERT INTO meta VALUES (?, ?) ON CONFLICT DO NOTHING", [("pruned", "since it was shrunk")]
    if changes.rooms:
        yield (
            "DELETE FROM rooms WHERE code = ?",
            [(code,) for code, room in changes.rooms.items() if not room],
        )
    for table, records in (("accounts", changes.accounts), ("bans", changes.bans)):
        if records:
            yield upsert(table), [(key, encode(record)) for key, record in records.items()]
    for tournament in changes.tournaments.values():
        yield _SAVE_TOURNAMENT, [(tournament.id, tournament.live, encode(tournament))]
        if tournament.started:
            yield _SAVE_ENTRANT, [(entrant.id, tournament.id) for entrant in tournament.entrants]
    if changes.tournament_log:
        yield _SAVE_ENTRY, [(key, position, encode(entry)) for key, position, entry in changes.tournament_log]


def upsert(table: str, key: str = "id") -> str:
    insert = f"INSERT INTO {table} ({key}, record) VALUES (?, ?)"
    return f"{insert} ON CONFLICT ({key}) DO UPDATE SET record = excluded.record"


def fold_journal(live: Iterable[bytes], journal: Iterable[bytes]) -> tuple[dict[str, MatchRecord], int]:
    """These live matches, each continued by its entries, and the length of the journal."""
    matches = {match.summary.id: match for match in map(decode_match, live)}
    logs = {match_id: _decode_log(match.log) for match_id, match in matches.items()}
    length = 0
    for entries in map(_decode_entries, journal):
        length += sum([position != FINGERPRINT for _, position, _ in entries])
        for match_id, position, entry in entries:
            if match_id in logs and position == len(logs[match_id]):
                logs[match_id].append(entry)
            elif match_id in logs and position == FINGERPRINT:
                match = matches[match_id]
                match.fingerprints = with_fingerprint(match.fingerprints, _decode_fingerprint(entry))
    for match_id, log in logs.items():
        matches[match_id].log = msgspec.Raw(encode(log))
    return matches, length


_SAVE_ENTRANT = "INSERT INTO entrants VALUES (?, ?) ON CONFLICT DO NOTHING"
_SAVE_ENTRY = """
    INSERT INTO tournament_log VALUES (?, ?, ?)
    ON CONFLICT (tournament, position) DO UPDATE SET entry = excluded.entry
"""
_SAVE_TOURNAMENT = """
    INSERT INTO tournaments (id, live, record) VALUES (?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET live = excluded.live, record = excluded.record
"""
_SAVE_FINISHED = f"""
    INSERT INTO finished_matches (id, game, listed, {MATCH_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE
    SET summary = excluded.summary, record = excluded.record, blocks = excluded.blocks, log = excluded.log
"""
_OPEN_MATCH = """
    SELECT number, summary, CASE WHEN blocks IS NOT NULL THEN record END, blocks,
        coalesce(length(log), length(record))
    FROM finished_matches WHERE id = ?
"""
_READ_TOURNAMENT = """
    SELECT text FROM (
        SELECT -1 AS position, record AS text FROM tournaments WHERE id = ?
        UNION ALL SELECT position, entry FROM tournament_log WHERE tournament = ? AND position >= ?
    ) AS parts ORDER BY position
"""
_READ_ACTS = "SELECT entry FROM tournament_log WHERE tournament = ? AND instr(entry, ?) > 0 ORDER BY position"
_MATCHES_NAMING = """
    SELECT number, summary FROM finished_matches WHERE number > ? AND number <= ? AND instr(summary, ?) > 0
    ORDER BY number LIMIT ?
"""
_TOURNAMENTS_NAMING = """
    SELECT id FROM tournaments WHERE instr(record, ?) > 0
    UNION SELECT tournament FROM tournament_log WHERE instr(entry, ?) > 0
"""
