"""Nobody is waited for without being asked, and nobody is dealt in who is not there."""

import pytest


def latest_room(client):
    client.drain()
    return client.room


def can(client):
    (me,) = [member for member in latest_room(client)["members"] if member["id"] == client.id]
    return set(me["can"])


def waits(client):
    room = latest_room(client)
    return room["status"], room.get("waiting_for", [])


def names(client):
    return [member["name"] for member in latest_room(client)["members"]]


def open_room(local, *guests, game="memory"):
    host, others = local.guest("Host"), [local.guest(name) for name in guests]
    host.ask("create", "room", game=game)
    for guest in others:
        guest.ask("join", "room", code=host.code)
        guest.send("ready", code=host.code)
    return host, *others


@pytest.fixture
def after_a_match(local):
    host, guest = open_room(local, "Guest")
    host.send("start", code=host.code)
    host.send("abort", code=host.code)
    guest.drain()
    return host, guest


def test_the_offers_follow_the_room_through_a_match(local):
    host = local.guest("Host")
    room = host.ask("create", "room", game="tictactoe")
    assert (room["status"], room["missing"]) == ("needs_players", 1)
    guest = local.guest()
    guest.ask("join", "room", code=host.code)
    assert waits(host) == ("needs_ready", [guest.id])
    assert (can(guest), can(host) - can(guest)) == ({"ready", "chat", "leave"}, {"configure", "kick"})
    guest.send("ready", code=host.code)
    assert waits(guest) == ("needs_start", [host.id])
    host.send("start", code=host.code)
    assert can(host) - can(guest) == {"kick", "pause", "extend", "abort"}
    host.send("pause", code=host.code)
    assert (waits(guest), "resume" in can(guest), "pause" in can(host)) == (("paused", []), True, False)
    host.send("abort", code=host.code)
    assert [message["type"] for message in guest.drain()] == ["room", "update"]
    assert "rematch" in can(guest)


def test_a_newcomer_who_is_ready_does_not_hold_up_a_rematch(local, after_a_match):
    host, guest = after_a_match
    newcomer = local.guest("New")
    newcomer.ask("join", "room", code=host.code)
    for player in after_a_match:
        player.send("rematch", code=host.code)
    assert waits(guest) == ("needs_rematch", [newcomer.id])
    assert {"ready", "rematch"} <= can(newcomer)
    assert len(newcomer.ask("ready", "update", code=host.code)["view"]["scores"]) == 3


def test_a_rematch_waits_for_somebody_who_asked_and_then_dropped_out(local, after_a_match):
    host, guest = after_a_match
    guest.send("rematch", code=host.code)
    guest.close()
    host.send("rematch", code=host.code)
    assert waits(host) == ("needs_connection", [guest.id])
    local.rejoin(guest)
    assert waits(host) == ("playing", [])


def test_saying_that_one_is_not_ready_takes_back_a_rematch(after_a_match):
    host, guest = after_a_match
    guest.send("rematch", code=host.code)
    guest.send("ready", code=host.code, ready=False)
    host.send("rematch", code=host.code)
    assert waits(host) == ("needs_rematch", [guest.id])


def test_start_waits_for_a_ready_player_who_is_offline(local):
    host, guest = open_room(local, "Guest")
    guest.close()
    assert (waits(host), "start" in can(host)) == (("needs_connection", [guest.id]), False)
    assert host.refused("start", code=host.code)["message"] == "offline: Guest"
    local.rejoin(guest)
    assert "start" in can(host)


@pytest.mark.parametrize("kind", ["join", "watch"])
@pytest.mark.parametrize("noticed", [True, False])
def test_an_onlooker_who_was_offline_at_the_end_is_shown_the_result(local, kind, noticed):
    (host,) = open_room(local)
    host.send("start", code=host.code)
    onlooker = local.guest()
    onlooker.ask(kind, "update", code=host.code)
    if noticed:
        onlooker.close()
    host.send("abort", code=host.code)
    back = local.rejoin(onlooker)
    back.send(kind, code=host.code)
    assert back.drain()[-1]["result"]["ending"] == "aborted"
    stranger = local.guest()
    stranger.send(kind, code=host.code)
    assert [message["type"] for message in stranger.drain()] == ["room"]


def test_a_watcher_who_names_the_match_is_shown_its_end_after_a_restart(local, after_a_match):
    host, guest = after_a_match
    local.restart()
    assert "result" in local.guest().ask("watch", "update", code=host.code, match=guest.update["match"])


@pytest.mark.parametrize("came_to", ["join", "watch"])
def test_whoever_is_kicked_can_neither_join_nor_watch_even_after_a_restart(local, came_to):
    (host,) = open_room(local)
    unwanted = local.guest()
    unwanted.ask(came_to, "room", code=host.code)
    host.send("kick", code=host.code, player=unwanted.id)
    local.restart()
    back = local.rejoin(unwanted)
    for kind, fields in (("join", {}), ("watch", {}), ("chat", {"text": "hello"})):
        assert back.refused(kind, code=host.code, **fields)["code"] == "not_allowed"


def test_namesakes_are_told_apart_in_the_room_the_chat_and_the_match(local):
    host, _, second = open_room(local, "Ann", "Ann")
    assert names(host) == ["Host", "Ann", "Ann2"]
    second.send("chat", code=host.code, text="hello")
    assert host.expect("chat")["player"]["name"] == "Ann2"
    local.restart()
    host, *_ = [local.rejoin(client) for client in (host, _, second)]
    host.ask("start", "update", code=second.code)
    assert [player["name"] for player in host.room["match"]["players"]] == ["Host", "Ann", "Ann2"]


def test_a_guest_who_takes_a_new_name_stays_one_player(local):
    host, guest = open_room(local, "Old")
    guest.close()
    renamed = local.rejoin(guest, new_name="New")
    assert (renamed.id, names(host)) == (guest.id, ["Host", "New"])
    local.restart()
    assert names(local.rejoin(host)) == ["Host", "New"]
    assert local.rejoin(renamed).heard[0]["player"]["name"] == "New"


def test_companions_finish_their_match_and_do_not_keep_the_room_open(local):
    (host,) = open_room(local)
    first, second = local.guest("One"), local.guest("Two")
    for bot in (first, second):
        bot.send("join", code=host.code, companion=True)
        bot.send("ready", code=host.code)
    host.send("start", code=host.code)
    host.send("leave", code=host.code)
    assert (waits(first), first.room["host"]) == (("playing", []), "")
    first.send("resign", match=first.update["match"])
    assert second.expect("left")["reason"] == "closed"
    assert second.update["result"]["ranks"][2] == 1


@pytest.mark.parametrize("leaves", [True, False])
def test_companions_do_not_wait_for_ever_in_a_match_that_the_host_has_paused(local, leaves):
    (host,) = open_room(local)
    bots = local.guest("One"), local.guest("Two")
    for bot in bots:
        bot.send("join", code=host.code, companion=True)
        bot.send("ready", code=host.code)
    for kind in ("start", "pause"):
        host.send(kind, code=host.code)
    host.send("leave", code=host.code) if leaves else host.close()
    local.advance(0 if leaves else 605)
    assert [bot.expect("left")["reason"] for bot in bots] == ["closed", "closed"]


def test_nobody_takes_the_name_of_a_seat_in_the_running_match(local):
    host, ann, bob, _ = open_room(local, "Ann", "Bob", "Cy")
    host.send("start", code=host.code)
    local.rejoin(ann, new_name="Bob")
    assert names(host) == ["Host", "Bob2", "Bob", "Cy"]
    bob.send("leave", code=host.code)
    local.guest("Bob").ask("join", "room", code=host.code)
    watcher = local.guest("Cy")
    watcher.send("watch", code=host.code)
    watcher.send("chat", code=host.code, text="hello")
    assert host.expect("chat")["player"]["name"] == "Cy2"
    assert names(host) == ["Host", "Bob2", "Cy", "Bob3"]


def test_a_latecomer_is_shown_the_result_after_a_restart_too(local):
    (host,) = open_room(local)
    host.send("start", code=host.code)
    latecomer = local.guest()
    latecomer.ask("join", "update", code=host.code)
    latecomer.close()
    host.send("abort", code=host.code)
    local.restart()
    assert local.rejoin(latecomer).expect("update")["result"]["ending"] == "aborted"
