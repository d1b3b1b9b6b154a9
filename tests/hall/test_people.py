"""What the hall does for people, who reload pages, own two phones and read more slowly than bots."""

import asyncio

import pytest

from tests.hall.test_tournaments import Field
from turnhall.store.records import BanRecord, PlayerRecord


def lines(client, code):
    return [line["text"] for line in client.ask("read_chat", "chat_history", code=code)["lines"]]


def timeouts(client):
    updates = [message for message in client.drain() if message["type"] == "update"]
    return sum(event["type"] == "timed_out" for update in updates for event in update["events"])


def test_a_hello_that_yields_takes_the_seats_only_from_its_own_device(local):
    phone = local.guest("Ada", device="phone")
    code = phone.ask("create", "room", game="tictactoe")["code"]
    laptop = local.connect()
    assert laptop.refused("hello", token=phone.token, device="laptop", yields=True)["code"] == "replaced"
    assert phone.drain() == []
    tab = local.rejoin(phone, device="phone", yields=True)
    assert (tab.expect("room")["code"], phone.expect("error")["code"]) == (code, "replaced")
    tab.close()
    assert laptop.hello(token=phone.token, device="laptop", yields=True).expect("room")["code"] == code


def test_a_hello_that_yields_leaves_a_bot_its_seats_though_neither_names_a_device(local):
    bot = local.guest("Bot")
    assert local.connect().refused("hello", token=bot.token, yields=True)["code"] == "replaced"


def test_chat_is_read_again_from_when_one_first_came_and_never_reaches_the_disk(local):
    ada, bo, stranger = local.guest("Ada"), local.guest("Bo"), local.guest("Cy")
    code = ada.ask("create", "room", game="tictactoe")["code"]
    ada.send("chat", code=code, text="before Bo")
    bo.ask("join", "room", code=code)
    ada.send("chat", code=code, text="the wolf is Cy")
    assert lines(local.rejoin(ada), code) == ["before Bo", "the wolf is Cy"]
    assert lines(bo, code) == ["the wolf is Cy"]
    assert stranger.refused("read_chat", code=code)["code"] == "not_allowed"
    assert not any(b"the wolf" in file.read_bytes() for file in local.folder.iterdir())
    local.restart()
    assert lines(local.rejoin(bo), code) == []


def test_chat_keeps_its_last_lines_and_none_of_an_erased_player(local):
    ada, bo = local.table("tictactoe")
    for number in range(120):
        (ada, bo)[number % 2].send("chat", code=ada.code, text=str(number))
        local.advance(0.3)
    assert lines(ada, ada.code) == [str(number) for number in range(20, 120)]
    local.hall.accounts.save_ban(BanRecord(PlayerRecord(bo.id, "Erased"), 0, erased=True))
    local.advance(0)
    assert lines(ada, ada.code) == [str(number) for number in range(20, 120, 2)]


def test_the_first_watchers_are_listed_and_all_are_counted(local):
    ada = local.guest("Ada")
    code = ada.ask("create", "room", game="tictactoe")["code"]
    watchers = [local.guest(f"Watcher {number}") for number in range(25)]
    assert watchers[0].refused("list_watchers", code=code)["code"] == "not_allowed"
    for watcher in watchers:
        watcher.ask("watch", "room", code=code)
    watchers[0].close()
    answer = ada.ask("list_watchers", "watchers", code=code)
    assert answer["count"] == 24
    assert [one["id"] for one in answer["watchers"]] == [watcher.id for watcher in watchers[1:21]]


@pytest.fixture
def asked(local):
    """Seat 1, with 10 s for its move after one step by seat 0."""
    first, second = local.table("tictactoe", move_seconds=10)
    first.move(0)
    second.drain()
    return second


def about_prompt(client, request):
    client.send(request, match=client.update["match"], prompt=client.prompt["id"])


def test_a_clock_starts_in_full_once_the_earlier_moves_have_been_shown(local, asked):
    about_prompt(asked, "catching_up")
    local.advance(2)
    about_prompt(asked, "delivered")
    local.advance(9.9)
    assert timeouts(asked) == 0
    local.advance(0.2)
    assert timeouts(asked) == 1


def test_nobody_gains_more_time_than_the_steps_take_to_show(local, asked):
    for _ in range(12):
        about_prompt(asked, "catching_up")
        local.advance(1)
    about_prompt(asked, "delivered")
    assert timeouts(asked) == 0
    local.advance(0.6)
    assert timeouts(asked) == 1


def test_a_rated_clock_is_never_held(local):
    field = Field(local, 2).begin(options={"move_seconds": 10})
    local.advance(1)
    for bot in field.bots.values():
        bot.drain()
    first, second = sorted(field.bots.values(), key=lambda bot: bot.update["seat"])
    first.move(0)
    second.drain()
    about_prompt(second, "catching_up")
    local.advance(10.1)
    assert timeouts(second) == 1


def test_an_update_tells_its_seat_alone_that_it_has_left(local):
    ada, bo, _ = local.table("memory", seats=3)
    assert ada.ask("resign", "update", match=ada.update["match"])["out"] == "left"
    assert "out" not in bo.expect("update")
    assert local.rejoin(ada).expect("update")["out"] == "left"


def test_a_guest_finds_their_own_private_matches_and_nobody_elses(local):
    ada, bo, cy = local.guest("Ada"), local.guest("Bo"), local.guest("Cy")
    code = ada.ask("create", "room", game="tictactoe", private=True, auto_start=True)["code"]
    bo.ask("join", "room", code=code)
    played = []
    for _ in range(2):
        played.insert(0, bo.expect("update", lambda update: "result" not in update)["match"])
        bo.send("resign", match=played[0])
        for client in (ada, bo):
            client.send("rematch", code=code)

    def own(client, before=None):
        found = asyncio.run(local.hall.api.directory.matches_of(client.token, before, 10))
        return [(match.id, match.seat) for match in found]

    assert own(ada) == [(played[0], 1), (played[1], 0)]
    assert own(bo, before=played[0]) == [(played[1], 1)]
    assert own(cy) == []
