from turnhall import limits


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
    assert local.hall.players == {}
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


def test_absence_takes_no_seat_in_a_match_that_somebody_still_attends(local):
    first, _ = local.table("tictactoe", move_seconds=5000)
    first.close()
    local.advance(4000)
    back = local.rejoin(first)
    assert back.expect("update")["prompt"]["ms"] == 1_000_000


def test_a_long_match_ends_with_its_room_once_everyone_has_outstayed_the_absence_time(local):
    (only,) = local.table("memory", 1, move_seconds=5000)
    only.close()
    local.advance(595)
    assert is_open(local, only.code)
    local.advance(10)
    assert not is_open(local, only.code)
    assert local.store.finished_match(only.update["match"]).summary.result.ending == "abandoned"


def test_guests_who_have_gone_give_their_address_its_rooms_back(local, monkeypatch):
    monkeypatch.setattr(limits, "ROOMS_FROM_ONE_ADDRESS", 3)
    local.restart()
    room = {"game": "memory", "seats": 1, "auto_start": True, "options": {"move_seconds": 5000}}
    gone, classmate = (local.connect(address="192.0.2.1").hello(name="Guest") for _ in range(2))
    for _ in range(3):
        gone.ask("create", "update", **room)
    gone.close()
    assert classmate.refused("create", **room)["code"] == "over_limit"
    local.advance(605)
    classmate.ask("create", "update", **room)


def test_a_latecomer_does_not_keep_a_deserted_match_going(local):
    host = local.guest()
    host.ask("create", "room", game="memory", options={"move_seconds": 5000})
    host.ask("add_bot", "room", code=host.code)
    host.ask("start", "update", code=host.code)
    latecomer = local.guest()
    latecomer.ask("join", "update", code=host.code)
    host.close()
    local.advance(605)
    assert latecomer.until("result")["result"]["ending"] == "abandoned"
    assert is_open(local, host.code)


def test_house_bots_stop_when_the_last_person_resigns(local):
    host = local.guest()
    host.ask("create", "room", game="bomberman", seats=4, auto_start=True)
    for _ in range(3):
        host.send("add_bot", code=host.code)
    host.send("resign", match=host.expect("update")["match"])
    result = host.until("result")["result"]
    assert (result["ending"], result["ranks"][0]) == ("abandoned", 4)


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
