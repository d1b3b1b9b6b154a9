"""The store of one node of a cluster.

Every commit checks the node's lease, so a node that has lost it can write nothing. Each room has an owner,
and the node calls `load` again and again to take its share of the rooms that have none. One node is also the
coordinator, which owns the tournaments, the ladder and the walk-in rooms, and writes the accounts and bans.
The column that marks its lease is called `office`.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import asyncpg

from turnhall import limits
from turnhall.engine.commands import Abort
from turnhall.store.finished import reporting_damage, unpack_match
from turnhall.store.interface import Changes, QueueChanges, RatedSnapshot, Snapshot, StoreError
from turnhall.store.postgres.database import Connection, Database, numbered, run_writes
from turnhall.store.postgres.lease import Lease
from turnhall.store.records import AccountRecord, BanRecord, MatchRecord, Outcome, RoomRecord, Ruling
from turnhall.store.sql import MATCH_COLUMNS, SqlStore, Write, common_writes, decode, encode, fold_journal

_JUST_ENDED_SECONDS = 15


class Share(NamedTuple):
    """Which of the rooms without an owner a node takes, and how many at a time."""

    place: int = 0
    of: int = 1
    rooms: int | None = None


_ALL = Share()


class PostgresStore(SqlStore):
    """The Store of a cluster's node. Opening it takes a lease, and closing it gives the lease up."""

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
        self._people_version = 0
        self._coordinates = False
        self._last_taken: list[str] = []

    def close(self) -> None:
        self.lease.resign()
        self._database.close()

    def _rows(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        return self._database.read(numbered(query), values).result()

    def _log_part(self, number: int, log_bytes: int, offset: int, size: int) -> bytes | None:
        query = "SELECT substr(log, ?, ?) FROM finished_matches WHERE number = ? AND length(log) = ?"
        return next(iter(self._read(query, [offset + 1, size, number, log_bytes])), None)

    def untold_ends(self) -> list[tuple[str, str]]:
        query = "SELECT match, player FROM untold_ends WHERE node NOT IN (SELECT token FROM leases)"
        return [tuple(end) for end in self._rows(query)]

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
                raise StoreError("this node has lost its lease")
            return made >= number

        async def seal(db: Connection) -> None:
            """Stores the commit's number in the lease, and appends its entries to the journal."""
            if not await db.fetchval(_SEAL, token, number, journal) and await is_made(db) and writes:
                raise StoreError("an earlier attempt has made this commit meanwhile")

        async def write_all(db: Connection) -> None:
            async with db.transaction():
                if not await is_made(db):
                    await run_writes(db, writes)
                    await seal(db)  # This comes last, because it holds up the lease's beats.

        # Most commits hold only moves, and take one round trip.
        self._database.write(write_all if writes else seal).result()

    def _writes(self, changes: Changes) -> Iterator[Write]:
        token = self.lease.token
        if changes.trim_journal:
            yield "DELETE FROM journal WHERE node = ?", [(token,)]
        yield from common_writes(changes)
        yield SAVE_ROOM, [room_row(room, token) for room in changes.rooms.values() if room]
        yield SAVE_UNTOLD, [(*end, token) for end in changes.untold]
        if changes.queue:
            yield from _queue_writes(changes.queue)

    def old_copies(self) -> str:
        return "PostgreSQL keeps the old text in its files and its WAL until it reuses that space."

    def _size(self) -> int:
        (size,) = self._read("SELECT pg_total_relation_size('finished_matches')")
        return int(size)

    def _shrink(self) -> None:
        """This frees the space for new rows. VACUUM FULL would return it too, but stop play meanwhile."""

        async def vacuum(db: Connection) -> None:
            await db.execute("VACUUM finished_matches, match_players, hand_in_matches")
            await db.execute("DELETE FROM meta WHERE key = 'pruned'")

        self._database.long_job(vacuum).result()

    # Loading.

    def load(self, share: Share | None = _ALL) -> Snapshot:
        """Takes this node's share of the rooms without an owner, and the coordinator's role if it is free.

        Without a share it takes neither, and only reads. Call it again only once all that the last call
        returned has been acted on, and that has been committed.
        """
        with reporting_damage("the data in the database"):
            snapshot = Snapshot(self.secret, [], [], [], {}, None)
            is_coordinator = self._database.write(lambda db: self._take_share(db, share, snapshot)).result()
            version = self._people_version
            if not self._coordinates:  # Once a node is the coordinator, its memory is ahead of these tables.
                for version, is_ban, record in self._database.read(_PEOPLE, [self._people_version]).result():  # noqa: B007
                    if is_ban:
                        snapshot.bans.append(decode(record, type=BanRecord))
                    else:
                        snapshot.accounts.append(decode(record, type=AccountRecord))
                snapshot.rated = self._rated() if is_coordinator else None
            if is_coordinator:
                snapshot.outcomes = self._records(Outcome, "SELECT record FROM outcomes ORDER BY number")
        self._people_version, self._coordinates = version, is_coordinator
        self._last_taken = [room.code for room in snapshot.rooms]
        return snapshot

    async def _take_share(self, db: Connection, share: Share | None, snapshot: Snapshot) -> bool:
        """Adds rooms, matches and rulings to the snapshot. Returns whether this node is the coordinator."""
        if share is None:
            return self._coordinates
        token = self.lease.token
        if self._last_taken:
            await db.execute(_ARRIVED, token, self._last_taken)
        is_coordinator = self._coordinates or await _become_coordinator(db, token)
        await db.execute(_TAKE_ROOMS, token, is_coordinator, share.of, share.place)
        arriving = await db.fetch(_ARRIVING, token, share.rooms)
        snapshot.rooms = [decode(record, type=RoomRecord) for (record,) in arriving]
        if match_ids := [room.match for room in snapshot.rooms if room.match and room.played]:
            snapshot.matches = await self._take_matches(db, match_ids)
        snapshot.rulings = {key: decode(text, type=Ruling) for key, text in await db.fetch(_RULINGS, token)}
        return is_coordinator

    async def _take_matches(self, db: Connection, match_ids: list[str]) -> dict[str, MatchRecord]:
        """Live matches are stored whole again, so that their last owners' journals can be deleted."""
        live = await db.fetch("SELECT record FROM live_matches WHERE id = ANY($1)", match_ids)
        journal = await db.fetch(_LEFT_JOURNALS) if live else []
        matches, _ = fold_journal((row[0] for row in live), (row[0] for row in journal))
        if journal:
            await db.execute(_REWRITE, self.lease.token, list(matches), [*map(encode, matches.values())])
        over = await db.fetch(_FINISHED, match_ids)
        return matches | {match_id: unpack_match(*columns) for match_id, *columns in over}

    def _rated(self) -> RatedSnapshot:
        # Rooms and outcomes are read by one statement, since one commit replaces a room with its outcome.
        fixtures = [
            decode(record, type=Outcome).room if is_over else decode(record, type=RoomRecord)
            for is_over, record in self._rows(_RATED)
        ]
        rulings = self._records(Ruling, "SELECT record FROM rulings")
        struck = [ruling.match for ruling in rulings if isinstance(ruling.command, Abort)]
        since = time.time() - _JUST_ENDED_SECONDS
        latest = self._tournament_page("TRUE", {}, limits.PAGE_ITEMS)
        ended = [t.id for t in latest if t.ended and t.ended > since]
        just_ended = [stored for stored in map(self.tournament, ended) if stored]
        return RatedSnapshot(self._live_tournaments(), fixtures, struck, just_ended, self._coursework())

    def tidy(self) -> bool:
        """Deletes the journals of nodes that are gone. Returns False if a match may still need one."""
        return bool(self._database.write(lambda db: db.fetchval(_TIDY)).result())


async def _become_coordinator(db: Connection, token: int) -> bool:
    try:
        return bool(await db.fetchval(_BECOME_COORDINATOR, token))
    except asyncpg.UniqueViolationError:  # Another node was quicker.
        return False


def room_row(room: RoomRecord, owner: int | None) -> tuple[object, ...]:
    members = [member.player.id for member in room.members if not member.player.bot]
    return room.code, encode(room), room.match, members, room.walk_in, room.fixture is not None, owner


def _queue_writes(queue: QueueChanges) -> Iterator[Write]:
    yield SAVE_ROOM, [room_row(room, None) for room in queue.placed]
    yield "INSERT INTO rulings (match, record) VALUES (?, ?)", [(r.match, encode(r)) for r in queue.rulings]
    outcomes = [(outcome.room.match, encode(outcome)) for outcome in queue.outcomes]
    yield "INSERT INTO outcomes (match, record) VALUES (?, ?)", outcomes
    yield "DELETE FROM rulings WHERE number = ?", [(number,) for number in queue.obeyed]
    for table in ("rulings", "outcomes") if queue.settled else ():
        yield f"DELETE FROM {table} WHERE match = ANY(?)", [(queue.settled,)]


# These two lock the lease's row until the commit, so a lease cannot end between the check and the write.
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
SAVE_UNTOLD = "INSERT INTO untold_ends VALUES (?, ?, ?)"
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
_FINISHED = f"SELECT id, {MATCH_COLUMNS} FROM finished_matches WHERE id = ANY($1)"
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
