"""Copies a data folder into an empty database, in one transaction."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from turnhall.store.folder import existing_database
from turnhall.store.interface import Snapshot, StoreError
from turnhall.store.postgres.database import Connection, Database, run_writes, set_meta
from turnhall.store.postgres.store import SAVE_ROOM, SAVE_UNTOLD, room_row
from turnhall.store.sql import EVENT_COLUMNS, MATCH_COLUMNS, encode, upsert
from turnhall.store.sqlite import SqliteStore

_COPIED = {
    "accounts": "id, record",
    "bans": "id, record",
    "finished_matches": f"number, id, game, listed, {MATCH_COLUMNS}",
    "match_players": "player, number",
    "pruned_matches": "id",
    "tournaments": "number, id, live, listed, record",
    "tournament_log": "tournament, position, entry, is_act",
    "entrants": "account, tournament",
    "assignments": "id, record",
    "hand_ins": "id, record",
    "hand_in_code": "id, zip",
    "hand_in_matches": "hand_in, match, record, output",
    "workers": "id, record",
    "webhook_events": EVENT_COLUMNS,
}
_BOOLEANS = ("listed", "live", "is_act")
_NUMBERED = ("finished_matches", "tournaments")


def transfer(folder: Path, url: str) -> dict[str, int]:
    """Returns how many rows each table has now. The folder's server must be stopped."""
    path = existing_database(folder)
    with (
        closing(SqliteStore(folder)) as store,
        closing(sqlite3.connect(path, check_same_thread=False)) as source,
        closing(Database(url)) as database,
    ):
        snapshot = store.load()
        return database.write(lambda db: _copy(source, snapshot, db), seconds=None).result()


async def _copy(source: sqlite3.Connection, snapshot: Snapshot, db: Connection) -> dict[str, int]:
    async def counts() -> dict[str, int]:
        tables = ("leases", "rooms", "live_matches", *_COPIED)
        return {table: await db.fetchval(f"SELECT count(*) FROM {table}") for table in tables}

    async with db.transaction():
        await db.execute("LOCK TABLE leases")  # A node that starts meanwhile waits for the whole copy.
        if any((await counts()).values()):
            raise StoreError("the database of --database is in use or has data already; give a new one")
        await set_meta(db, "secret", snapshot.secret)
        for table, listed in _COPIED.items():
            columns = listed.split(", ")
            await db.copy_records_to_table(table, records=_rows(source, table, columns), columns=columns)
        for table in _NUMBERED:
            await db.execute(
                f"SELECT setval(pg_get_serial_sequence('{table}', 'number'), max(number)) FROM {table}"
            )
        rooms = [room_row(room, None) for room in snapshot.rooms]
        live = [(key, encode(match)) for key, match in snapshot.matches.items() if not match.summary.result]
        untold = source.execute("SELECT match, player, 0 FROM untold_ends").fetchall()  # No node has token 0.
        await run_writes(db, [(SAVE_ROOM, rooms), (upsert("live_matches"), live), (SAVE_UNTOLD, untold)])
        return await counts()


def _rows(source: sqlite3.Connection, table: str, columns: list[str]) -> Iterator[tuple[Any, ...]]:
    for row in source.execute(f"SELECT {', '.join(columns)} FROM {table}"):
        yield tuple(
            bool(value) if name in _BOOLEANS else value for name, value in zip(columns, row, strict=True)
        )
