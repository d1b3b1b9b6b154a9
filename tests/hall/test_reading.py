"""Reading a tournament from the store: for its board, and to change it once it is over."""

import asyncio
from unittest.mock import patch

import msgspec
import pytest

from tests.hall.test_tournaments import Field
from turnhall.engine.errors import Refused
from turnhall.hall.tournaments.reading import KEPT_SECONDS


def read(field, tournament=None):
    """The standings, and how many entries of the log were fetched for them."""
    store, fetched = field.local.store, []

    def counting(*arguments):
        stored = type(store).tournament(store, *arguments)
        fetched.extend(stored[1] if stored else [])
        return stored

    with patch.object(store, "tournament", counting):
        rows = asyncio.run(field.local.hall.boards.standings(tournament or field.id, None, list))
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


def test_the_one_asked_for_longest_ago_makes_room_but_not_for_an_unknown_id(local):
    field = Field(local, 2).begin()
    second, third = (
        field.boss.ask("create_tournament", "tournament", terms={"game": "memory"}) for _ in "12"
    )
    with patch("turnhall.hall.tournaments.reading.MOST_KEPT", 2):
        for tournament in (field.id, second["id"], field.id, third["id"]):
            read(field, tournament)
        for unknown in "abc":
            with pytest.raises(Refused, match="there is no tournament"):
                read(field, unknown)
        assert read(field)[1] == 0
        assert read(field, second["id"])[1] == 1


def test_two_who_recall_a_tournament_at_once_get_one_copy(local):
    field = Field(local, 3).begin()
    field.finish()
    local.advance(2)
    assert not local.hall._competition.tournaments.by_id

    async def twice():
        return await asyncio.gather(*(local.hall.office.recall(field.id) for _ in range(2)))

    first, second = asyncio.run(twice())
    assert first is second
    assert first.log == field.log
