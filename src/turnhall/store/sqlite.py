"""The default store: one SQLite file in a folder that one process owns."""

import secrets
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import filelock
import msgspec

from turnhall.store.migrate import migrate, migrations
from turnhall.store.records import (
    AccountRecord,
    Changes,
    JournalEntry,
    MatchRecord,
    MatchSummary,
    RoomRecord,
    Snapshot,
    StoredTournament,
    StoreError,
    TournamentEntry,
    TournamentRecord,
)

_encode = msgspec.json.Encoder().encode
_decode_entries = msgspec.json.Decoder(list[JournalEntry]).decode
_decode_log = msgspec.json.Decoder(list[msgspec.Raw]).decode
_decode_match = msgspec.json.Decoder(MatchRecord).decode
_decode_account = msgspec.json.Decoder(AccountRecord).decode
_decode_tournament = msgspec.json.Decoder(TournamentRecord).decode
_decode_entry = msgspec.json.Decoder(TournamentEntry).decode
_decode_room = msgspec.json.Decoder(RoomRecord).decode
_decode_summary = msgspec.json.Decoder(MatchSummary).decode


class SqliteStore:
    def __init__(self, folder: Path) -> None:
        self._reading = threading.Lock()
        try:
            with ExitStack() as opened:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                opened.enter_context(filelock.FileLock(folder / "lock", timeout=0, thread_local=False))
                path = folder / "turnhall.sqlite"
                if not path.exists():
                    path.touch(
                        mode=0o600
                    )  # it holds seeds and the secret; SQLite's side files follow its mode
                self._writer = opened.enter_context(closing(sqlite3.connect(path, check_same_thread=False)))
                self._prepare()
                self._reader = opened.enter_context(closing(sqlite3.connect(path, check_same_thread=False)))
                self._opened = opened.pop_all()
        except filelock.Timeout:
            raise StoreError(f"the data folder {folder} is in use by another Turnhall process") from None
        except (OSError, sqlite3.Error, StoreError) as error:
            raise StoreError(f"cannot open the data folder {folder}: {error}") from error

    def _prepare(self) -> None:
        db = self._writer
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA fullfsync = ON")  # on macOS a plain fsync stops at the drive's cache
        migrate(db, migrations())
        db.execute("PRAGMA journal_mode = WAL")
        with db:
            db.execute("INSERT OR IGNORE INTO meta VALUES ('secret', ?)", (secrets.token_hex(32),))

    def close(self) -> None:
        self._opened.close()

    def load(self) -> Snapshot:
        rooms = [_decode_room(record) for record in self._read("SELECT record FROM rooms")]
        live = map(_decode_match, self._read("SELECT record FROM live_matches"))
        matches = {match.summary.id: match for match in live}
        logs = {match_id: _decode_log(match.log) for match_id, match in matches.items()}
        journal_length = 0
        for entries in map(_decode_entries, self._read("SELECT entries FROM journal ORDER BY number")):
            journal_length += len(entries)
            for match_id, position, entry in entries:
                if match_id in logs and position == len(logs[match_id]):
                    logs[match_id].append(entry)
        for match_id, log in logs.items():
            matches[match_id].log = msgspec.Raw(_encode(log))
        for room in rooms:
            if room.match and room.match not in matches and (last := self.finished_match(room.match)):
                matches[room.match] = last
        (secret,) = self._read("SELECT value FROM meta WHERE key = 'secret'")
        accounts = [_decode_account(record) for record in self._read("SELECT record FROM accounts")]
        live_ids = self._read("SELECT id FROM tournaments WHERE live ORDER BY number")
        tournaments = [found for found in map(self.tournament, live_ids) if found]
        return Snapshot(rooms, matches, accounts, tournaments, journal_length, secret)

    def commit(self, changes: Changes) -> None:
        try:
            with self._writer as db:
                if changes.trim_journal:
                    db.execute("DELETE FROM journal")
                elif changes.journal:
                    db.execute("INSERT INTO journal (entries) VALUES (?)", (_encode(changes.journal),))
                for match in changes.matches:
                    self._save_match(match)
                for code, room in changes.rooms.items():
                    if room is None:
                        db.execute("DELETE FROM rooms WHERE code = ?", (code,))
                    else:
                        db.execute(_SAVE_ROOM, (code, _encode(room)))
                for account in changes.accounts.values():
                    db.execute(_SAVE_ACCOUNT, (account.id, _encode(account)))
                for tournament in changes.tournaments.values():
                    self._save_tournament(tournament)
                for tournament_id, position, entry in changes.tournament_log:
                    db.execute(_SAVE_ENTRY, (tournament_id, position, _encode(entry)))
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error

    def _save_match(self, match: MatchRecord) -> None:
        db, summary = self._writer, match.summary
        if summary.result is None:
            db.execute("INSERT OR REPLACE INTO live_matches VALUES (?, ?)", (summary.id, _encode(match)))
        else:
            db.execute("DELETE FROM live_matches WHERE id = ?", (summary.id,))
            db.execute(
                _SAVE_FINISHED, (summary.id, summary.game, match.listed, _encode(summary), _encode(match))
            )

    def _save_tournament(self, tournament: TournamentRecord) -> None:
        self._writer.execute(_SAVE_TOURNAMENT, (tournament.id, tournament.live, _encode(tournament)))
        if tournament.started:
            entrants = [(entrant.id, tournament.id) for entrant in tournament.entrants]
            self._writer.executemany("INSERT OR IGNORE INTO entrants VALUES (?, ?)", entrants)

    def tournament(self, tournament_id: str) -> StoredTournament | None:
        # One statement, so that the record and the log are of one moment.
        found = self._read(_READ_TOURNAMENT, [tournament_id] * 2)
        return (
            (_decode_tournament(found[0]), [_decode_entry(entry) for entry in found[1:]]) if found else None
        )

    def tournaments(self, entrant: str | None, before: str | None, limit: int) -> list[TournamentRecord]:
        filters = {"id IN (SELECT tournament FROM entrants WHERE account = ?)": entrant}
        return [
            _decode_tournament(row) for row in self._page("record", "tournaments", filters, before, limit)
        ]

    def finished_match(self, match_id: str) -> MatchRecord | None:
        found = self._read("SELECT record FROM finished_matches WHERE id = ?", [match_id])
        return _decode_match(found[0]) if found else None

    def finished_matches(self, game: str | None, before: str | None, limit: int) -> list[MatchSummary]:
        found = self._page("summary", "finished_matches", {"game = ?": game}, before, limit, "listed")
        return [_decode_summary(summary) for summary in found]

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
        query = (
            f"SELECT {column} FROM {table} WHERE {' AND '.join([always, *used])} ORDER BY number DESC LIMIT ?"
        )
        return self._read(query, [*used.values(), limit])

    def _read(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        try:
            with self._reading:
                return [value for (value,) in self._reader.execute(query, values)]
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error


_SAVE_ROOM = "INSERT INTO rooms VALUES (?, ?) ON CONFLICT (code) DO UPDATE SET record = excluded.record"
_SAVE_ACCOUNT = "INSERT INTO accounts VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET record = excluded.record"
_SAVE_ENTRY = "INSERT OR IGNORE INTO tournament_log VALUES (?, ?, ?)"
_SAVE_TOURNAMENT = """
    INSERT INTO tournaments (id, live, record) VALUES (?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET live = excluded.live, record = excluded.record
"""
_READ_TOURNAMENT = """
    SELECT text FROM (
        SELECT -1 AS position, record AS text FROM tournaments WHERE id = ?
        UNION ALL SELECT position, entry FROM tournament_log WHERE tournament = ?
    ) ORDER BY position
"""
_SAVE_FINISHED = """
    INSERT INTO finished_matches (id, game, listed, summary, record) VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (id) DO NOTHING
"""
