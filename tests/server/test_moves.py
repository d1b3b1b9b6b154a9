"""Simultaneous, late, repeated, refused and missing moves."""

import itertools
import json

import pytest

from turnhall import OfflineMatch, limits
from turnhall.games.bomberman import Bomberman


def test_eight_votes_at_one_instant_are_each_counted_once_and_stay_sealed(server):
    deck = [1, 2, 11, 12, 13, 14, 4, 5, 3, 6, 10]
    clients = server.table("werewolf", 8, deck=deck, step_seconds=0.01, confirm_seconds=0)
    for number in range(200):
        for client in clients:
            client.expect("update", lambda update: update["view"]["phase"] == "day")
            client.heard.clear()
        votes = {client: (client.update["seat"] + 1 + number % 7) % 8 for client in clients}
        prompts = {client: client.prompt["id"] for client in clients}
        for client, vote in votes.items():
            client.answer([vote])
        for client, vote in votes.items():
            end = client.until("result")
            assert end["ack"] == prompts[client]
            assert end["view"]["reveal"]["votes"] == [(seat + 1 + number % 7) % 8 for seat in range(8)]
            before = [message for message in client.heard if message["type"] == "update"][:-1]
            assert [(update["view"]["vote"], update["view"]["reveal"]) for update in before] in (
                [],
                [(vote, None)],
            )
        if number % 50 == 0:
            log = server.get(f"/api/matches/{end['match']}").json()["log"]
            assert sorted(entry["seat"] for entry in log if entry["type"] == "move") == list(range(8))
        for client in clients:
            client.send("rematch", code=client.code)


def test_a_round_comes_out_the_same_in_every_arrival_order(server):
    """Each order is played on the server, and compared with the same deal played in the order of seats."""
    options = {"width": 5, "height": 5, "rounds": 6, "move_seconds": 60, "min_round_seconds": 0}
    script = ["d", "s", "b", "a", "w", "b1s", "a", "d", "w", "b2d", "s"]
    compared = 0
    for order in list(itertools.permutations(range(3))) * 3:
        clients = server.table("bomberman", 3, **options)
        views = []
        for number in range(18):
            for seat in order:
                clients[seat].until("prompt")
                clients[seat].move(script[(number + 4 * seat) % len(script)])
            for client in clients:
                client.drain()
            views.append(clients[0].update["view"])
        seed = server.get(f"/api/matches/{clients[0].update['match']}").json()["setup"]["seed"]
        reference = OfflineMatch(Bomberman, 3, options, seed)
        for number, view in enumerate(views):
            for seat in range(3):
                reference.move(seat, script[(number + 4 * seat) % len(script)])
            if is_tie(reference):
                break
            assert reference.view(0) == view
            compared += 1
    assert compared > 18


def is_tie(table):
    """Whether arrival order may have had its say: two bombs at one cell, or two hunters on the fox."""
    if any(event["type"] == "cell_has_bomb" for seat in range(3) for event in table.events(seat)):
        return True
    cells = [(player["x"], player["y"]) for player in table.view(0)["players"]]
    return len(set(cells)) < 3 and any(event["type"] == "caught" for event in table.events(0))


def test_a_late_move_is_stale_and_the_next_prompt_can_still_be_answered(server):
    first, _ = server.table("bomberman", move_seconds=0.1, min_round_seconds=0)
    first.expect("update", lambda update: update.get("prompt", {}).get("id") == 2)
    first.send("extend", code=first.code, seconds=60)
    assert first.refused("move", match=first.update["match"], prompt=1, move="b")["code"] == "stale_prompt"
    assert first.move("w")["view"]["sealed"] == "w"


def test_a_move_sent_again_after_a_reconnect_applies_once(server):
    first, second = server.table("memory")
    first.answer(0)
    second.expect("update")
    again = server.rejoin(first)
    assert again.expect("update")["ack"] == 1
    assert again.refused("move", match=again.update["match"], prompt=1, move=0)["code"] == "stale_prompt"
    assert second.drain() == []


@pytest.mark.parametrize(
    ("seat", "fields", "code", "reason"),
    [
        (1, {"prompt": 1, "move": 0}, "stale_prompt", "not your turn"),
        (0, {"prompt": 2, "move": 0}, "stale_prompt", "yours is 1"),
        (0, {"prompt": 1, "move": 99}, "illegal_move", "from 0 up to 15"),
        (0, {"prompt": 1, "move": 10**40}, "illegal_move", "from 0 up to 15"),
        (0, {"prompt": 1, "move": True}, "illegal_move", "Expected `int`"),
        (0, {"prompt": 1, "move": {"tile": 0}}, "illegal_move", "Expected `int`"),
        (0, {"prompt": "1", "move": 0}, "bad_message", "$.prompt"),
        (0, {"prompt": 1}, "bad_message", "`move`"),
        (0, {"prompt": 1, "move": 0, "note": "x" * 501}, "bad_message", "500"),
    ],
)
def test_a_refused_move_gets_one_error_and_changes_nothing(server, seat, fields, code, reason):
    clients = server.table("memory")
    opening = clients[0].update
    error = clients[seat].refused("move", match=opening["match"], **fields)
    assert error["code"] == code
    assert reason in error["message"]
    assert [client.drain() for client in clients] == [[], []]
    now = server.rejoin(clients[0]).expect("update")
    assert now["prompt"].pop("ms") <= opening["prompt"].pop("ms")
    assert now == opening


def test_refused_moves_do_not_put_off_the_deadline(server):
    first, _ = server.table("memory", move_seconds=0.2)
    for _ in range(100_000):
        first.send("move", match=first.update["match"], prompt=1, move=-1)
        if first.next()["type"] == "update":
            break
    assert first.update["events"][-1] == {"type": "timed_out", "prompt": 1}


QUICK = {
    "bomberman": (2, {"rounds": 4, "min_round_seconds": 0}),
    "hangman": (2, {}),
    "memory": (3, {"side": 6}),
    "nope": (3, {}),
    "werewolf": (3, {"step_seconds": 0.02, "confirm_seconds": 0.02, "day_seconds": 0.02}),
}


@pytest.mark.parametrize("company", ["silent", "house bots"])
@pytest.mark.parametrize("game", QUICK)
def test_silence_ends_every_game_and_the_log_marks_each_timeout(server, game, company):
    seats, options = QUICK[game]
    options = options | {"move_seconds": 0.02}
    if company == "silent":
        client = server.table(game, seats, **options)[0]
    else:
        client = server.guest()
        client.ask("create", "room", game=game, seats=seats, options=options, auto_start=True)
        for _ in range(seats - 1):
            client.send("add_bot", code=client.code)
        client.expect("update")
    client.until("result")
    log = server.get(f"/api/matches/{client.update['match']}").json()["log"]
    timeouts = [entry for entry in log if entry == {"type": "timeout", "at": entry["at"], "seat": 0}]
    asked = {message["prompt"]["id"] for message in client.heard if "prompt" in message}
    assert 0 < len(timeouts) <= len(asked) <= len(timeouts) + 1


def test_a_batch_is_answered_in_order_and_a_bad_item_spoils_no_other(server):
    client = server.guest(batch=True)
    create = {"type": "create", "game": "memory", "seats": 1, "auto_start": True}
    client.send_text(json.dumps([create, {"type": "move", "ref": 1}, 7, create]))
    kinds = [message["type"] for message in client.drain()]
    assert kinds == ["room", "room", "update", "error", "error", "room", "room", "update"]
    matches = [message["match"] for message in client.heard if message["type"] == "update"]
    client.send_text(
        json.dumps([{"type": "move", "match": match, "prompt": 1, "move": 0} for match in matches])
    )
    assert [client.expect("update")["match"] for _ in matches] == matches
    assert len(json.loads(client.frames[-1])) == 2
    assert all(frame.startswith("[") for frame in client.frames)


def test_answers_that_outgrow_a_message_come_in_several_and_in_order(server):
    client, refs = server.guest(batch=True), range(limits.BATCH_REQUESTS)
    client.send_text(json.dumps([{"type": "resign", "match": "x", "ref": ref} for ref in refs]))
    assert [client.expect("error")["ref"] for _ in refs] == list(refs)
    assert max(map(len, client.frames)) <= limits.MESSAGE_BYTES < sum(map(len, client.frames))
