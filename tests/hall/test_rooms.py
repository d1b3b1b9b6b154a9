import pytest


@pytest.fixture
def host(local):
    client = local.guest("Host")
    client.ask("create", "room", game="tictactoe")
    return client


def joined(local, host, name="Guest", **fields):
    client = local.guest(name)
    client.ask("join", "room", code=host.code, **fields)
    return client


def names(client):
    client.drain()
    return [member["name"] for member in client.room["members"]]


def finish(first, second):
    """Seat 0 wins at tic-tac-toe."""
    for player, cell in zip([first, second] * 3, [0, 3, 1, 4, 2], strict=False):
        player.drain()
        player.move(cell)
    second.drain()


def test_a_match_starts_when_the_host_says_so_and_the_others_are_ready(local, host):
    assert "exactly 2 players, not 1" in host.refused("start", code=host.code)["message"]
    guest = joined(local, host)
    assert host.refused("start", code=host.code)["message"] == "not ready yet: Guest"
    guest.send("ready", code=host.code, ready=True)
    assert host.expect("room")["members"][1]["ready"] is True
    assert guest.refused("start", code=host.code)["code"] == "not_allowed"
    assert host.ask("start", "update", code=host.code)["seat"] == 0
    assert guest.expect("update")["seat"] == 1
    assert [player["id"] for player in guest.room["match"]["players"]] == [host.id, guest.id]


def test_a_code_is_found_in_any_case_and_a_second_join_changes_nothing(local, host):
    guest = local.guest()
    guest.ask("join", "room", code=f" {host.code.lower()} ")
    host.drain()
    guest.ask("join", "room", code=host.code)
    assert host.drain() == []
    assert local.guest().refused("join", code=host.code)["code"] == "room_full"
    assert guest.refused("join", code="AAAAA")["code"] == "no_such_room"


@pytest.mark.parametrize("kind", ["join", "watch"])
def test_a_password_guards_joining_and_watching(local, kind):
    code = local.guest().ask("create", "room", game="memory", password="zażółć")["code"]
    guest = local.guest()
    assert guest.refused(kind, code=code)["code"] == "wrong_password"
    assert guest.refused(kind, code=code, password="zazolc")["code"] == "wrong_password"
    assert guest.ask(kind, "room", code=code, password="zaz\u0307o\u0301łc\u0301")["locked"] is True


def test_only_the_asker_gets_the_ref_back(local, host):
    guest = joined(local, host, ref=7)
    assert guest.room["ref"] == 7
    assert "ref" not in host.expect("room")


def test_the_host_role_passes_on_but_never_to_a_house_bot(local):
    host = local.guest("Host")
    host.ask("create", "room", game="memory")
    host.ask("add_bot", "room", code=host.code, level="random")
    guest = joined(local, host)
    assert host.ask("leave", "left", code=host.code)["reason"] == "left"
    assert guest.expect("room")["host"] == guest.id
    guest.send("leave", code=host.code)
    assert host.refused("join", code=host.code)["code"] == "no_such_room"


def test_a_kick_ends_the_match_without_a_winner_and_the_player_stays_out(local):
    host, guest = local.table("tictactoe")
    assert guest.refused("kick", code=host.code, player=host.id)["code"] == "not_allowed"
    host.send("kick", code=host.code, player=guest.id)
    result = host.until("result")["result"]
    assert (result["ranks"], result["ending"]) == ([1, 1], "aborted")
    assert guest.drain() == [{"type": "left", "code": host.code, "reason": "kicked"}]
    assert guest.refused("join", code=host.code)["code"] == "not_allowed"


def test_a_host_cannot_kick_their_way_past_the_leader_of_three(local):
    host, leader, _ = local.table("memory", 3)
    host.send("kick", code=host.code, player=leader.id)
    assert host.until("result")["result"]["ranks"] == [1, 1, 1]


def test_kicking_somebody_who_has_no_part_in_the_match_does_not_stop_it(local):
    host, resigned, _ = local.table("memory", 3)
    resigned.ask("resign", "update", match=host.update["match"])
    watcher = local.guest()
    watcher.ask("watch", "update", code=host.code)
    for unwanted in (resigned, watcher):
        host.send("kick", code=host.code, player=unwanted.id)
        assert unwanted.expect("left")["reason"] == "kicked"
    assert "result" not in host.move(0)


def test_a_rematch_needs_everyone_and_rotates_the_seats(local):
    first, second = local.table("tictactoe")
    assert "running" in first.refused("rematch", code=first.code)["message"]
    finish(first, second)
    first.send("rematch", code=first.code)
    assert [message["type"] for message in second.drain()] == ["room"]
    assert second.ask("rematch", "update", code=first.code)["seat"] == 0
    assert first.expect("update")["seat"] == 1


def test_three_seats_rotate_by_one(local):
    clients = local.table("memory", 3)
    for client in clients:
        client.send("ready", code=client.code)
    clients[0].send("abort", code=clients[0].code)
    clients[0].send("start", code=clients[0].code)
    for client in clients:
        client.drain()
    assert [client.update["seat"] for client in clients] == [2, 0, 1]


def test_a_rematch_starts_when_the_last_holdout_leaves(local):
    first, second, third = local.table("memory", 3)
    first.send("abort", code=first.code)
    first.send("rematch", code=first.code)
    second.send("rematch", code=first.code)
    third.send("leave", code=first.code)
    assert len(first.drain()[-1]["view"]["scores"]) == 2


def test_a_latecomer_watches_and_plays_the_next_match(local):
    host = local.guest("Host")
    host.ask("create", "room", game="memory")
    host.ask("start", "update", code=host.code)
    late = joined(local, host)
    assert "seat" not in late.expect("update")
    host.move(0)
    assert late.expect("update")["events"][0]["tile"] == 0
    assert late.refused("move", match=late.update["match"], prompt=2, move=1)["code"] == "not_allowed"
    host.send("abort", code=host.code)
    host.send("rematch", code=host.code)
    late.send("rematch", code=host.code)
    assert late.drain()[-1]["seat"] == 0


def test_configure_changes_the_given_options_between_matches(local):
    host = local.guest()
    host.ask("create", "room", game="memory", options={"side": 6})
    room = host.ask("configure", "room", code=host.code, options={"faces": 3})
    clocks = {"move_seconds": 60, "bank_seconds": 0, "increment_seconds": 0}
    assert room["options"] == clocks | {"side": 6, "faces": 3}
    assert host.refused("configure", code=host.code, options={"side": 2})["code"] == "bad_options"
    assert len(host.ask("start", "update", code=host.code)["view"]["board"]) == 36
    assert host.refused("configure", code=host.code, options={"side": 4})["code"] == "not_allowed"


def test_the_seats_follow_the_options(local):
    host = local.guest()
    assert host.ask("create", "room", game="hangman")["seats"] == 2
    assert host.ask("configure", "room", code=host.code, options={"setter": "server"})["seats"] == 8
    assert "exactly 2" in host.refused("create", game="hangman", seats=3)["message"]


def test_chat_reaches_the_room_and_nobody_else(local, host):
    watcher, outsider = local.guest("Watcher"), local.guest()
    watcher.ask("watch", "room", code=host.code)
    host.send("chat", code=host.code, text=" <b>hi</b> ")
    said = {"type": "chat", "code": host.code, "player": {"id": host.id, "name": "Host"}, "text": "<b>hi</b>"}
    assert watcher.drain() == host.drain() == [said]
    assert outsider.refused("chat", code=host.code, text="hi")["code"] == "not_allowed"
    assert "U+001B" in host.refused("chat", code=host.code, text="\x1b[2J")["message"]


def test_a_watcher_is_no_member(local, host):
    watcher = local.guest()
    watcher.ask("watch", "room", code=host.code)
    assert watcher.refused("ready", code=host.code)["code"] == "not_allowed"
    assert names(host) == ["Host"]
    host.send("leave", code=host.code)
    assert watcher.expect("left")["reason"] == "closed"


def test_house_bots_play_and_agree_to_a_rematch(local, host):
    assert "one of random" in host.refused("add_bot", code=host.code, level="strong")["message"]
    host.send("add_bot", code=host.code, level="random")
    host.ask("start", "update", code=host.code)
    host.move(4)
    assert host.until("prompt")["view"]["board"].count(1) == 1
    host.ask("resign", "update", match=host.update["match"])
    assert host.update["result"]["ranks"] == [2, 1]
    assert host.ask("rematch", "update", code=host.code)["seat"] == 1


def test_the_host_can_pause_and_give_more_time(local):
    host, guest = local.table("tictactoe")
    local.advance(20)
    assert host.ask("pause", "update", code=host.code)["paused"] is True
    local.advance(500)
    assert host.refused("move", match=host.update["match"], prompt=1, move=0)["code"] == "paused"
    host.ask("extend", "update", code=host.code, seconds=5)
    guest.send("resume", code=host.code)
    assert host.expect("update")["prompt"]["ms"] == 45_000
    assert guest.refused("pause", code=host.code)["code"] == "not_allowed"
    local.advance(44)
    assert host.drain() == []
    local.advance(1)
    assert host.drain()[0]["events"] == [{"type": "timed_out", "prompt": 1}]


def test_a_house_bot_carries_on_after_a_pause(local, host):
    host.send("add_bot", code=host.code, level="random")
    host.ask("start", "update", code=host.code)
    local.loop.disk_stalled = True
    host.answer(4)
    host.send("pause", code=host.code)
    local.loop.disk_stalled = False
    local.advance(1)
    host.send("resume", code=host.code)
    assert host.drain()[-1]["prompt"]["id"] == 2


def test_events_missed_while_away_come_with_the_next_update(local):
    first, second = local.table("memory")
    second.close()
    first.move(0)
    back = local.rejoin(second)
    assert [event["tile"] for event in back.expect("update")["events"]] == [0]
    assert local.rejoin(second).expect("update")["events"] == []
    whole = local.rejoin(second, history=True).expect("update")
    assert (whole["history"], len(whole["events"])) == (True, 1)


def test_a_noisy_connection_is_throttled_alone_and_can_still_move(local):
    noisy, quiet = local.table("memory")
    for _ in range(50):
        noisy.send("chat", code=noisy.code, text="spam")
    assert noisy.drain()[-1]["code"] == "rate_limited"
    noisy.move(0)
    quiet.drain()
    quiet.ask("chat", "chat", code=noisy.code, text="hush")
    local.advance(2)
    noisy.drain()
    noisy.ask("chat", "chat", code=noisy.code, text="sorry")


def test_guessing_codes_is_throttled_whatever_the_request(local):
    guesser = local.guest()
    assert [guesser.refused("rematch", code="AAAAA")["code"] for _ in range(21)][-2:] == [
        "no_such_room",
        "rate_limited",
    ]


def test_options_must_seat_those_who_are_here_and_can_fill_the_room(local):
    host = local.guest()
    host.ask("create", "room", game="werewolf", seats=5, auto_start=True)
    for _ in range(3):
        host.send("add_bot", code=host.code)
    assert (
        "seat 3, and 4"
        in host.refused("configure", code=host.code, options={"deck": [1, 2, 6, 7, 8, 11]})["message"]
    )
    host.ask("configure", "update", code=host.code, options={"deck": [1, 2, 6, 7, 8, 11, 12]})


def test_guessing_passwords_is_throttled(local):
    code = local.guest().ask("create", "room", game="memory", password="secret")["code"]
    guesser = local.guest()
    codes = [guesser.refused("join", code=code, password=str(number))["code"] for number in range(30)]
    assert codes == ["wrong_password"] * 20 + ["rate_limited"] * 10


def test_guessing_without_a_pause_is_no_cheaper(local):
    guesser, codes = local.guest(), []
    for _ in range(1000):
        codes.append(guesser.refused("join", code="BBBBB")["code"])
        local.advance(0.004)
    assert 20 <= codes.count("no_such_room") <= 23
