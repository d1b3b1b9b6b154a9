"""Walk-in rooms, and the traits that gateways give their seats."""

import pytest

from tests.support.local import GAMES
from turnhall.engine.log import describe, read_log
from turnhall.hall.policy import WalkIn
from turnhall.hall.sessions.players import Traits
from turnhall.protocol.requests import Delivered, FindRooms, Rename
from turnhall.store.records import BanRecord, PlayerRecord


def enter(local, game="tictactoe", traits=Traits(), **fields):
    client = local.connect(traits).hello(name="Player")
    client.ask("enter", "room", game=game, **fields)
    return client


def logged(local, client):
    return [describe(entry) for entry in read_log(local.store.finished_match(client.update["match"]).log)]


def test_walk_ins_fill_one_table_after_another(local):
    clients = [enter(local) for _ in range(5)]
    assert [client.code for client in clients[::2]] == list(dict.fromkeys(client.code for client in clients))
    assert [client.expect("update")["seat"] for client in clients[:4]] == [0, 1, 0, 1]
    assert clients[0].refused("kick", code=clients[0].code, player=clients[1].id)["code"] == "not_allowed"
    assert clients[4].ask("add_bot", "update", code=clients[4].code, level="random")["seat"] == 0
    assert [room["playing"] for room in clients[0].ask("list_rooms", "rooms")["rooms"]] == [True] * 3


def test_entering_again_leads_to_ones_own_match_until_it_is_over(local):
    first, _, waiting = enter(local), enter(local), enter(local)
    match, code = first.expect("update")["match"], first.code
    assert first.ask("enter", "room", game="tictactoe")["code"] == code
    assert list(local.hall.lobby.search.taking_walk_ins["tictactoe"]) == [waiting.code]
    first.ask("resign", "update", match=match)
    first.drain()
    assert first.ask("enter", "room", game="tictactoe")["code"] == waiting.code


def test_a_single_room_turns_newcomers_away_until_its_match_is_over(local):
    local.restart(walk_ins={"tictactoe": WalkIn(only_one=True)})
    first, _ = enter(local), enter(local)
    assert local.guest().refused("enter", game="tictactoe")["code"] == "room_full"
    first.send("resign", match=first.expect("update")["match"])
    assert enter(local).code != first.code


def test_a_delayed_start_is_called_off_if_somebody_leaves(local):
    local.restart(walk_ins={"tictactoe": WalkIn(start_seconds=1)})
    first, second = enter(local), enter(local)
    local.advance(0.9)
    second.send("leave", code=second.code)
    enter(local)
    local.advance(0.9)
    assert {message["type"] for message in first.drain()} == {"room"}
    local.advance(0.2)
    assert first.drain()[-1]["type"] == "update"


def test_nobody_is_dealt_in_against_a_closed_tab(local):
    ghost = enter(local)
    ghost.close()
    waiting = enter(local)
    local.advance(11)
    assert [member["id"] for member in waiting.drain()[-1]["members"]] == [waiting.id]
    waiting.close()
    assert local.guest().ask("list_rooms", "rooms")["rooms"] == []
    enter(local)
    assert local.rejoin(waiting).expect("update")["seat"] == 0


def test_a_hosted_walk_in_room_is_an_ordinary_one(local):
    local.restart(walk_ins={"memory": WalkIn(hosted=True, only_one=True, options={"side": 2})})
    host = enter(local, "memory")
    assert len(host.ask("start", "update", code=host.code)["view"]["board"]) == 4
    assert enter(local, "memory").code == host.code


def test_a_full_room_of_absentees_makes_way_for_a_newcomer(local):
    local.restart(walk_ins={"tictactoe": WalkIn(hosted=True, only_one=True)})
    for client in (enter(local), enter(local)):
        client.close()
    local.advance(31)
    assert len(enter(local).room["members"]) == 1


def test_numbered_names_take_the_lowest_free_number_and_renames_stay_unique(local):
    local.restart(walk_ins={"memory": WalkIn(seats=8, house_bots=1)})
    first, second = (enter(local, "memory", numbered=True) for _ in range(2))
    first.request(Rename("Ada"))
    second.request(Rename("Ada"))
    assert second.drain()[-1]["code"] == "name_taken"
    names = [member["name"] for member in enter(local, "memory", numbered=True).room["members"]]
    assert names == ["Ada", "Strong bot 1", "Player2", "Player1"]


def test_the_operator_may_run_any_room(local):
    first, _ = enter(local), enter(local)
    local.connect(Traits(operator=True)).hello(name="Console").send("pause", code=first.code)
    assert first.drain()[-1]["paused"] is True


def test_a_cannot_reconnect_link_that_drops_has_left(local):
    first, second = enter(local, traits=Traits(cannot_reconnect=True)), enter(local)
    first.close()
    assert second.drain()[-1]["result"]["ranks"] == [2, 1]


def test_a_restart_abandons_a_match_with_a_cannot_reconnect_seat_and_blames_nobody(local):
    first, second = enter(local, traits=Traits(cannot_reconnect=True)), enter(local)
    first.expect("update")
    first.move(4)
    local.restart()
    back = local.rejoin(second)
    assert back.expect("update")["result"] == {"ranks": [1, 1], "scores": [0, 0], "ending": "abandoned"}
    assert [member["id"] for member in back.room["members"]] == [second.id]
    assert [entry["type"] for entry in logged(local, back)] == ["move", "abandon"]


def test_a_pause_does_not_turn_the_time_for_delivery_into_time_to_think(local):
    first, _ = enter(local, traits=Traits(paced=True)), enter(local)
    console = local.connect(Traits(operator=True)).hello(name="Console")
    console.send("pause", code=first.code)
    console.send("resume", code=first.code)
    assert first.drain()[-1]["prompt"]["ms"] == 60_000


@pytest.mark.parametrize(("delivery", "deadline"), [(20, 25), (None, 65)])
def test_a_paced_clock_starts_on_delivery_and_a_timeout_can_be_leaving(local, delivery, deadline):
    local.restart(walk_ins={"tictactoe": WalkIn(options={"move_seconds": 5})})
    first, _ = enter(local, traits=Traits(paced=True, timeout_leaves=True)), enter(local)
    match = first.expect("update")["match"]
    if delivery:
        local.advance(delivery)
        first.request(Delivered(match, 1))
    local.advance(100)
    assert logged(local, first) == [{"type": "leave", "at": deadline * 1000, "seat": 0, "reason": "timeout"}]


def test_a_search_finds_a_room_waiting_again_once_a_player_has_left_its_match(local):
    def found(sought):
        host.request(FindRooms("tictactoe", sought))
        return [room["code"] for room in host.expect("rooms")["rooms"]]

    host, guest = local.table("tictactoe")
    assert (found("waiting"), found("walk-in"), found([host.code])) == ([], [], [host.code])
    guest.ask("leave", "left", code=host.code)
    assert found("waiting") == [host.code]


def test_a_newcomer_does_not_close_a_table_whose_match_is_held(local):
    first, _ = enter(local), enter(local)
    local.restart(games=GAMES | {"tictactoe": type("Newer", (GAMES["tictactoe"],), {"version": 2})})
    local.advance(11)
    assert enter(local).code != first.code
    local.restart()
    assert "prompt" in local.rejoin(first).expect("update")


def test_a_running_match_waits_for_its_players_as_long_as_in_any_room(local):
    local.restart(walk_ins={"bomberman": WalkIn(seats=2, options={"move_seconds": 60})})
    first, _ = enter(local, "bomberman"), enter(local, "bomberman")
    local.restart(walk_ins={"bomberman": WalkIn(seats=2)})
    local.advance(30)
    assert "prompt" in local.rejoin(first).expect("update")


def test_somebody_whose_ban_is_lifted_can_enter_the_same_table_again(local):
    local.restart(walk_ins={"memory": WalkIn(seats=3)})
    first, second = enter(local, "memory"), enter(local, "memory")
    for lifted in (False, True):
        local.hall.accounts.save_ban(BanRecord(PlayerRecord(second.id, "Player"), 0, lifted=lifted))
    assert local.rejoin(second).ask("enter", "room", game="memory")["code"] == first.code
