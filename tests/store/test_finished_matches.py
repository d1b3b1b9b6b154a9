"""Finished matches take little space, come back as they were, and are read no further than is asked."""

import random
import tracemalloc
from functools import cache
from itertools import islice

import msgspec
import pytest

from tests.store.samples import add_plain_rows, record, run_sql, stored_bytes
from turnhall.catalog import installed_games
from turnhall.engine import commands
from turnhall.engine.commands import Move
from turnhall.engine.log import encode_entry, read_log
from turnhall.engine.offline import OfflineMatch
from turnhall.engine.result import Result
from turnhall.engine.setup import Setup
from turnhall.hall.accounts.erasure import erase_from_match
from turnhall.house_bots import house_bots
from turnhall.store.finished import pack_match
from turnhall.store.interface import Changes, StoreError
from turnhall.store.records import PlayerRecord

replace = msgspec.structs.replace
ANN, BOB = PlayerRecord("a1", "Ann"), PlayerRecord("b2", "a1")


def finished(match_id, entries, players=(ANN, BOB)):
    match = record(match_id, result=Result([1, 2], [1, 0]), players=players)
    return replace(match, log=msgspec.Raw(encode_entry(entries)), illegal=[0, 3])


@cache
def long_log(length):
    return [(3 * n, Move(n % 16, n // 16 + 1, "wasd"[n * n % 7 % 4], None, n % 11)) for n in range(length)]


@pytest.fixture(params=["packed", "plain"])
def keep(request, placed_store):
    """Stores a match, either by a commit or as an older format did, and returns the store."""
    store, place = placed_store

    def keep(match):
        nonlocal store
        if request.param == "packed":
            store.commit(Changes(matches=[match]))
        else:
            add_plain_rows(store, place, match)
            store.close()
            store = type(store)(place)
            request.addfinalizer(store.close)
        return store

    return keep


def ladder_match(game, level, number):
    """Its bots take as unevenly long as they do on a busy server."""
    rules, rng = installed_games()[game], random.Random(number)
    played = OfflineMatch(rules, options=rules.contest_options, seed=rng.randbytes(32).hex())
    played.play_out([house_bots(rules)[level]] * played.match.setup.seats)
    entries, now = [], 0
    for _, command in played.match.log.entries():
        now += (took := int(rng.expovariate(1 / 6))) + rng.randrange(4)
        entries.append((now, replace(command, took=took) if isinstance(command, Move) else command))
    return replace(finished(rng.randbytes(12).hex(), entries), setup=played.match.setup)


@pytest.mark.parametrize(("game", "level"), [("bomberman", "random"), ("nope", "strong")])
def test_a_ladders_long_matches_take_a_fifth_of_the_space_of_their_json(game, level, placed_store):
    store, place = placed_store
    played = [ladder_match(game, level, number) for number in range(4)]
    matches = [
        replace(match, summary=replace(match.summary, id=f"{match.summary.id}{copy}"))
        for copy in range(50)
        for match in played
    ]
    empty = stored_bytes(store, place)
    store.commit(Changes(matches=matches))
    assert stored_bytes(store, place) - empty <= len(msgspec.json.encode(matches)) / 5
    assert store.finished_match(matches[7].summary.id) == matches[7]


@pytest.mark.parametrize("game", installed_games())
def test_even_a_short_match_takes_under_a_third_of_its_plain_row(game):
    match = ladder_match(game, "random", 0)
    plain = msgspec.json.encode(match.summary) + msgspec.json.encode(match)
    assert sum(map(len, pack_match(match))) <= len(plain) / 3


def test_any_log_comes_back_as_it_was(keep):
    lookalike = [[n, ["move", 0, 1, "x"]] for n in range(6000)]
    moves = [None, True, 1, 1.0, -0.5, "猜\0", {"log": [1], "illegal": []}, lookalike, "", []]
    odd = [Move(1, 9 - n, move, '"]],[1,["move', n) for n, move in enumerate(moves)]
    others = [commands.Timeout(1), commands.Wake(), commands.Extend(1.5), commands.Abort("why")]
    logs = [[], [*enumerate(others)], [*enumerate(others + odd + others)], [(5, Move(0, 1, 2**70))]]
    for number, log in enumerate(logs):
        match = finished(str(number), log)
        match.setup = Setup("a", 1, 2, {"x": 1, "log": [2]}, "s", drawn="w" * 300_000 * (number == 1))
        store = keep(match)
        assert store.finished_match(str(number)) == match
        opened = store.open_match(str(number))
        assert opened.record == replace(match, log=msgspec.Raw(b"[]"))
        assert (opened.length, list(opened.entries())) == (len(log), log)
    assert [store.has_finished_match(key) for key in ("0", "none")] == [True, False]
    assert store.open_match("none") is None


def test_a_long_log_is_read_from_any_position_and_no_further_than_it_is_used(keep):
    log = long_log(100_000)
    match = finished("long", log)
    store = keep(match)
    tracemalloc.start()
    try:
        assert list(islice(store.open_match("long").entries(), 10)) == log[:10]
        assert tracemalloc.get_traced_memory()[1] < len(match.log) / 2
    finally:
        tracemalloc.stop()
    for start in (70_001, 1, 99_999, 100_000, 10**9):
        assert list(islice(store.open_match("long").entries(start), 3000)) == log[start : start + 3000]
    assert store.open_match("long").length == len(log)


def test_a_match_is_erased_in_either_form_and_a_reader_meanwhile_gets_no_mixture(keep):
    keep(finished("m", [(1, Move(0, 1, 5, "by Ann")), (2, Move(1, 1, 6, "kept"))]))
    store = keep(finished("other", [], players=[BOB]))
    opened = store.open_match("m")
    ((match,),) = store.matches_of("a1")
    store.commit(Changes(matches=[erase_from_match(match, "a1")]))
    assert [move.note for _, move in read_log(store.finished_match("m").log)] == [None, "kept"]
    assert store.finished_matches(None, None, 9)[1].players[0].name == "Erased a1"
    with pytest.raises(StoreError, match="rewritten"):
        list(opened.entries())


def test_a_players_long_matches_are_not_all_held_at_once(placed_store):
    store, _ = placed_store
    store.commit(Changes(matches=[finished(str(n), long_log(40_000)) for n in range(3)]))
    assert [len(page) for page in store.matches_of("a1")] == [1, 1, 1]


def test_a_damaged_log_is_named_as_such(placed_store):
    store, place = placed_store
    store.commit(Changes(matches=[finished("m", long_log(50))]))
    run_sql(store, place, "UPDATE finished_matches SET log = substr(log, 1, 30)")
    for read in (store.finished_match, lambda key: list(store.open_match(key).entries())):
        with pytest.raises(StoreError, match="damaged"):
            read("m")


def test_a_players_matches_are_paged_latest_first_with_the_unlisted_and_without_the_pruned(keep):
    bot = PlayerRecord("h3", "Bot", bot="random")
    for number in range(5):
        match = finished(str(number), [], players=[BOB if number == 2 else ANN, bot])
        store = keep(replace(match, listed=number != 3))

    def page(*query):
        return "".join(summary.id for summary in store.player_matches(*query))

    assert (page("a1", None, 2), page("a1", "3", 9), page("b2", None, 9)) == ("43", "10", "2")
    assert page("h3", None, 9) == ""
    store.commit(Changes(matches=[erase_from_match(store.finished_match("0"), "a1")]))
    store.commit(Changes(pruned=["1", "4"]))
    store.commit(Changes(matches=[finished("5", [], players=[BOB])]))  # SQLite gives it the number of "4".
    assert (page("a1", None, 9), page("b2", None, 9)) == ("30", "52")
    assert store._read("SELECT count(*) FROM match_players") == [4]
