from contextlib import closing

import pytest

from turnhall.store.postgres.store import PostgresStore
from turnhall.store.sqlite import SqliteStore


@pytest.fixture(params=["sqlite", "postgres"])
def placed_store(request, tmp_path):
    """An open store, and its folder or URL."""
    if request.param == "sqlite":
        kind, place = SqliteStore, tmp_path / "data"
    else:
        kind, place = PostgresStore, request.getfixturevalue("postgres").new_database()
    with closing(kind(place)) as store:
        yield store, place
