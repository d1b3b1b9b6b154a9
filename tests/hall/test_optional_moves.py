"""Optional moves, clocks and resigning as the hall carries them, with chess for the game."""

import json

import pytest
from turnhall_chess import ACCEPT, DECLINE, OFFER, Chess

from tests.hall.test_cups import Cup
from tests.support.local import GAMES, LocalHall
from turnhall.contest.conduct import conduct_of
from turnhall.contest.model import Played
from turnhall.engine.optional_moves import IN_A_ROW
from turnhall.engine.updates import merge_updates

WITH_CHESS = GAMES | {"chess": Chess}


@pytest.fixture
def local(tmp_path):
    hall = LocalHall(tmp_path, games=WITH_CHESS)
    yield hall
    hall.store.close()


def make(client, move):
    client.drain()
    client.send("move", match=client.update["match"], prompt=client.update["optional"]["id"], move=move)
    return client.expect("update")


def test_an_offer_crosses_a_move_is_made_once_across_a_crash_and_is_no_answer(local):
    white, black = local.table("chess")
    offer = {"match": black.update["match"], "prompt": -1, "move": OFFER}
    white.move("e4")
    black.send("move", **offer)
    local.restart(games=WITH_CHESS)
    white, black = local.rejoin(white), local.rejoin(black)
    update = black.expect("update")
    assert (update["prompt"]["id"], update.get("ack"), update.get("optional")) == (1, None, None)
    assert make(white, DECLINE)["optional"] == {"id": -2, "moves": [OFFER]}
    assert black.refused("move", **offer)["code"] == "stale_prompt"
    (live,) = local.hall.matches.running.values()
    assert [seat.moves for seat in conduct_of(live.match.log.entries(), 2, [0, 0], ())] == [1, 0]


def test_a_bot_that_wants_only_its_turns_hears_of_an_offer_out_of_turn(local):
    white, black = local.table("chess")
    black = local.rejoin(black, turns_only=True)
    make(white, OFFER)
    assert black.drain()[-1]["optional"]["moves"] == [ACCEPT, DECLINE]
    assert make(black, ACCEPT)["result"]["ranks"] == [1, 1]


def test_trading_offers_stops_by_itself_and_spends_no_allowance(local):
    white, black = local.table("chess")
    allowance = white.session.allowance.left(local.loop.now)
    for made in range(IN_A_ROW):
        for client, move in ((white, OFFER), (black, DECLINE)):
            client.send("move", match=client.update["match"], prompt=-1 - made, move=move)
    assert white.session.allowance.left(local.loop.now) == allowance
    error = white.refused("move", match=white.update["match"], prompt=-1 - IN_A_ROW, move=OFFER)
    assert (error["code"], white.update.get("optional")) == ("stale_prompt", None)
    assert white.move("e4")["optional"]["id"] == -1 - IN_A_ROW


def test_merged_updates_keep_the_clocks_and_optional_moves_of_the_last(local):
    white, _ = local.table("chess")
    texts = []
    white.session.deliver = texts.append
    local.hall.lobby.rooms[white.code].connection_changed(white.session.player)
    local.advance(3)
    white.answer("e4")
    assert json.loads(merge_updates(texts[-2:])) == json.loads(texts[-1])
    assert {"clocks", "optional"} < json.loads(texts[-1]).keys()


def test_the_others_clocks_are_put_right_after_a_player_has_caught_up(local):
    (white, black), watcher = local.table("chess"), local.guest()
    watcher.ask("watch", "update", code=white.code)
    white.move("e4")
    held = {"match": white.update["match"], "prompt": 1}
    black.send("catching_up", **held)
    local.advance(2)
    for client in (white, black, watcher):
        client.drain()
    black.send("delivered", **held)
    assert black.drain() == []
    for client in (white, watcher):
        assert [update["clocks"][1] for update in client.drain()] == [{"ms": 600_010, "running": True}]


def test_a_resignation_is_counted_stored_and_followed_by_a_rematch(local):
    white, black = local.table("chess")
    match = white.update["match"]
    white.send("resign", match=match)
    assert black.until("result")["result"] == {"ranks": [2, 1], "scores": [0, 1], "ending": "resigned"}
    labels = {"game": "chess", "ending": "resigned"}
    assert local.hall.metrics.registry.get_sample_value("turnhall_finished_matches_total", labels) == 1
    local.restart(games=WITH_CHESS)
    white, black = local.rejoin(white), local.rejoin(black)
    assert white.expect("update")["result"]["ending"] == "resigned"
    for client in (white, black):
        client.send("rematch", code=white.code)
    assert black.expect("update", lambda update: update["match"] != match)["seat"] == 0


def test_a_cup_counts_a_resignation_and_leaves_an_offer_out_of_the_conduct(local):
    cup = Cup(local, "One", "Two", game="chess")
    cup.begin(*cup.friends)
    loser = cup.friends[1].client
    make(loser, OFFER)
    loser.send("resign", match=loser.update["match"])
    local.advance(1)
    (played,) = [entry.step for entry in local.store.tournament(cup.id)[1] if isinstance(entry.step, Played)]
    assert (played.ending, [seat.moves for seat in played.conduct]) == ("resigned", [0, 0])
    assert cup.record.winners == [cup.host.client.id]
