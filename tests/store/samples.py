import sqlite3
from contextlib import closing

import msgspec

from tests.support.services import query
from turnhall.engine.setup import Setup
from turnhall.store.records import MatchRecord, MatchSummary, RoomRecord
from turnhall.store.sqlite import SqliteStore


def record(match_id, game="a", result=None, listed=True, players=()):
    summary = MatchSummary(match_id, game, list(players), 0, None, result)
    return MatchRecord(summary, "ROOM", listed, Setup(game, 1, 1, {}, "s"))


def room(match_id, code="ROOM", **fields):
    return {code: RoomRecord(code, "a", "A room", 0, {}, **{"played": 1, "match": match_id} | fields)}


def entries(match_id, *positions):
    return [(match_id, position, msgspec.Raw(b"%d" % position)) for position in positions]


def run_sql(store, place, statement, *values):
    """Beside the store. SQLite takes PostgreSQL's placeholders too, in their order."""
    if not isinstance(store, SqliteStore):
        return [tuple(row) for row in query(place, statement, *values)]
    with closing(sqlite3.connect(place / "turnhall.sqlite")) as db, db:
        return db.execute(statement.replace("$", "?"), values).fetchall()


def add_plain_rows(store, place, *matches):
    """Leaves matches as the migration's script leaves old ones. The next store to open packs them."""
    blob = "blob" if isinstance(store, SqliteStore) else "bytea"
    columns = f"number integer PRIMARY KEY, id text, game text, listed boolean, summary {blob}, record {blob}"
    run_sql(store, place, f"CREATE TABLE plain_matches ({columns})")
    ((last,),) = run_sql(store, place, "SELECT coalesce(max(number), 0) FROM finished_matches")
    for number, match in enumerate(matches, last + 1):
        row = (
            match.summary.id,
            match.summary.game,
            match.listed,
            *map(msgspec.json.encode, (match.summary, match)),
        )
        run_sql(store, place, "INSERT INTO plain_matches VALUES ($1, $2, $3, $4, $5, $6)", number, *row)
    if not isinstance(store, SqliteStore):
        run_sql(store, place, "SELECT setval('finished_matches_number_seq', max(number)) FROM plain_matches")


def stored_bytes(store, place):
    if not isinstance(store, SqliteStore):
        return query(place, "SELECT pg_total_relation_size('finished_matches')")[0][0]
    run_sql(store, place, "PRAGMA wal_checkpoint")
    return (place / "turnhall.sqlite").stat().st_size
