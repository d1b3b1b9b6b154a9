"""Gauntlets and until-sure tournaments, on a clock that the test controls."""

import asyncio

import pytest

from tests.hall.test_house_entrants import create, refused_act, with_house
from tests.hall.test_tournaments import Field
from turnhall import Refused
from turnhall.hall.rated.tournaments.tournament import rebuild_contest

GAUNTLET = {"format": "gauntlet", "against": ["house:random"], "best_of": 4}


def plays_of(field, entrant):
    """The seed and the moves of each of the entrant's matches."""
    directory, boss = field.local.hall.api.directory, field.local.hall.accounts.by_id["boss"]
    legs = [leg for leg in field.legs if entrant in leg.seating]
    matches = [asyncio.run(directory.finished_match(leg.match, boss)) for leg in legs]
    return [(match.setup.seed, [(entry["seat"], entry["move"]) for entry in match.log]) for match in matches]


def test_entrants_who_play_alike_get_the_same_matches_even_across_a_crash(local):
    field = Field(local, 2).begin(absent=["e1"], **GAUNTLET | {"against": ["house:random"] * 2})
    field.play()
    field.connect("e1")
    field.play(moves=2)
    field.restart()
    table = field.finish()
    assert plays_of(field, 0) == plays_of(field, 1)
    assert len({seed for seed, _ in plays_of(field, 0)}) == 8
    assert [(row.rank, row.tier, row.legs) for row in table.values()] == [(1, 1, 8)] * 2
    assert field.rating("e0").matches == 0


def test_each_gauntlet_has_deals_of_its_own_and_never_tells_its_secret(local):
    field, seeds = Field(local, 1), []
    for _ in range(2):
        field.begin(**GAUNTLET | {"best_of": 1}).finish()
        seeds += [seed for seed, _ in plays_of(field, 0)]
        assert field.record.deals not in str(field.boss.heard + field.bots["e0"].heard)
    assert len(set(seeds)) == 2


def test_a_baseline_fills_all_other_seats(local):
    terms = {"game": "memory", "seats": 3, "options": {"side": 2}, "against": ["house:strong"]}
    field = Field(local, 1).begin(**GAUNTLET | terms)
    field.restart()
    field.finish()
    assert [leg.seating for leg in field.legs] == [(0, 1, 1), (1, 0, 1), (1, 1, 0), (0, 1, 1)]
    assert {leg.ending for leg in field.legs} == {"played"}


def test_only_organisers_watch_a_gauntlet(local):
    field = Field(local, 2).begin(**GAUNTLET)
    code = field.bots["e0"].expect("room")["code"]
    for stranger in (field.bots["e1"], local.guest()):
        for request in ("watch", "join"):
            assert stranger.refused(request, code=code)["cause"] == "withheld"
    assert "view" in field.boss.ask("watch", "update", code=code)
    assert field.bots["e0"].ask("watch", "update", code=code)["seat"] == 0


def test_matches_are_withheld_until_the_end_and_again_after_a_void(local):
    field = Field(local, 2).begin(absent=["e1"], **GAUNTLET)
    field.play()
    directory, match = local.hall.api.directory, field.legs[0].match

    def is_shown():
        try:
            return bool(asyncio.run(directory.exported_match(match, local.hall.accounts.by_id["e0"])))
        except Refused as refusal:
            assert refusal.cause == "withheld"  # noqa: PT017
            assert asyncio.run(directory.is_withheld(field.id))
            return False

    assert not is_shown()
    field.connect("e1")
    field.finish()
    assert is_shown()
    field.act("void", match=field.legs[1].match)
    assert not is_shown()
    field.act("cancel")
    assert is_shown()


def test_baselines_stay_last_and_cannot_be_taken_out(local):
    field = with_house(Field(local, 1), ["house:random"], **GAUNTLET)
    assert [entrant.name for entrant in field.record.entrants] == ["e0", "house:random #2", "house:random"]
    assert "baseline" in refused_act(field.boss, field.id, "disqualify", names=["house:random"])["message"]


@pytest.mark.parametrize(
    ("terms", "reason"),
    [
        ({"format": "gauntlet"}, "at least one baseline"),
        ({"against": ["house:random"]}, "only a gauntlet has baselines"),
        ({"format": "gauntlet", "against": ["exec:sh"]}, "a server runs only house bots"),
        ({"format": "gauntlet", "against": ["e0"]}, "a server runs only house bots"),
        ({"format": "knockout", "until_sure": True}, "a knockout cannot play on"),
        (GAUNTLET | {"budget": 3}, "the budget must cover"),
    ],
)
def test_terms_that_cannot_work_are_refused_at_once(local, terms, reason):
    refusal = Field(local, 1).boss.refused("create_tournament", terms={"game": "tictactoe", **terms})
    assert reason in refusal["message"]


def test_a_mere_account_gets_few_baselines_and_a_guest_none(local):
    terms = {"game": "tictactoe", **GAUNTLET}
    account = Field(local, 1).connect("e0")
    assert create(account, **GAUNTLET)
    many = terms | {"against": ["house:random"] * 4}
    assert account.refused("create_tournament", terms=many)["cause"] == "too_many_house_bots"
    assert (
        local.guest().refused("create_tournament", terms=terms | {"guests": True})["cause"] == "needs_account"
    )


def test_until_sure_stops_once_the_order_is_settled(local):
    terms = {"game": "memory", "options": {"side": 4}, "until_sure": True}
    field = with_house(Field(local, 0), ["house:random", "house:strong"], **terms)
    assert field.act("start")["budget"] == 1000
    assert {name: row.tier for name, row in field.finish().items()} == {"house:strong": 1, "house:random": 2}
    assert rebuild_contest(field.record, field.log).stop == "settled"
    assert 1 < len(field.legs) < 1000


def test_until_sure_keeps_to_its_budget_across_a_crash(local):
    field = Field(local, 2).begin(budget=20)
    field.play(moves=30)
    field.restart()
    assert {row.tier for row in field.finish().values()} == {1}
    assert (len(field.legs), rebuild_contest(field.record, field.log).stop) == (20, "budget")
