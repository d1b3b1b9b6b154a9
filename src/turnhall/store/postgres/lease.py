"""Takes and renews a node's lease, and looks up the leases and rooms of the other nodes.

A lease is a row of the table `leases`, and its node keeps raising the row's count of beats. No clocks are
compared: a lease ends when another node has watched that count stand still for long enough, and deletes the
row. From then on every write with the lease's token fails, and its rooms have no owner.

A lease also records which version of the messages between nodes its holder speaks. A node gets no lease
while one of another version exists, so all nodes of a cluster understand each other.
"""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from turnhall import limits
from turnhall.store.interface import StoreError
from turnhall.store.postgres.database import Connection, Database, take_startup_lock

MESSAGE_VERSION = 4
"""Raise this with any change to the messages or calls between nodes that an older node would misread."""
LEASE_SECONDS = 4
"""A node may miss its beats for this long, counted while the watching node can reach the store."""
_BEAT_SECONDS = 3


class Holder(NamedTuple):
    """What a lease shows of the node that holds it."""

    beats: int
    linked: bool
    """Whether it is connected to NATS."""


class Lease:
    """This node's right to write to the store. Creating it blocks, and raises StoreError if it is refused."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.token, self.slot = database.write(self._take).result()

    async def _take(self, db: Connection) -> tuple[int, int]:
        """Returns the token and the slot. Leases that are in the way get one lease's time to show life."""
        has_waited = False
        while True:
            async with db.transaction():
                await take_startup_lock(db)
                held = await db.fetch("SELECT token, beats, slot, message_version FROM leases ORDER BY token")
                if not (refusal := _refusal(held)):
                    slot = min(set(range(limits.NODES)) - {row["slot"] for row in held})
                    return await db.fetchval(_TAKE, self._database.application, slot, MESSAGE_VERSION), slot
            if has_waited:
                raise StoreError(refusal)
            # If all their nodes have died, there is nobody else to end these leases.
            await asyncio.sleep(LEASE_SECONDS)
            await _end(db, {row["token"]: row["beats"] for row in held})
            has_waited = True

    async def beat(self, linked: bool) -> dict[int, Holder]:
        """Renews this lease, and returns all leases by token. This one is missing if it has been ended."""
        beating = self._database.write(lambda db: db.fetch(_BEAT, self.token, linked), _BEAT_SECONDS)
        return {token: Holder(*rest) for token, *rest in await asyncio.wrap_future(beating)}

    async def end(self, stale: dict[int, int]) -> None:
        """Ends the leases with these tokens, except any whose count of beats is no longer the given one."""
        await asyncio.wrap_future(self._database.write(lambda db: _end(db, stale), _BEAT_SECONDS))

    def resign(self) -> None:
        """Gives up the lease, and blocks until then. If that fails, the lease runs out by itself."""
        with suppress(StoreError):
            self._database.write(
                lambda db: db.execute("DELETE FROM leases WHERE token = $1", self.token), _BEAT_SECONDS
            ).result()

    async def owners(self, keys: Collection[str]) -> dict[str, int | None]:
        """Finds the owners of rooms by their codes or matches. A room that is between owners has None."""
        return dict(await self._rows(_OWNERS, list(keys)))

    async def rooms_of(self, player_id: str) -> list[str]:
        query = "SELECT code FROM rooms WHERE members @> ARRAY[$1]"
        return [code for (code,) in await self._rows(query, player_id)]

    async def room_of(self, match_id: str) -> str | None:
        found = await self._rows(_ROOM_OF, match_id)
        return found[0]["code"] if found else None

    async def codes(self) -> list[str]:
        return [code for (code,) in await self._rows("SELECT code FROM rooms")]

    async def _rows(self, query: str, *values: object) -> list[Any]:
        return await asyncio.wrap_future(self._database.read(query, values))


def _refusal(held: list[Any]) -> str | None:
    """Says why a node cannot join the holders of these leases, if it cannot."""
    if others := {row["message_version"] for row in held} - {MESSAGE_VERSION}:
        return (
            f"the running nodes speak version {min(others)} of the messages between nodes, and this node"
            f" speaks version {MESSAGE_VERSION}; run the same Turnhall as they do, or stop them all first"
        )
    return f"a cluster has at most {limits.NODES} nodes" if len(held) >= limits.NODES else None


async def _end(db: Connection, stale: dict[int, int]) -> None:
    # A frozen node may be halfway through a commit, and would hold its locks for ever.
    await db.execute(_DISCONNECT, list(stale), list(stale.values()))
    await db.executemany("DELETE FROM leases WHERE token = $1 AND beats = $2", stale.items())


_TAKE = "INSERT INTO leases (application, slot, message_version) VALUES ($1, $2, $3) RETURNING token"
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
_ROOM_OF = """
    SELECT code FROM rooms WHERE match = $1 AND NOT EXISTS (SELECT FROM finished_matches WHERE id = $1)
"""
