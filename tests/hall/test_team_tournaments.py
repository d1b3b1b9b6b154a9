"""Teams and cooperative games in tournaments, in cups and on the ladder."""

from itertools import count

import pytest
from turnhall_ascent import Ascent
from turnhall_whist import Whist

from tests.hall.test_cups import Cup, answer_of
from tests.hall.test_house_entrants import create, refused_act
from tests.hall.test_tournaments import Field
from tests.support.local import GAMES, LocalHall
from turnhall.contest.model import Conduct
from turnhall.engine.result import Result
from turnhall.engine.rng import Rng
from turnhall.hall.accounts.erasure import erase_from_tournament

WITH_TEAMS = GAMES | {"whist": Whist, "ascent": Ascent}
SHORT = {"options": {"deals": 1}}


class TeamsHall(LocalHall):
    def start(self, **policy):
        super().start(games=WITH_TEAMS, **policy)


@pytest.fixture
def local(tmp_path):
    hall = TeamsHall(tmp_path)
    yield hall
    hall.store.close()


def opened(local, size, **terms):
    field = Field(local, size)
    for name in field.names:
        field.connect(name)
    field.id = create(field.boss, "whist", **SHORT, **terms)
    return field


def join(field, name, *partners):
    bot, given = field.bots[name], {"names": partners}
    state = bot.ask("tournament", "tournament", tournament=field.id, action="join", particulars=given)
    return [entrant["name"] for entrant in state["entrants"]]


def seats_of(field, leg):
    return [player.id for player in field.local.store.finished_match(leg.match).summary.players]


def test_partners_rotate_and_every_match_is_rated(local):
    field = Field(local, 4).begin(game="whist", **SHORT)
    field.finish()
    assert {seats[seats.index("e0") - 2] for leg in field.legs if (seats := seats_of(field, leg))} == {
        "e1",
        "e2",
        "e3",
    }
    assert [field.rating(name, "whist").matches for name in field.names] == [3] * 4


def test_teams_that_enter_together_stay_so_across_a_crash_and_a_void(local):
    field = opened(local, 4, together=True, best_of=2)
    field.act("enrol", names=["e0+e3", "e1 + e2"])
    field.act("start")
    field.play(moves=20)
    field.restart()
    field.play(moves=40)
    first, *_ = field.legs
    assert field.rating("e0", "whist") == field.rating("e3", "whist") != field.rating("e1", "whist")
    field.act("void", match=first.match)
    assert [field.rating(name, "whist").mu for name in field.names] == pytest.approx([25] * 4)
    field.finish()
    for leg in field.legs:
        assert {(*seats_of(field, leg)[team::2],) for team in (0, 1)} == {("e0", "e3"), ("e1", "e2")}
    assert ("e0" in field.record.winners) == ("e3" in field.record.winners)
    assert [record.id for record in local.store.tournaments("e3", None, 9)] == [field.id]
    board = answer_of(local, local.hall.api.reports.board(field.id, local.hall.accounts.by_id["boss"]))
    assert sorted(row["username"] for row in board.standings) == ["e0 + e3", "e1 + e2"]
    assert erase_from_tournament(field.record, "e3").partners["e0"][0].name != "e3"


def test_players_name_their_partners_and_the_rest_are_paired_by_lot(local):
    field = opened(local, 6, format="knockout")
    assert join(field, "e0", "e1") == ["e0"]
    assert refused_act(field.bots["e2"], field.id, "join", names=["e0"])["cause"] == "team_full"
    assert join(field, "e1", "e0") == join(field, "e1", "e0") == ["e0 + e1"]
    for name in ("e2", "e3", "e4"):
        join(field, name)
    assert refused_act(field.boss, field.id, "start")["cause"] == "team_short"
    assert len(field.record.entrants) == 4
    field.act("enrol", names=["house:random+e4", "house:random"])
    teams = sorted(sorted(entrant["name"].split(" + ")) for entrant in field.act("start")["entrants"])
    assert teams == [["e0", "e1"], ["e2", "e3"], ["e4", "house:random"], ["house:random #2"]]
    assert not any(row.forfeits or row.timeouts for row in field.finish().values())


def test_before_the_start_a_player_leaves_alone_and_after_it_with_the_team(local):
    field = opened(local, 5, together=True)
    field.act("enrol", names=["e0+e1", "e2+e3"])
    assert [entrant["name"] for entrant in field.act("remove", names=["e0"])["entrants"]] == ["e1", "e2 + e3"]
    assert join(field, "e4", "e1") == ["e1 + e4", "e2 + e3"]
    field.act("start")
    field.act("disqualify", names=["e3"])
    field.finish()
    assert field.record.winners == ["e1", "e4"]


def test_a_team_with_one_player_absent_loses_by_walkover(local):
    field = opened(local, 4, together=True, no_show_seconds=3)
    field.act("enrol", names=["e0+e1", "e2+e3"])
    field.drop("e1")
    field.act("start")
    field.finish()
    assert ([leg.ending for leg in field.legs], field.record.winners) == (["walkover"], ["e2", "e3"])


@pytest.mark.parametrize(
    ("together", "names", "why"),
    [
        (False, ["e0+e1"], "nobody names a partner"),
        (True, ["e0+e1+e2"], "a team has only 2 players"),
        (True, ["e0+e1", "e1+e2"], "e1 is named twice"),
        (True, ["e0+e0"], "e0 is named twice"),
        (True, ["e0+"], "no account"),
    ],
)
def test_a_team_that_does_not_fit_is_refused(local, together, names, why):
    field = opened(local, 3, together=together)
    assert why in refused_act(field.boss, field.id, "enrol", names=names)["message"]
    assert field.record.entrants == []


def test_a_cups_match_waits_for_both_partners(local):
    cup = Cup(local, "One", "Two", "Three", "Four", game="whist", format="knockout", **SHORT)
    *early, last = cup.friends
    for friend in early:
        cup.act(friend, "ready")
    assert [friend.step(cup)["stage"] for friend in cup.friends] == [*["needs_opponents"] * 3, "needs_ready"]
    cup.act(last, "ready")
    local.advance(5)
    assert {friend.step(cup)["stage"] for friend in cup.friends} == {"playing"}


def test_even_two_bots_alone_on_a_cooperative_ladder_are_told_apart(local, monkeypatch):
    monkeypatch.setattr("turnhall.hall.matches.dealer.new_seed", map(str, count()).__next__)
    local.hall.competition._ladder._rng = Rng("ladder")
    field = Field(local, 2)
    for name in field.names:
        field.connect(name).ask("ladder", "pong", game="ascent")
    while field.rating("e1", "ascent").matches < 40:
        local.advance(1)
        while unread := [(name, bot) for name, bot in field.bots.items() if bot.unread]:
            for name, bot in unread:
                if "prompt" in (update := bot.next()):
                    piles, choose = update["view"]["piles"], min if name == "e0" else max
                    gaps = {
                        move["card"] - piles[f"pile {move['pile']}"]: move
                        for move in update["prompt"]["moves"]
                    }
                    bot.answer(gaps[choose(gaps)])
    careful, wrecker = (field.rating(name, "ascent") for name in field.names)
    assert careful.mu - wrecker.mu > 2 * (careful.sigma + wrecker.sigma)


def test_a_cooperative_match_is_rated_against_the_tables_from_before_a_restart(local):
    field = Field(local, 4)

    def rate(players, score):
        result = Result([1, 1], [score, score], teams=[0, 0])
        ids = [local.hall.accounts.find(name).id for name in players]
        local.hall.accounts.rate("ascent", {}, ids, result, [Conduct()] * 2)
        local.advance(0)

    rate(["e0", "e1"], 5)
    local.restart()
    rate(["e2", "e3"], 9)
    assert field.rating("e2", "ascent").mu > field.rating("e0", "ascent").mu
