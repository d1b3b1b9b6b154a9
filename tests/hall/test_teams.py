"""Teams in a room: who partners whom, and chat that only they hear."""

from collections import Counter
from itertools import combinations

import pytest
from turnhall_ascent import Ascent
from turnhall_whist import Whist

from tests.support.local import GAMES, LocalHall
from tests.support.one_move import OneMove
from turnhall import Game, Options
from turnhall.protocol.game_info import game_info


class Sides(Options, frozen=True):
    teams: tuple[int, ...] = (0, 1)


class Tug(OneMove, Game[Sides, int]):
    name, max_seats = "tug", 8

    @classmethod
    def seat_counts(cls, options):
        return range(len(options.teams), len(options.teams) + 1)

    @classmethod
    def seat_teams(cls, options, seats):
        return options.teams


WITH_TEAMS = GAMES | {"whist": Whist, "ascent": Ascent, "tug": Tug}


@pytest.fixture
def local(tmp_path):
    hall = LocalHall(tmp_path, games=WITH_TEAMS)
    yield hall
    hall.store.close()


def partnerships(players):
    return {
        frozenset((one["id"], other["id"]))
        for one, other in combinations(players, 2)
        if one["team"] == other["team"]
    }


def next_match(clients):
    """Returns the players by seat, after checking that they are in the teams which the room had shown."""
    host = clients[0]
    host.send("abort", code=host.code)
    host.drain()
    shown = {member["id"]: member["team"] for member in host.room["members"]}
    for client in clients:
        client.send("rematch", code=host.code)
    host.drain()
    players = host.room["match"]["players"]
    assert {player["id"]: player["team"] for player in players} == shown
    return players


def chat_of(client):
    return [(line["text"], line.get("team", False)) for line in client.drain() if line["type"] == "chat"]


def history_of(client, code):
    return [line["text"] for line in client.ask("read_chat", "chat_history", code=code)["lines"]]


@pytest.mark.parametrize("teams", [[0, 1, 0, 1], [0, 0, 1, 1], [0, 1, 2, 0, 1, 2], [0, 0, 1, 1, 2, 2, 3, 3]])
def test_everybody_partners_everybody_once_and_gets_each_seat_as_often(local, teams):
    clients, seats = local.table("tug", len(teams), teams=teams), len(teams)
    tables = [clients[0].room["match"]["players"]]
    assert [player["id"] for player in tables[0]] == [client.id for client in clients]
    tables += [next_match(clients) for _ in range(seats * (seats - 1) - 1)]
    pairs = [pair for players in tables[: seats - 1] for pair in partnerships(players)]
    assert len(set(pairs)) == len(pairs) == seats * (seats - 1) // 2
    assert set(Counter(players[0]["id"] for players in tables).values()) == {seats - 1}


def test_everybody_takes_a_turn_at_playing_alone(local):
    clients = local.table("tug", 3, teams=[0, 1, 1])
    assert [next_match(clients)[0]["id"] for _ in range(3)] == [clients[n].id for n in (1, 2, 0)]


def test_two_friends_stay_partners_against_house_bots_and_across_a_restart(local):
    host, friend = local.guest(), local.guest()
    code = host.ask("create", "room", game="whist")["code"]
    room = friend.ask("join", "room", code=code)
    assert ([member["team"] for member in room["members"]], room["team_sizes"]) == ([0, 1], [2, 2])
    assert friend.refused("set_team", code=code, player=friend.id, team=0)["code"] == "not_allowed"
    host.send("set_team", code=code, player=friend.id, team=0)
    friend.send("ready", code=code)
    for _ in range(2):
        host.send("add_bot", code=code, level="random")
    host.ask("start", "update", code=code)
    players = host.room["match"]["players"]
    assert [player["id"] for player in players[::2]] == [host.id, friend.id]

    local.restart(games=WITH_TEAMS)
    host, friend = local.rejoin(host), local.rejoin(friend)
    assert host.expect("room")["match"]["players"] == players
    seats = []
    for _ in range(3):
        players = next_match([host, friend])
        assert frozenset((host.id, friend.id)) in partnerships(players)
        seats.append([player["id"] for player in players].index(host.id))
    assert sorted(seats) == [1, 2, 3]
    host.send("abort", code=code)
    host.drain()
    assert host.room["fixed_teams"]
    assert "fixed_teams" not in host.ask("set_team", "room", code=code)


def test_a_move_to_a_full_team_is_a_swap_and_a_bad_one_changes_nothing(local):
    host, second, third, fourth = local.table("whist", 4)
    host.ask("abort", "update", code=host.code)
    room = host.ask(
        "set_team", "room", code=host.code, player=fourth.id, team=host.room["members"][0]["team"]
    )
    assert partnerships(room["members"]) == {
        frozenset((host.id, fourth.id)),
        frozenset((second.id, third.id)),
    }
    for fields in ({"player": host.id, "team": 2}, {"player": host.id, "team": -1}, {"team": 0}):
        assert "a team from 0 to 1" in host.refused("set_team", code=host.code, **fields)["message"]
    assert "no member" in host.refused("set_team", code=host.code, player="nobody", team=0)["message"]
    assert host.drain() == []


def test_only_partners_get_a_line_for_the_team_then_or_later(local):
    clients, watcher = local.table("whist", 4), local.guest()
    speaker, rival, partner, _ = clients
    code = watcher.ask("watch", "room", code=speaker.code)["code"]
    speaker.send("chat", code=code, text="good luck")
    speaker.send("chat", code=code, text="lead hearts", team=True)
    assert chat_of(speaker) == chat_of(partner) == [("good luck", False), ("lead hearts", True)]
    assert chat_of(rival) == chat_of(watcher) == [("good luck", False)]
    assert watcher.refused("chat", code=code, text="psst", team=True)["cause"] == "no_team"

    partner.close()
    speaker.send("chat", code=code, text="are you there?", team=True)
    clients[2] = partner = local.rejoin(partner)
    assert frozenset((speaker.id, partner.id)) not in partnerships(next_match(clients))
    assert history_of(partner, code) == ["good luck", "lead hearts", "are you there?"]
    assert [history_of(other, code) for other in (rival, clients[3], watcher)] == [["good luck"]] * 3

    speaker.send("abort", code=code)
    assert speaker.refused("chat", code=code, text="they were lucky", team=True)["cause"] == "no_team"


def test_a_game_without_teams_says_nothing_of_them(local):
    first, second = local.table("tictactoe")
    assert first.refused("chat", code=first.code, text="psst", team=True)["cause"] == "no_team"
    first.ask("abort", "update", code=first.code)
    assert first.refused("set_team", code=first.code, player=first.id, team=0)["cause"] == "no_teams"
    second.drain()
    assert "team" not in str([message for message in second.heard if message["type"] == "room"])


def test_a_cooperative_table_is_one_team_that_watchers_do_not_hear(local):
    (first, second), watcher = local.table("ascent"), local.guest()
    watcher.ask("watch", "room", code=first.code)
    assert "team_chat" in first.room["members"][0]["can"]
    first.send("chat", code=first.code, text="wait", team=True)
    assert (chat_of(second), chat_of(watcher)) == ([("wait", True)], [])
    infos = [game_info(rules, "") for rules in (Whist, Ascent, GAMES["memory"])]
    assert [(info.teams, info.cooperative) for info in infos] == [
        (True, False),
        (False, True),
        (False, False),
    ]
