"""A game's code that does not return costs its own match, and not the server."""

import pytest

from tests.server.test_restart import provoke
from tests.support.server import Server, wait_until

QUICK = {"HOOK_SECONDS": 0.3}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"), plugins=True, limits=QUICK)
    yield running
    running.close()


def test_by_default_a_loop_is_stopped_and_neither_sigterm_nor_the_next_start_suffers(start_server):
    server = start_server(plugins=True)
    bystander, _ = server.table("tictactoe", move_seconds=4)
    first, *_ = server.table("faulty", 3, hook="timeout", how="loop", move_seconds=0.01)
    assert first.until("result")["result"]["ending"] == "aborted"
    assert f"Match {first.update['match']} of faulty is aborted" in server.log
    assert "trial_games.Faulty.timeout has run for 5 seconds" in server.log
    bystander.move(4)  # whose clock stood still
    server.process.terminate()
    assert server.process.wait(30) == 0
    server.restart()
    assert server.rejoin(first).expect("update")["result"]["ending"] == "aborted"


@pytest.mark.parametrize(
    ("hook", "how"),
    [
        *((hook, "loop") for hook in ("setup", "view", "moves", "play", "wake", "leave", "scores")),
        ("play", "sleep"),
        ("play", "block"),
        ("play", "swallow"),
        ("play", "exit"),
    ],
)
def test_a_hook_that_does_not_return_aborts_its_match(server, hook, how):
    clients = server.table("faulty", 3, hook=hook, how=how)
    if hook != "scores":  # which is called as soon as the cards are dealt
        provoke(hook, clients)
    assert clients[0].until("result")["result"]["ending"] == "aborted"
    assert server.get("/healthz").status_code == 200


def test_quick_hooks_that_keep_the_engine_calling_them_are_timed_together(server):
    first, second, _ = server.table("faulty", 3, hook="timeout", how="ask again")
    second.ask("resign", "update", match=second.update["match"])
    first.answer(0)
    assert first.until("result")["result"]["ending"] == "aborted"


@pytest.mark.parametrize("hook", ["options", "draw"])
def test_a_loop_before_the_match_is_an_error_for_whoever_asked(server, hook):
    host = server.guest()
    host.send("create", game="faulty", options={"hook": hook, "how": "loop"}, auto_start=True)
    if hook == "draw":
        for _ in range(2):
            host.send(
                "add_bot",
                code=host.room["code"] if host.room else host.expect("room")["code"],
                level="random",
            )
    assert host.expect("error")["code"] == "server_error"


def test_a_loop_in_a_replay_is_stopped_on_its_own_thread(server):
    first, *_ = server.table("faulty", 3, hook="secrets", how="loop")
    match = first.ask("abort", "update", code=first.code)["match"]
    assert "fails as it is replayed" in server.get(f"/api/matches/{match}/replay").json()["problem"]


def test_a_match_whose_replay_loops_at_the_start_is_held(start_server):
    server = start_server(plugins=True, limits=QUICK)
    first, *_ = server.table("faulty", 3, how="loop")
    first.move(0)
    server.restart(FAULTY_HOOK="play")
    assert "held" in server.rejoin(first).expect("room")
    server.restart()
    assert server.rejoin(first).expect("update")["ack"] == 1


def test_a_node_stops_a_loop_before_it_loses_its_lease(start_cluster):
    node, other = start_cluster(size=2, plugins=True)
    first, *_ = node.table("faulty", 3, hook="timeout", how="loop", move_seconds=0.01)
    assert first.until("result")["result"]["ending"] == "aborted"
    wait_until(lambda: other.get(f"/api/matches/{first.update['match']}").status_code == 200)
    assert "starts afresh" not in node.log
    for each in (node, other):
        each.forget_log()  # its tracebacks are wanted here
