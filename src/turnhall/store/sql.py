"""What the SQLite and PostgreSQL stores share: the tables of all that is not owned by one node."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from turnhall.engine.fingerprint import Fingerprint, with_fingerprint
from turnhall.store.records import (
    FINGERPRINT,
    AccountRecord,
    BanRecord,
    Changes,
    JournalEntry,
    MatchRecord,
    MatchSummary,
    PlayerRecord,
    RoomRecord,
    StoredTournament,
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
_decode_summary = msgspec.json.Decoder(MatchSummary).decode
_decode_tournament = msgspec.json.Decoder(TournamentRecord).decode

Write = tuple[str, Sequence[Sequence[object]]]
"""A statement, with `?` for each value, and the rows to run it on."""

_SCANNED_ROWS = 20_000
"""A search through history goes in steps, so that other readers get their turn."""
_PAGE_MATCHES = 200


class SqlStore(ABC):
    @abstractmethod
    def _read(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        """The one column of each row."""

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
        found = self._read("SELECT record FROM finished_matches WHERE id = ?", [match_id])
        return decode_match(found[0]) if found else None

    def finished_matches(self, game: str | None, before: str | None, limit: int) -> list[MatchSummary]:
        found = self._page("summary", "finished_matches", {"game = ?": game}, before, limit, "listed")
        return [_decode_summary(summary) for summary in found]

    def matches_of(self, player_id: str) -> Iterator[list[MatchRecord]]:
        """An index by player would cost every match, for a search that is rare."""
        (last,) = self._read("SELECT coalesce(max(number), 0) FROM finished_matches")
        seat, after = b'"id":%b,"name":' % encode(player_id), 0
        while after < last:
            found = self._read(_MATCHES_NAMING, [after, after + _SCANNED_ROWS, seat, _PAGE_MATCHES])
            if found:
                query = f"SELECT record FROM finished_matches WHERE number IN ({','.join(map(str, found))})"
                yield [decode_match(record) for record in self._read(query)]
            after = found[-1] if found else after + _SCANNED_ROWS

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
        yield _SAVE_FINISHED, [(s.id, s.game, m.listed, encode(s), encode(m)) for s, m in over]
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
_SAVE_FINISHED = """
    INSERT INTO finished_matches (id, game, listed, summary, record) VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET summary = excluded.summary, record = excluded.record
"""
_READ_TOURNAMENT = """
    SELECT text FROM (
        SELECT -1 AS position, record AS text FROM tournaments WHERE id = ?
        UNION ALL SELECT position, entry FROM tournament_log WHERE tournament = ? AND position >= ?
    ) AS parts ORDER BY position
"""
_READ_ACTS = "SELECT entry FROM tournament_log WHERE tournament = ? AND instr(entry, ?) > 0 ORDER BY position"
_MATCHES_NAMING = """
    SELECT number FROM finished_matches WHERE number > ? AND number <= ? AND instr(summary, ?) > 0
    ORDER BY number LIMIT ?
"""
_TOURNAMENTS_NAMING = """
    SELECT id FROM tournaments WHERE instr(record, ?) > 0
    UNION SELECT tournament FROM tournament_log WHERE instr(entry, ?) > 0
"""
