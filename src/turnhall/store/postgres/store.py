"""One node's store. It writes under its lease, and `load` takes its share of what has no owner."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import asyncpg
import msgspec

from turnhall import limits
from turnhall.engine.commands import Abort
from turnhall.store.finished import unpack_match
from turnhall.store.postgres.database import Connection, Database, numbered
from turnhall.store.postgres.lease import Lease
from turnhall.store.records import (
    Changes,
    MatchRecord,
    Outcome,
    QueueChanges,
    RatedSnapshot,
    RoomRecord,
    Ruling,
    Snapshot,
    StoreError,
)
from turnhall.store.sql import (
    MATCH_COLUMNS,
    SqlStore,
    Write,
    common_writes,
    decode_account,
    decode_ban,
    decode_room,
    encode,
    fold_journal,
)

_decode_outcome = msgspec.json.Decoder(Outcome).decode
_decode_ruling = msgspec.json.Decoder(Ruling).decode

_JUST_ENDED_SECONDS = 15
_LOST = "this node has lost its lease"


class Share(NamedTuple):
    """Which of the rooms without an owner a node takes, and how many at a time."""

    place: int = 0
    of: int = 1
    rooms: int | None = None


_ALL = Share()


class PostgresStore(SqlStore):
    """The Store of a cluster's node."""

    _stored_size = "pg_column_size"

    def __init__(self, url: str) -> None:
        self._database = Database(url)
        with ExitStack() as undo:
            undo.callback(self._database.close)
            self.lease = Lease(self._database)
            (self.secret,) = self._read("SELECT value FROM meta WHERE key = 'secret'")
            undo.pop_all()
        self._attempt: Changes | None = None
        self._commits = 0
        self._version = 0
        self._coordinates = False
        self._last_taken: list[str] = []

    def close(self) -> None:
        self.lease.resign()
        self._database.close()

    def _rows(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        return self._database.read(numbered(query), values).result()

    def _slice(self, column: str, number: int, whole: int, offset: int, size: int) -> bytes | None:
        query = (
            f"SELECT substr({column}, ?, ?) FROM finished_matches WHERE number = ? AND length({column}) = ?"
        )
        return next(iter(self._read(query, [offset + 1, size, number, whole])), None)

    # Writing.

    def commit(self, changes: Changes) -> None:
        """Each commit has a number, so one whose answer was lost is not made twice."""
        if changes is not self._attempt:
            self._attempt, self._commits = changes, self._commits + 1
        token, number = self.lease.token, self._commits
        journal = encode(changes.journal) if changes.journal and not changes.trim_journal else None
        writes = [(statement, rows) for statement, rows in self._writes(changes) if rows]

        async def is_made(db: Connection) -> bool:
            made: int | None = await db.fetchval(_HOLD_LEASE, token)
            if made is None:
                raise StoreError(_LOST)
            return made >= number

        async def seal(db: Connection) -> None:
            if not await db.fetchval(_SEAL, token, number, journal) and await is_made(db) and writes:
                raise StoreError("an earlier attempt has made this commit meanwhile")

        async def write_all(db: Connection) -> None:
            async with db.transaction():
                if not await is_made(db):
                    for statement, rows in writes:
                        await db.executemany(numbered(statement), rows)
                    await seal(db)  # last, as it holds up the lease's beats

        # Most groups are only moves, and take one round trip.
        self._database.write(write_all if writes else seal).result()

    def _writes(self, changes: Changes) -> Iterator[Write]:
        token = self.lease.token
        if changes.trim_journal:
            yield "DELETE FROM journal WHERE node = ?", [(token,)]
        yield from common_writes(changes)
        yield SAVE_ROOM, [room_row(room, token) for room in changes.rooms.values() if room]
        if changes.queue:
            yield from _queue_writes(changes.queue, token)

    def old_copies(self) -> str:
        return "PostgreSQL keeps the old text in its files and its WAL until it reuses that space."

    def _size(self) -> int:
        (size,) = self._read("SELECT pg_total_relation_size('finished_matches')")
        return int(size)

    def _shrink(self) -> None:
        """This frees the space for new rows. VACUUM FULL would return it too, but stop play meanwhile."""

        async def vacuum(db: Connection) -> None:
            await db.execute("VACUUM finished_matches")
            await db.execute("DELETE FROM meta WHERE key = 'pruned'")

        self._database.long_job(vacuum).result()

    # Loading.

    def load(self, share: Share | None = _ALL) -> Snapshot:
        """Call it again only once all that the last call returned has been acted on, and that committed.

        Without a share, it takes neither rooms nor the coordinator's role.
        """
        try:
            return self._load(share)
        except msgspec.DecodeError as error:
            raise StoreError(f"the data in the database is damaged, so restore a backup: {error}") from error

    def _load(self, share: Share | None) -> Snapshot:
        snapshot = Snapshot(self.secret, [], [], [], {}, None)
        is_coordinator = self._database.write(lambda db: self._take_share(db, share, snapshot)).result()
        version = self._version
        if not self._coordinates:  # after that, its memory is ahead of these tables
            for version, is_ban, record in self._database.read(_PEOPLE, [self._version]).result():  # noqa: B007
                if is_ban:
                    snapshot.bans.append(decode_ban(record))
                else:
                    snapshot.accounts.append(decode_account(record))
            snapshot.rated = self._rated() if is_coordinator else None
        if is_coordinator:
            snapshot.outcomes = [
                *map(_decode_outcome, self._read("SELECT record FROM outcomes ORDER BY number"))
            ]
        self._version, self._coordinates = version, is_coordinator
        self._last_taken = [room.code for room in snapshot.rooms]
        return snapshot

    async def _take_share(self, db: Connection, share: Share | None, snapshot: Snapshot) -> bool:
        """Returns whether this node is the coordinator."""
        if share is None:
            return self._coordinates
        token = self.lease.token
        if self._last_taken:
            await db.execute(_ARRIVED, token, self._last_taken)
        is_coordinator = self._coordinates or await _become_coordinator(db, token)
        await db.execute(_TAKE_ROOMS, token, is_coordinator, share.of, share.place)
        snapshot.rooms = [decode_room(record) for (record,) in await db.fetch(_ARRIVING, token, share.rooms)]
        if match_ids := [room.match for room in snapshot.rooms if room.match and room.played]:
            snapshot.matches = await self._take_matches(db, match_ids)
        snapshot.rulings = {number: _decode_ruling(text) for number, text in await db.fetch(_RULINGS, token)}
        return is_coordinator

    async def _take_matches(self, db: Connection, match_ids: list[str]) -> dict[str, MatchRecord]:
        """The live ones are stored whole again, so that their last owners' journals can go."""
        live = await db.fetch("SELECT record FROM live_matches WHERE id = ANY($1)", match_ids)
        journal = await db.fetch(_LEFT_JOURNALS) if live else []
        matches, _ = fold_journal((row[0] for row in live), (row[0] for row in journal))
        if journal:
            await db.execute(_REWRITE, self.lease.token, list(matches), [*map(encode, matches.values())])
        over = await db.fetch(
            f"SELECT id, {MATCH_COLUMNS} FROM finished_matches WHERE id = ANY($1)", match_ids
        )
        return matches | {match_id: unpack_match(*columns) for match_id, *columns in over}

    def _rated(self) -> RatedSnapshot:
        # One statement, since a room and its outcome change places in one commit.
        rated = self._database.read(_RATED).result()
        fixtures = [_decode_outcome(record).room if over else decode_room(record) for over, record in rated]
        rulings = map(_decode_ruling, self._read("SELECT record FROM rulings"))
        struck = [ruling.match for ruling in rulings if isinstance(ruling.command, Abort)]
        since = time.time() - _JUST_ENDED_SECONDS
        ended = [t.id for t in self.tournaments(None, None, limits.PAGE_ITEMS) if t.ended and t.ended > since]
        just_ended = [stored for stored in map(self.tournament, ended) if stored]
        return RatedSnapshot(self._live_tournaments(), fixtures, struck, just_ended)

    def tidy(self) -> bool:
        """Delete the journals of nodes that are gone. Returns False if a match may still need one."""
        return bool(self._database.write(lambda db: db.fetchval(_TIDY)).result())


async def _become_coordinator(db: Connection, token: int) -> bool:
    try:
        return bool(await db.fetchval(_BECOME_COORDINATOR, token))
    except asyncpg.UniqueViolationError:  # another node was quicker
        return False


def room_row(room: RoomRecord, owner: int | None) -> tuple[object, ...]:
    members = [member.player.id for member in room.members if not member.player.bot]
    return room.code, encode(room), room.match, members, room.walk_in, room.fixture is not None, owner


def _queue_writes(queue: QueueChanges, node: int) -> Iterator[Write]:
    yield SAVE_ROOM, [room_row(room, None) for room in queue.placed]
    yield "INSERT INTO rulings (match, record) VALUES (?, ?)", [(r.match, encode(r)) for r in queue.rulings]
    yield (
        "INSERT INTO outcomes (match, record) VALUES (?, ?)",
        [(o.room.match, encode(o)) for o in queue.outcomes],
    )
    yield "DELETE FROM rulings WHERE number = ?", [(number,) for number in queue.obeyed]
    yield "INSERT INTO untold_ends VALUES (?, ?, ?)", [(*end, node) for end in queue.untold]
    yield "DELETE FROM untold_ends WHERE match = ? AND player = ?", queue.told
    for table in ("rulings", "outcomes") if queue.settled else ():
        yield f"DELETE FROM {table} WHERE match = ANY(?)", [(queue.settled,)]


# Each locks the lease's row until the commit, so a lease cannot end between the check and the write.
_HOLD_LEASE = "SELECT commits FROM leases WHERE token = $1 FOR KEY SHARE"
_SEAL = """
    WITH held AS (
        UPDATE leases SET commits = $2, beats = beats + 1 WHERE token = $1 AND commits < $2 RETURNING token
    ), written AS (INSERT INTO journal SELECT token, $2, $3 FROM held WHERE $3::bytea IS NOT NULL)
    SELECT token FROM held
"""
SAVE_ROOM = """
    INSERT INTO rooms (code, record, match, members, walk_in, rated, owner) VALUES (?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (code) DO UPDATE
    SET record = excluded.record, match = excluded.match, members = excluded.members, arriving = false
"""
_PEOPLE = """
    SELECT version, false, record FROM accounts WHERE version > $1
    UNION ALL SELECT version, true, record FROM bans WHERE version > $1 ORDER BY 1
"""
_BECOME_COORDINATOR = """
    WITH taken AS (
        UPDATE leases SET office = true WHERE token = $1 AND NOT EXISTS (SELECT FROM leases WHERE office)
        RETURNING office
    ) SELECT office FROM taken UNION ALL SELECT office FROM leases WHERE token = $1 AND office
"""
_TAKE_ROOMS = """
    UPDATE rooms SET owner = $1, arriving = true WHERE code IN (
        SELECT code FROM rooms
        WHERE owner IS NULL AND CASE WHEN walk_in THEN $2 ELSE (hashtext(code) & 65535) % $3 = $4 END
        FOR UPDATE SKIP LOCKED
    )
"""
_ARRIVING = "SELECT record FROM rooms WHERE owner = $1 AND arriving ORDER BY walk_in DESC LIMIT $2"
_ARRIVED = "UPDATE rooms SET arriving = false WHERE owner = $1 AND arriving AND code = ANY($2)"
_RULINGS = (
    "SELECT number, rulings.record FROM rulings JOIN rooms USING (match) WHERE owner = $1 ORDER BY number"
)
_LEFT_JOURNALS = (
    "SELECT entries FROM journal WHERE node NOT IN (SELECT token FROM leases) ORDER BY node, number"
)
_REWRITE = """
    UPDATE live_matches SET record = whole.record FROM unnest($2::text[], $3::bytea[]) AS whole (id, record)
    WHERE live_matches.id = whole.id AND EXISTS (SELECT FROM leases WHERE token = $1 FOR KEY SHARE)
"""
_RATED = "SELECT false, record FROM rooms WHERE rated UNION ALL SELECT true, record FROM outcomes"
_TIDY = """
    WITH state AS (
        SELECT NOT EXISTS (
            SELECT FROM rooms JOIN live_matches ON id = match WHERE owner IS NULL OR arriving
        ) AS settled
    ), deleted AS (
        DELETE FROM journal WHERE (SELECT settled FROM state) AND node NOT IN (SELECT token FROM leases)
    ) SELECT settled FROM state
"""
