"""House bots as a tournament's entrants."""

import pytest

from tests.hall.test_tournaments import Field
from turnhall import limits
from turnhall.hall.rated.tournaments.tournament import rebuild_contest


def create(client, game="tictactoe", **terms):
    return client.ask("create_tournament", "tournament", terms={"game": game, **terms})["id"]


def with_house(field, bots, **terms):
    for name in field.names:
        field.connect(name)
    field.id = create(field.boss, **terms)
    field.names += [e["name"] for e in field.act("enrol", names=field.names + bots)["entrants"] if "bot" in e]
    return field


def refused_act(client, tournament, action, **particulars):
    return client.refused("tournament", tournament=tournament, action=action, particulars=particulars)


def test_house_bots_alone_play_to_the_end_and_a_repeated_level_is_numbered(local):
    field = with_house(Field(local, 0), ["house:random"] * 3, best_of=3)
    field.act("start")
    assert field.names == ["house:random", "house:random #2", "house:random #3"]
    assert all(row.moves and not row.timeouts for row in field.finish().values())
    assert {leg.ending for leg in field.legs} == {"played"}
    local.advance(2)
    assert set(local.hall.players) == {"boss"}


def test_a_house_bot_plays_everybody_at_once_and_only_their_own_matches_are_rated(local):
    field = with_house(Field(local, 3, concurrency=3), ["house:random"])
    field.act("start")
    assert field.running == 6
    field.finish()
    assert [field.rating(f"e{number}").matches for number in range(3)] == [2, 2, 2]


def test_a_house_bot_goes_on_after_a_crash(local):
    field = with_house(Field(local, 2), ["house:random"], best_of=3)
    field.act("start")
    field.play(moves=4)
    field.restart()
    assert not any(row.timeouts or row.forfeits for row in field.finish().values())
    assert rebuild_contest(field.record, field.log).finished


def test_an_absent_entrant_loses_to_a_house_bot(local):
    field = with_house(Field(local, 1), ["house:random"], no_show_seconds=3)
    field.drop("e0")
    field.act("start")
    assert field.finish()["house:random"].wins == 1


def test_house_bots_play_on_when_the_only_other_player_resigns(local):
    field = with_house(Field(local, 1), ["house:strong"] * 2, game="memory", seats=3)
    field.act("start")
    field.bots["e0"].send("resign", match=next(iter(local.hall.matches.running)))
    field.finish(silent=["e0"])
    assert [leg.ending for leg in field.legs] == ["played"]


def test_a_large_field_of_house_bots_plays_a_few_matches_at_a_time(local):
    field = with_house(Field(local, 0), ["house:random"] * 8, pause_seconds=1)
    field.act("start")
    assert len(local.hall.competition.tournaments.schedules[field.id].active) == 16
    field.finish()
    assert len(field.legs) == 28


def test_a_house_bot_is_always_ready_for_people(local):
    field = with_house(Field(local, 1), ["house:random"], for_people=True)
    field.act("start")
    assert field.running == 0
    field.bots["e0"].send("tournament", tournament=field.id, action="ready")
    assert field.running == 1


@pytest.mark.parametrize("spec", ["exec:touch x", "llm:model", "bots/mine.py", "mine.py", "/bin/sh"])
def test_a_server_runs_no_other_bot(local, spec):
    boss = Field(local, 0).boss
    refusal = refused_act(boss, create(boss), "enrol", names=["house:random", spec])
    assert "a server runs only house bots" in refusal["message"]


def test_an_unknown_level_is_refused_with_those_that_there_are(local):
    boss = Field(local, 0).boss
    refusal = refused_act(boss, create(boss, "memory"), "enrol", names=["house:best"])
    assert refusal["message"] == "memory has no house bot 'best'; there are: random, search, strong"


def test_a_mere_account_gets_few_house_bots_and_slow_matches_among_them(local):
    field = Field(local, 2)
    host, other = field.connect("e0"), field.connect("e1")
    field.boss, field.id = host, create(host)
    assert refused_act(other, field.id, "enrol", names=["house:random"])["cause"] == "needs_tournament_host"
    assert refused_act(host, field.id, "enrol", names=["house:random", "e1"])["cause"] == "needs_organiser"
    field.act("enrol", names=["house:random"] * limits.HOUSE_ENTRANTS)
    assert refused_act(host, field.id, "enrol", names=["house:random"])["cause"] == "too_many_house_bots"
    field.act("start")
    for played in range(1, 4):
        local.advance(1)
        assert len(field.legs) == played
