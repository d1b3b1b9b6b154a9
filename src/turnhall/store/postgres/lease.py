"""A node's lease, and what it can find out about the others' leases and rooms.

No clock is compared. A lease ends when another node has watched its count of beats stand still for long
enough, and deletes it. From then on every write with its token fails, and its rooms have no owner.
"""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from turnhall import limits
from turnhall.store.postgres.database import Connection, Database
from turnhall.store.records import StoreError

LEASE_SECONDS = 4
"""How long a node may miss its beats, while the one who watches can reach the store."""
_BEAT_SECONDS = 3


class Holder(NamedTuple):
    """What a lease shows of the node that holds it."""

    beats: int
    linked: bool
    """Whether it is connected to NATS."""


class Lease:
    """This node's right to write, and its view of who owns what."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.token, self.slot = database.write(self._take).result()

    async def _take(self, db: Connection) -> tuple[int, int]:
        if len(held := await db.fetch("SELECT token, beats FROM leases")) >= limits.NODES:
            await asyncio.sleep(LEASE_SECONDS)  # if all have died, there is nobody else to end their leases
            await _end(db, {row["token"]: row["beats"] for row in held})
        while await db.fetchval("SELECT count(*) FROM leases") < limits.NODES:
            if row := await db.fetchrow(_TAKE, self._database.application, limits.NODES):
                return row["token"], row["slot"]
        raise StoreError(f"a cluster has at most {limits.NODES} nodes")

    async def beat(self, linked: bool) -> dict[int, Holder]:
        """Returns all leases by token. This one is missing if it has been ended."""
        beating = self._database.write(lambda db: db.fetch(_BEAT, self.token, linked), _BEAT_SECONDS)
        return {token: Holder(*rest) for token, *rest in await asyncio.wrap_future(beating)}

    async def end(self, stale: dict[int, int]) -> None:
        """End these leases, each unless its count of beats has moved on."""
        await asyncio.wrap_future(self._database.write(lambda db: _end(db, stale), _BEAT_SECONDS))

    def resign(self) -> None:
        """Blocks. If it fails, the lease runs out by itself."""
        with suppress(StoreError):
            self._database.write(
                lambda db: db.execute("DELETE FROM leases WHERE token = $1", self.token), _BEAT_SECONDS
            ).result()

    async def owners(self, keys: Collection[str]) -> dict[str, int | None]:
        """By code or match, for the rooms that exist. One that is between owners has None."""
        return dict(await asyncio.wrap_future(self._database.read(_OWNERS, [list(keys)])))

    async def rooms_of(self, player_id: str) -> list[str]:
        query = "SELECT code FROM rooms WHERE members @> ARRAY[$1]"
        return [code for (code,) in await asyncio.wrap_future(self._database.read(query, [player_id]))]

    async def room_of(self, match_id: str) -> str | None:
        found = await asyncio.wrap_future(self._database.read(_ROOM_OF, [match_id]))
        return found[0]["code"] if found else None

    async def untold_ends(self) -> dict[str, list[str]]:
        """By player, the matches whose ends a node has saved, and died before it told them."""
        return dict(await asyncio.wrap_future(self._database.read(_UNTOLD_ENDS)))

    async def codes(self) -> list[str]:
        return [code for (code,) in await asyncio.wrap_future(self._database.read("SELECT code FROM rooms"))]


async def _end(db: Connection, stale: dict[int, int]) -> None:
    # A frozen node may be halfway through a commit, and would hold its locks for ever.
    await db.execute(_DISCONNECT, list(stale), list(stale.values()))
    await db.executemany("DELETE FROM leases WHERE token = $1 AND beats = $2", stale.items())


_TAKE = """
    INSERT INTO leases (application, slot)
    SELECT $1, free FROM generate_series(0, $2 - 1) AS free WHERE free NOT IN (SELECT slot FROM leases)
    LIMIT 1 ON CONFLICT DO NOTHING RETURNING token, slot
"""
_BEAT = """
    WITH mine AS (UPDATE leases SET beats = beats + 1, linked = $2 WHERE token = $1)
    SELECT token, beats, linked FROM leases
"""
_DISCONNECT = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE usename = session_user AND application_name IN (
        SELECT application FROM leases JOIN unnest($1::bigint[], $2::bigint[]) AS stale (token, beats)
        USING (token, beats)
    )
"""
_OWNERS = """
    SELECT code, CASE WHEN NOT arriving THEN owner END FROM rooms WHERE code = ANY($1)
    UNION ALL SELECT match, CASE WHEN NOT arriving THEN owner END FROM rooms WHERE match = ANY($1)
"""
_UNTOLD_ENDS = """
    SELECT player, array_agg(match) FROM untold_ends
    WHERE node NOT IN (SELECT token FROM leases) GROUP BY player
"""
_ROOM_OF = """
    SELECT code FROM rooms WHERE match = $1 AND NOT EXISTS (SELECT FROM finished_matches WHERE id = $1)
"""
