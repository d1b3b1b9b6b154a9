"""Reading a tournament from the store: for its board, and to change it once it is over."""

import asyncio
import itertools
import threading
import weakref
from collections import Counter
from contextlib import suppress
from unittest.mock import patch

import msgspec
import pytest

from tests.hall.test_tournaments import Field
from turnhall.engine.errors import Refused
from turnhall.hall.rated.tournaments.reading import KEPT_SECONDS


def read(field, tournament=None):
    """The standings, and how many entries of the log were fetched for them."""
    store, fetched = field.local.store, []

    def counting(*arguments):
        stored = type(store).tournament(store, *arguments)
        fetched.extend(stored[1] if stored else [])
        return stored

    with patch.object(store, "tournament", counting):
        rows = asyncio.run(
            field.local.hall.api.reports.standings(tournament or field.id, None, lambda rows, _: rows)
        )
    return rows, len(fetched)


def recounted(field):
    return [{"name": name, **msgspec.structs.asdict(row)} for name, row in field.table.items()]


def test_a_board_fetches_only_what_is_new_and_follows_voids_and_disqualifications(local):
    field, seen = Field(local, 5).begin(), 0
    for change in (
        lambda: field.play(30),
        lambda: field.act("void", match=field.legs[0].match),
        lambda: field.act("disqualify", names=["e1"]),
        field.finish,
    ):
        change()
        assert len(field.log) > seen
        assert read(field) == (recounted(field), len(field.log) - seen)
        seen = len(field.log)
    assert read(field)[1] == 0


def test_a_tournament_is_forgotten_when_nobody_asks(local):
    field = Field(local, 3).begin()
    field.finish()
    read(field)
    for _ in range(3):
        local.advance(KEPT_SECONDS - 5)
        assert read(field)[1] == 0
    local.advance(KEPT_SECONDS + 5)
    assert read(field)[1] == len(field.log)


@pytest.mark.parametrize("was_read", [False, True])
def test_a_forgotten_tournament_is_freed_a_few_pairings_at_a_time(local, monkeypatch, was_read):
    monkeypatch.setattr("turnhall.hall.rated.tournaments.freeing.AT_A_TIME", 10)
    field = Field(local, 8).begin()
    field.finish()
    if was_read:
        local.advance(2)
        read(field)
        contest = local.hall.api.reports._readings._kept[field.id][0].contest
    else:
        contest = local.hall.competition.tournaments.by_id[field.id].contest
    # A pairing takes no weak reference, but what it holds can.
    freed, turns, call_soon = [], itertools.count(), local.loop.call_soon
    turn = None
    for pairing in contest.pairings:
        pairing.legs = Counter(pairing.legs)
        weakref.finalize(pairing.legs, lambda: freed.append(turn))
    del contest, pairing

    def counting(*call):
        nonlocal turn
        turn = next(turns)
        return call_soon(*call)

    monkeypatch.setattr(local.loop, "call_soon", counting)
    local.advance(KEPT_SECONDS + 5)
    assert (len(freed), max(Counter(freed).values())) == (28, 10)


def test_those_asked_for_longest_ago_make_room_but_not_for_the_largest_or_an_unknown_id(local):
    field = Field(local, 20).begin()
    field.finish()
    small = [field.boss.ask("create_tournament", "tournament", terms={"game": "memory"})["id"] for _ in "123"]
    with patch("turnhall.hall.rated.tournaments.reading.MOST_KEPT", 250):
        for tournament in (*small, field.id):
            read(field, tournament)
        for unknown in "abc":
            with pytest.raises(Refused, match="there is no tournament"):
                read(field, unknown)
        local.advance(1)
    assert [read(field, tournament)[1] for tournament in (*small, field.id)] == [1, 0, 0, 0]


def test_two_who_ask_at_once_share_one_reading(local):
    field, both_inside, firsts = Field(local, 3).begin(), threading.Barrier(2), []
    field.finish()
    expected, length, fetch = recounted(field), len(field.log), local.store.tournament

    def slow(tournament, first):
        firsts.append(first)
        with suppress(threading.BrokenBarrierError):
            both_inside.wait(0.2)
        return fetch(tournament, first)

    async def twice():
        return await asyncio.gather(
            *(local.hall.api.reports.standings(field.id, None, lambda rows, _: rows) for _ in range(2))
        )

    with patch.object(local.store, "tournament", slow):
        assert asyncio.run(twice()) == [expected] * 2
    assert firsts == [0, length]


def test_a_finished_tournament_is_not_forgotten_while_a_change_is_on_its_way_to_disk(local):
    field = Field(local, 4).begin()
    field.finish()
    local.advance(2)

    def disqualify(name):
        asyncio.run(local.hall.api.tournaments.recall(field.id))
        field.boss.send("tournament", tournament=field.id, action="disqualify", particulars={"names": [name]})

    local.loop.disk_stalled = True
    field.boss.send("create", game="memory")  # a commit, behind which the next two steps share a group
    disqualify("e0")
    local.advance(1)  # the sweep
    local.loop.run_job()
    local.advance(0)
    disqualify("e1")
    local.loop.run_job()
    disqualify("e2")
    local.loop.disk_stalled = False
    local.advance(2)
    assert {name for name, row in field.table.items() if row.status} == {"e0", "e1", "e2"}


def test_two_who_recall_a_tournament_at_once_get_one_copy(local):
    field = Field(local, 3).begin()
    field.finish()
    local.advance(2)
    assert not local.hall.competition.tournaments.by_id

    async def twice():
        return await asyncio.gather(*(local.hall.api.tournaments.recall(field.id) for _ in range(2)))

    first, second = asyncio.run(twice())
    assert first is second
    assert first.log == field.log
