"""What the hall will hold. The limits are lowered, since the real ones take a while to reach."""

import pytest

from turnhall import limits

SCHOOL, ELSEWHERE = "192.0.2.1", "192.0.2.2"


@pytest.fixture
def lowered(local, monkeypatch):
    def lower(policy=None, **values):
        for name, value in values.items():
            monkeypatch.setattr(limits, name, value)
        local.restart(**policy or {})

    return lower


def guest_from(local, address):
    return local.connect(address=address).hello(name="Guest")


def over_limit(client, kind, /, **fields):
    error = client.refused(kind, **fields)
    assert error["code"] == "over_limit"
    return error["message"]


def test_a_player_is_in_only_so_many_rooms_by_any_admission(local, lowered):
    lowered(ROOMS_OF_ONE_PLAYER=2)
    collector, other = local.guest(), local.guest()
    code = other.ask("create", "room", game="memory")["code"]
    for _ in range(2):
        collector.ask("create", "room", game="memory")
    assert "at most 2 rooms" in over_limit(collector, "create", game="memory")
    over_limit(collector, "enter", game="memory")
    over_limit(collector, "join", code=code)
    over_limit(collector, "watch", code=code)
    collector.ask("leave", "left", code=collector.code)
    collector.ask("watch", "room", code=code)
    assert len(collector.ask("join", "room", code=code)["members"]) == 2


def test_rooms_are_counted_by_address_and_in_all_until_they_close(local, lowered):
    lowered(ROOMS_FROM_ONE_ADDRESS=2, ROOMS=3)
    first, second, third = (guest_from(local, SCHOOL) for _ in range(3))
    for client in (first, second):
        client.ask("create", "room", game="memory")
    assert "one address may have at most 2 rooms" in over_limit(third, "create", game="memory")
    stranger = guest_from(local, ELSEWHERE)
    stranger.ask("create", "room", game="memory")
    assert "no room for more rooms" in over_limit(stranger, "create", game="memory")
    first.ask("leave", "left", code=first.code)
    third.ask("create", "room", game="memory")


def test_guests_count_while_they_are_connected_or_seated(local, lowered):
    lowered(GUESTS_FROM_ONE_ADDRESS=2, PLAYERS=3)
    seated, idle = guest_from(local, SCHOOL), guest_from(local, SCHOOL)
    seated.ask("create", "room", game="memory")
    seated.close()
    late = local.connect(address=SCHOOL)
    assert "at most 2 guests" in over_limit(late, "hello", name="Late")
    guest_from(local, ELSEWHERE)
    assert "no room for more guests" in over_limit(local.connect(address=ELSEWHERE), "hello", name="Late")
    local.connect(address=SCHOOL).hello(token=seated.token)
    idle.close()
    late.hello(name="Late")


def test_without_rate_limits_only_the_totals_hold(local, lowered):
    lowered({"rate_limits": False}, ROOMS_OF_ONE_PLAYER=1, ROOMS_FROM_ONE_ADDRESS=1, ROOMS=3)
    client = guest_from(local, SCHOOL)
    for _ in range(3):
        client.ask("create", "room", game="memory")
    over_limit(client, "create", game="memory")


def test_a_room_takes_only_so_many_watchers(local, lowered):
    lowered(WATCHERS=1)
    host, _ = local.table("memory")
    local.guest().ask("watch", "update", code=host.code)
    assert "at most 1 watchers" in over_limit(local.guest(), "watch", code=host.code)


def test_reconnecting_does_not_buy_guesses_for_ever_and_the_class_still_plays(local):
    def guesses(address):
        client = guest_from(local, address)
        return [client.refused("ready", code="BBBBB")["code"] for _ in range(25)].count("no_such_room")

    assert [guesses(SCHOOL) for _ in range(70)][::69] == [20, 1]
    assert guesses(ELSEWHERE) == 20
    host, classmate = guest_from(local, SCHOOL), guest_from(local, SCHOOL)
    host.ask("create", "room", game="memory", auto_start=True)
    classmate.ask("join", "update", code=host.code)
    local.advance(400)
    assert guesses(SCHOOL) == 20


def test_the_house_bots_of_one_address_do_not_keep_those_of_another_waiting(local):
    setters = [guest_from(local, address) for address in [SCHOOL] * 6 + [ELSEWHERE]]
    for setter in setters:
        setter.ask("create", "room", game="hangman", auto_start=True)
        setter.ask("add_bot", "update", code=setter.code)
    heard = setters[0].unread
    local.loop.disk_stalled = True  # so that the bots are asked together
    for setter in setters:
        setter.unread = heard
        setter.answer("secret")
    local.loop.disk_stalled = False
    local.advance(0)
    guesses = [
        update["match"]
        for update in heard
        for event in update.get("events", ())
        if event["type"] == "guessed"
    ]
    assert guesses.index(setters[-1].update["match"]) < 3
