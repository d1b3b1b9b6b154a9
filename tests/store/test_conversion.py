"""The matches of older formats are packed in batches, and neither a crash nor a damaged one loses any."""

import json
from contextlib import closing

import pytest

from tests.store.samples import add_plain_rows, record, run_sql
from tests.store.test_formats import load_dump
from tests.store.test_stores import tournament
from tests.support.services import query
from turnhall.engine.result import Result
from turnhall.store import conversion
from turnhall.store.interface import Changes, StoreError
from turnhall.store.postgres.store import PostgresStore
from turnhall.store.records import PlayerRecord

ANN = PlayerRecord("a1", "Ann")


def old_match(match_id, size=0):
    match = record(match_id, result=Result([1], [0]), players=[ANN])
    match.room = "x" * size
    return match


def fail_at(patch, match_id):
    def pack_match(match):
        if match.summary.id == match_id:
            raise StoreError("cut off")
        return original(match)

    original = conversion.pack_match
    patch.setattr(conversion, "pack_match", pack_match)


def test_a_conversion_that_is_cut_off_is_finished_by_the_next_start(placed_store, monkeypatch):
    store, place = placed_store
    matches = [old_match(str(number), size=4_100_000) for number in range(4)]  # Two of them fill a batch.
    add_plain_rows(store, place, *matches)
    store.close()
    with monkeypatch.context() as patch:
        fail_at(patch, "3")
        with pytest.raises(StoreError, match="cut off"):
            type(store)(place)
    left = 4 if isinstance(store, PostgresStore) else 2  # Only SQLite commits each batch.
    assert run_sql(store, place, "SELECT count(*) FROM plain_matches") == [(left,)]
    with closing(type(store)(place)) as store:
        assert [match for page in store.matches_of("a1") for match in page] == matches[::-1]


def test_postgres_keeps_its_released_format_if_the_conversion_is_cut_off(postgres, monkeypatch):
    url = load_dump(1, postgres.new_database())
    before = query(url, "SELECT * FROM finished_matches ORDER BY number")
    fail_at(monkeypatch, before[-1]["id"])
    with pytest.raises(StoreError, match="cut off"):
        PostgresStore(url)
    assert query(url, "SELECT * FROM finished_matches ORDER BY number") == before
    assert query(url, "SELECT value FROM meta WHERE key = 'format'")[0]["value"] == "1"


def test_a_damaged_old_match_is_reported_and_the_others_are_converted(placed_store, caplog):
    store, place = placed_store
    add_plain_rows(store, place, old_match("bad"), old_match("good"))
    run_sql(store, place, "UPDATE plain_matches SET record = substr(record, 1, 30) WHERE id = 'bad'")
    store.close()
    with closing(type(store)(place)) as store:
        assert "bad is damaged" in caplog.text
        assert [summary.id for summary in store.player_matches("a1", None, 9)] == ["good", "bad"]
        assert store.finished_match("good") == old_match("good")
        with pytest.raises(StoreError, match="damaged"):
            store.finished_match("bad")


def test_the_stored_matches_of_a_private_tournament_leave_the_public_lists(placed_store):
    def leg(match_id, cup, result):
        match = record(match_id, result=result, players=[ANN])
        match.summary.tournament = cup
        return match

    store, place = placed_store
    ended = Result([1], [0])
    kinds = ("private", "public", None)
    cups = {key: tournament(key, private=key == "private") for key in kinds[:2]}
    matches = [leg(f"{kind} {bool(result)}", kind, result) for kind in kinds for result in (ended, None)]
    store.commit(Changes(matches=matches, tournaments=cups))
    store.close()
    run_sql(store, place, "DROP TABLE webhook_events")
    if isinstance(store, PostgresStore):
        run_sql(store, place, "UPDATE meta SET value = '4' WHERE key = 'format'")
    else:
        run_sql(store, place, "PRAGMA user_version = 7")
    with closing(type(store)(place)) as store:
        assert [match.id for match in store.finished_matches(None, None, 9)] == ["None True", "public True"]
        assert len(store.player_matches("a1", None, 9)) == 3
        live = [json.loads(text) for (text,) in run_sql(store, place, "SELECT record FROM live_matches")]
        assert sorted(m["summary"]["id"] for m in live if m["listed"]) == ["None False", "public False"]
