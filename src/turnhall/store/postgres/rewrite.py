"""Gives the space of pruned matches back, by putting a tight copy of their table in its place.

Plain VACUUM returns only the end of a table, where the newest rows are, and VACUUM FULL would stop every
match from ending for as long as it takes. Here the table is locked only while the last few rows are copied.
It is one transaction, so a failure leaves nothing behind. Meanwhile rows may be added, but none changed.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import asyncpg

from turnhall.store.postgres.database import Connection
from turnhall.store.records import StoreError

_LOCK_MILLISECONDS = 100
"""Commits queue behind a lock that is being waited for."""
_LOCK_TRIES = 10
_PAUSE_SECONDS = 0.3
_ROUNDS = 3
"""Each copies what came during the one before."""


async def rewrite_matches(db: Connection) -> None:
    async with db.transaction():
        await db.execute(f"SET LOCAL lock_timeout = {_LOCK_MILLISECONDS}; SET LOCAL statement_timeout = 0")
        await db.execute("CREATE TABLE rewritten (LIKE finished_matches INCLUDING ALL)")
        copied = 0
        for _ in range(_ROUNDS):
            async with _without_writers(db):  # as numbers are not committed in their order
                last = await db.fetchval("SELECT coalesce(max(number), 0) FROM finished_matches")
            await db.execute(f"{_COPY} AND number <= $2 ORDER BY number", copied, last)
            copied = last
        await db.execute("ANALYZE rewritten (number, id, game, listed)")
        statements = [statement for (statement,) in await db.fetch(_TAKE_ITS_PLACE)]
        await _lock(db, "ACCESS EXCLUSIVE")
        await db.execute(_COPY, copied)
        await db.execute(";".join([_CARRY_ON_NUMBERS, *_RENAME, *statements]))


@asynccontextmanager
async def _without_writers(db: Connection) -> AsyncIterator[None]:
    savepoint = db.transaction()
    await savepoint.start()
    await _lock(db, "SHARE")
    yield
    await savepoint.rollback()  # the only way to let go of a lock before the end


async def _lock(db: Connection, mode: str) -> None:
    for _ in range(_LOCK_TRIES):
        with suppress(asyncpg.LockNotAvailableError):
            async with db.transaction():
                await db.execute(f"LOCK TABLE finished_matches IN {mode} MODE")
            return
        await asyncio.sleep(_PAUSE_SECONDS)
    raise StoreError("another program is using the table of finished matches, such as pg_dump")


_COPY = "INSERT INTO rewritten SELECT * FROM finished_matches WHERE number > $1"
_CARRY_ON_NUMBERS = """
    SELECT setval(
        pg_get_serial_sequence('rewritten', 'number'),
        nextval(pg_get_serial_sequence('finished_matches', 'number'))
    )
"""
_RENAME = (
    "DROP TABLE finished_matches",
    "ALTER TABLE rewritten RENAME TO finished_matches",
    "DELETE FROM meta WHERE key = 'pruned'",
)
# The statements that give the copy the original's grants, and the names of its indexes and its sequence.
_TAKE_ITS_PLACE = """
    WITH indexes AS (
        SELECT indrelid::regclass::text AS owner, indexrelid::regclass AS name,
            (indisprimary, indisunique, indkey::text, pg_get_expr(indpred, indrelid))::text AS shape
        FROM pg_index WHERE indrelid IN ('finished_matches'::regclass, 'rewritten'::regclass)
    )
    SELECT DISTINCT ON (shape) format('ALTER INDEX %s RENAME TO %s', new.name, old.name)
    FROM indexes AS old JOIN indexes AS new USING (shape)
    WHERE old.owner = 'finished_matches' AND new.owner = 'rewritten'
    UNION ALL SELECT format(
        'ALTER SEQUENCE %s RENAME TO finished_matches_number_seq',
        pg_get_serial_sequence('rewritten', 'number')
    )
    UNION ALL SELECT format(
        'GRANT %s ON finished_matches TO %s',
        privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
    ) FROM pg_class, aclexplode(relacl) WHERE oid = 'finished_matches'::regclass
"""
