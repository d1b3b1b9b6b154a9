def is_open(local, code):
    client = local.guest()
    client.send("watch", code=code)
    found = client.next()["type"] == "room"
    client.close()
    return found


def test_a_room_that_everyone_has_dropped_out_of_expires(local):
    host = local.guest()
    host.ask("create", "room", game="memory")
    host.ask("add_bot", "room", code=host.code)
    local.advance(5000)
    host.close()
    local.advance(595)
    assert is_open(local, host.code)
    local.advance(10)
    assert not is_open(local, host.code)
    assert local.hall._lobby.players == {}
    local.restart()
    assert not is_open(local, host.code)


def test_an_absent_host_is_replaced_and_later_loses_the_seat(local):
    host, guest = local.guest(), local.guest()
    guest.ask("join", "room", code=host.ask("create", "room", game="memory")["code"])
    host.close()
    assert guest.expect("room")["members"][0]["connected"] is False
    local.advance(55)
    assert guest.drain() == []
    local.advance(10)
    assert guest.expect("room")["host"] == guest.id
    local.advance(600)
    assert [member["id"] for member in guest.expect("room")["members"]] == [guest.id]


def test_absence_never_takes_a_seat_in_a_running_match(local):
    first, second = local.table("tictactoe", move_seconds=5000)
    first.close()
    second.close()
    local.advance(4000)
    back = local.rejoin(first)
    assert back.expect("update")["prompt"]["ms"] == 1_000_000


def test_a_match_that_silence_does_not_end_is_abandoned_once_everyone_is_absent(local):
    first, second = local.table("bomberman", rounds=10_000, move_seconds=60)
    first.close()
    second.close()
    local.advance(610)
    assert not is_open(local, first.code)


def test_a_paused_match_that_everyone_has_left_is_abandoned(local):
    first, second = local.table("tictactoe")
    first.ask("pause", "update", code=first.code)
    first.close()
    second.close()
    local.advance(610)
    assert local.store.finished_match(first.update["match"]).summary.result.ending == "abandoned"
    assert not is_open(local, first.code)


def test_house_bots_do_not_play_on_alone(local):
    host = local.guest()
    host.ask("create", "room", game="memory", seats=3, auto_start=True)
    for _ in range(2):
        host.send("add_bot", code=host.code)
    host.expect("update")
    host.send("leave", code=host.code)
    result = local.store.finished_match(host.update["match"]).summary.result
    assert (result.ending, result.ranks[0], sum(result.scores)) == ("abandoned", 3, 0)
    assert not is_open(local, host.code)
