"""A server that is killed, and games that fail."""

import itertools
import random
import time

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.server import turnhall, wait_until
from turnhall import random_bot
from turnhall.client import BotClient


def test_no_acknowledged_move_is_lost_or_doubled_by_kill_9(start_server):
    server, rng = start_server(), random.Random(1)
    client = server.guest(batch=True)
    for _ in range(50):
        client.ask("create", "update", game="memory", seats=1, auto_start=True, options={"side": 10})
    sent, acked = {}, {}

    def play(update):
        match = update["match"]
        assert update.get("ack", 0) >= acked.get(match, 0)
        acked[match] = update.get("ack", 0)
        assert update["prompt"]["id"] == acked[match] + 1
        move = sent.setdefault((match, update["prompt"]["id"]), rng.choice(update["prompt"]["moves"]))
        client.send("move", match=match, prompt=update["prompt"]["id"], move=move)

    for _ in range(5):
        client = server.rejoin(client, batch=True)
        for _ in range(rng.randrange(100, 600)):
            play(client.expect("update"))
        server.kill()
        with pytest.raises(ConnectionClosed):  # noqa: PT012
            while True:  # what was on its way counts as acknowledged too
                update = client.expect("update")
                acked[update["match"]] = update.get("ack", 0)
        server.start()

    client = server.rejoin(client)
    for match, count in acked.items():
        client.send("resign", match=match)
        client.drain()
        moves = [
            entry for entry in server.get(f"/api/matches/{match}").json()["log"] if entry["type"] == "move"
        ]
        assert len(moves) >= count
        assert [move["move"] for move in moves] == [sent[match, number + 1] for number in range(len(moves))]
    assert len(acked) == 50
    assert sum(acked.values()) > 500


def test_nobody_times_out_for_the_time_that_the_server_was_down(start_server):
    server = start_server()
    first, second = server.table("memory", move_seconds=4)
    first.move(0)
    server.kill()
    time.sleep(4.2)  # the gap itself is what is tested
    server.start()
    update = server.rejoin(first).expect("update")
    assert (update["ack"], update["prompt"]["id"], update["view"]) == (1, 2, first.update["view"])
    assert server.rejoin(second, history=True).expect("update")["events"] == first.update["events"]


def test_bots_finish_all_five_games_across_kills_unaided(start_server):
    server = start_server()
    games = {
        "bomberman": {"rounds": 60, "min_round_seconds": 0, "move_seconds": 60},
        "hangman": {},
        "memory": {"side": 6},
        "nope": {},
        "werewolf": {"step_seconds": 0.05},
    }
    asked = itertools.count(1)

    def bot(turn):
        if next(asked) in (3, 300, 1500):
            server.restart()
        return "word" if turn.kind == "secret" else random_bot(turn)

    client = BotClient(bot, server.url)
    for game, options in games.items():
        for _ in range(10):
            client.create(game, options=options, against="random", matches=2)
    finished = list(client.play())
    assert next(asked) > 1500
    assert sorted(match.game for match in finished) == sorted([*games] * 20)
    for match in finished:
        stored = server.get(f"/api/matches/{match.match}").json()
        assert stored["result"] == {"ranks": match.result.ranks, "scores": match.result.scores}
        assert match.game == "werewolf" or all(entry["type"] == "move" for entry in stored["log"])
    wait_until(lambda: server.get("/api/rooms").json() == [])


def test_sigterm_exits_cleanly_and_play_goes_on_after_it(start_server):
    server = start_server()
    first, _ = server.table("memory")
    first.move(0)
    server.process.terminate()
    assert server.process.wait(30) == 0
    server.restart()
    assert server.rejoin(first).expect("update")["ack"] == 1


def test_a_second_process_on_the_same_folder_refuses_to_start(server):
    run = turnhall("serve", "--port", 0, "--data", server.data)
    assert run.returncode == 1
    assert "in use by another Turnhall process" in run.stderr


def provoke(hook, clients):
    first = clients[0]
    match = first.update["match"]
    if hook in ("listed_form", "refuse_move"):
        first.answer(1)
    elif hook == "leave":
        clients[2].send("resign", match=match)
    elif hook == "refuse_control":
        first.send("pause", code=first.code)
    elif hook in ("play", "wake"):
        first.answer(0)
    elif hook in ("scores", "tiebreaks"):
        for client in clients:
            client.until("prompt")
            client.answer(0)


HOOKS = """
    setup move_cap view moves listed_form refuse_move play wake timeout leave refuse_control scores tiebreaks
"""


def test_a_game_that_raises_aborts_its_own_match_and_does_not_break_the_next_start(start_server):
    server = start_server(plugins=True)
    assert "The game missing (no_such_module:Game) could not be loaded" in server.log
    bystander, _ = server.table("tictactoe")
    hosts = []
    for hook in HOOKS.split():
        clients = server.table("faulty", 3, hook=hook, move_seconds=0.01 if hook == "timeout" else 60)
        provoke(hook, clients)
        for client in clients:
            result = client.until("result")["result"]
            assert (result["ending"], result["ranks"]) == ("aborted", [1, 1, 1])
        assert f"RuntimeError: planted in {hook}" in server.log
        assert "planted" not in "".join(clients[0].frames)
        hosts.append(clients[0])
    host = server.guest()
    host.ask("create", "room", game="faulty", options={"hook": "draw"}, auto_start=True)
    host.send("add_bot", code=host.code, level="random")
    assert host.refused("add_bot", code=host.code, level="random")["code"] == "server_error"
    bystander.move(4)

    server.restart()
    assert server.rejoin(bystander).expect("update")["ack"] == 1
    for host in hosts:
        assert server.rejoin(host).expect("update")["result"]["ending"] == "aborted"
