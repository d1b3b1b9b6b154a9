"""A voided match waits to be played again, and an organiser has two ways to end the wait."""

import asyncio

import pytest

from tests.hall.test_tournaments import Field

LONG = 600  # ten times as long as anybody else is waited for


def organise(field, action, **particulars):
    asyncio.run(field.local.hall.api.tournaments.recall(field.id))
    return field.act(action, **particulars)


def refusal(field, action, **particulars):
    asyncio.run(field.local.hall.api.tournaments.recall(field.id))
    field.boss.drain()
    request = {"tournament": field.id, "action": action, "particulars": particulars}
    return field.boss.refused("tournament", **request)["message"]


def resign(field, name):
    field.bots[name].send("resign", match=field.bots[name].expect("update")["match"])
    return field.legs[-1]


def send_home(field):
    for name in list(field.bots):
        field.drop(name)
    field.local.advance(5)


def voided_after_the_end(local, format="round-robin", size=3, **terms):
    """The field, with the table as it was, the voided leg and its players."""
    field = Field(local, size).begin(format=format, **terms)
    table, leg = field.finish(), field.legs[-1]
    send_home(field)
    organise(field, "void", match=leg.match)
    return field, table, leg, [field.names[entrant] for entrant in leg.seating]


@pytest.mark.parametrize("format", ["round-robin", "swiss", "knockout"])
def test_it_waits_through_restarts_and_for_both_players(local, format):
    field, _, leg, (first, second) = voided_after_the_end(local, format, 4)
    legs = field.legs
    for change in (lambda: None, field.restart, lambda: field.connect(first), field.restart):
        change()
        local.advance(LONG)
        assert (field.record.status, field.record.winners, field.legs) == ("running", [], legs)
    field.connect(second)
    field.finish()
    (again,) = field.legs[len(legs) :]
    assert (again.pairing, again.ending, again.absent) == (leg.pairing, "played", ())


def test_in_a_running_tournament_the_rest_goes_on_meanwhile(local):
    field = Field(local, 4).begin()
    leg = resign(field, "e0")
    gone = field.names[leg.seating[leg.ranks.index(1)]]
    field.drop(gone)
    field.act("void", match=leg.match)
    for _ in range(LONG):
        field.play()
        local.advance(1)
    assert sorted(played.pairing for played in field.legs) == list(range(6))
    assert field.record.status == "running"
    field.connect(gone)
    field.finish()
    assert (field.legs[-1].pairing, field.legs[-1].ending) == (leg.pairing, "played")


def test_the_wait_is_nobodys_absence_from_the_next_round(local):
    field = Field(local, 4).begin(format="swiss", rounds=2, options={"move_seconds": 1000})
    leg = resign(field, "e0")
    for entrant in leg.seating:
        field.drop(field.names[entrant])
    field.act("void", match=leg.match)
    field.play()
    send_home(field)
    local.advance(LONG)
    field.act("restore")
    local.advance(30)
    for name in field.names:
        field.connect(name)
    field.finish()
    assert [played.absent for played in field.legs] == [()] * 5


@pytest.mark.parametrize("how", ["drop", "fall silent"])
def test_a_second_match_that_nobody_plays_does_not_count(local, how):
    field, _, _, players = voided_after_the_end(local, options={"move_seconds": 2})
    legs = field.legs
    for name in players:
        field.connect(name)
    assert field.running == 1
    if how == "drop":
        send_home(field)
    local.advance(LONG)
    assert (field.running, field.legs) == (0, legs)


def test_a_series_waits_until_it_is_decided(local):
    field, _, _, players = voided_after_the_end(local, size=2, best_of=3, pause_seconds=3)
    organise(field, "void", match=field.legs[0].match)
    for name in players:
        field.connect(name)
    local.advance(3)
    field.play()
    send_home(field)
    local.advance(LONG)
    assert ([leg.ending for leg in field.legs], field.record.status) == (["played"] * 4, "running")


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(("format", "best_of"), [("round-robin", 1), ("swiss", 3), ("knockout", 2)])
def test_restoring_puts_back_the_table_the_winner_and_the_ratings(local, format, best_of, restart):
    field = Field(local, 3).begin(format=format, best_of=best_of)
    table, winners, last = field.finish(), field.record.winners, field.legs[-1].pairing
    ratings = [field.rating(name) for name in field.names]
    send_home(field)
    for _ in range(2):
        organise(field, "void", pairing=last, leg=0)
        assert [field.rating(name) for name in field.names] != ratings
        if restart:
            field.restart()
        organise(field, "restore", reason="they have gone home")
        assert (field.record.status, field.record.winners, field.table) == ("finished", winners, table)
        for name, old in zip(field.names, ratings, strict=True):
            assert (field.rating(name).mu, field.rating(name).matches) == (pytest.approx(old.mu), old.matches)
    acts = asyncio.run(local.hall.api.reports.acts(field.id))
    assert set(acts[-1].about) == {field.names[entrant] for entrant in field.legs[-1].seating}
    players = ", ".join(acts[-1].about)
    assert (acts[-1].act, acts[-1].detail) == (
        "restore",
        f"{players}: match {field.legs[-1].match}: they have gone home",
    )


def test_restoring_stops_a_second_match_that_has_begun(local):
    field, table, _, players = voided_after_the_end(local)
    for name in players:
        field.connect(name)
    organise(field, "restore")
    assert (field.running, field.record.status, field.table) == (0, "finished", table)


def test_a_walkover_goes_to_the_one_who_came_back_and_is_in_the_log(local):
    field, _, leg, (first, _) = voided_after_the_end(local)
    field.connect(first)
    organise(field, "walkover", pairing=leg.pairing)
    assert (field.legs[-1].ending, field.legs[-1].absent) == ("walkover", leg.seating[1:])
    assert field.record.status == "finished"
    assert asyncio.run(local.hall.api.reports.acts(field.id))[-1].act == "walkover"
    send_home(field)
    organise(field, "void", pairing=leg.pairing)
    local.advance(LONG)
    assert field.record.status == "running"


def test_after_a_walkover_a_larger_table_plays_without_the_absent(local):
    field, _, leg, players = voided_after_the_end(local, game="bomberman", seats=3, options={"rounds": 2})
    for name in players[1:]:
        field.connect(name)
    organise(field, "walkover")
    field.finish()
    assert (bool(field.legs[-1].match), field.legs[-1].absent) == (True, leg.seating[:1])


def test_somebody_who_missed_the_match_gets_the_usual_time_and_no_more(local):
    field = Field(local, 2).begin(absent=["e1"])
    field.finish()
    field.act("void", pairing=0)
    local.advance(50)
    assert field.record.status == "running"
    assert field.finish()["e0"].wins == 1


def test_a_match_of_somebody_who_has_withdrawn_cannot_be_voided(local):
    field = Field(local, 4).begin()
    leg, name = resign(field, "e0"), "e0"
    field.bots[name].send("tournament", tournament=field.id, action="leave")
    table = field.finish()
    assert f"{name} has withdrawn" in refusal(field, "void", match=leg.match)
    assert (field.record.status, field.table) == ("finished", table)


def test_the_opponent_of_the_disqualified_need_not_come_back(local):
    field, _, leg, (first, second) = voided_after_the_end(local, size=2)
    organise(field, "disqualify", names=[first])
    assert (field.record.winners, field.legs[-1].absent) == ([second], leg.seating[:1])


def test_the_ways_out_are_refused_when_nothing_waits_and_are_for_organisers(local):
    field = Field(local, 4).begin()
    assert "no pairing has a voided result" in refusal(field, "restore")
    assert "pairing 99 is not one that waits" in refusal(field, "walkover", pairing=99)
    assert "name a pairing" in refusal(field, "restore", match="abc")
    field.bots["e0"].drain()
    assert (
        "organiser"
        in field.bots["e0"].refused("tournament", tournament=field.id, action="restore")["message"]
    )


def test_its_entrants_may_play_on_the_ladder_while_it_waits(local):
    field, _, _, (first, second) = voided_after_the_end(local)
    for name in set(field.names) - {second}:
        field.connect(name).ask("ladder", "pong", game="tictactoe")
    local.advance(2)
    assert local.hall.players[first].load == 1
