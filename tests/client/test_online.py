import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.server import turnhall, wait_until
from turnhall import Explained, OfflineMatch, Refused, random_bot
from turnhall.client import BotClient
from turnhall.client.connection import socket_url
from turnhall.games.memory import Memory


@pytest.fixture
def pool():
    with ThreadPoolExecutor() as executor:
        yield executor


def play(pool, client):
    return pool.submit(lambda: list(client.play()))


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("localhost:4040", "ws://localhost:4040/ws"),
        ("http://localhost:4040/", "ws://localhost:4040/ws"),
        ("ws://localhost:4040/ws", "ws://localhost:4040/ws"),
        ("https://example.org/games", "wss://example.org/games/ws"),
    ],
)
def test_any_spelling_of_the_address_will_do(url, expected):
    assert socket_url(url) == expected


def test_a_bot_is_shown_the_same_online_and_offline(server):
    shown = []

    def lowest(turn):
        shown.append((turn.game, turn.options, turn.seats, turn.seat, turn.view, turn.events, turn.moves))
        return Explained(turn.moves[len(shown) % 3 % len(turn.moves)], "by rote " * 100)

    client = BotClient(lowest, server.url)
    client.create("memory", seats=1, options={"side": 2})
    (finished,) = client.play()
    stored = server.get(f"/api/matches/{finished.match}").json()
    online, shown[:] = list(shown), []
    assert OfflineMatch(Memory, 1, {"side": 2}, stored["setup"]["seed"]).play_out([lowest]) == finished.result
    assert shown == online
    assert len(stored["log"][0]["note"]) == 500


def test_one_connection_plays_many_matches_with_a_new_bot_for_each(server):
    made = []

    class Counting(Memory.bots["strong"]):
        def __init__(self):
            super().__init__()
            made.append(self)

    client = BotClient(Counting, server.url)
    for _ in range(100):
        client.create("memory", seats=1, matches=2)
    assert [finished.result.scores for finished in client.play()] == [[8]] * 200
    assert len(made) == 200


def test_two_bots_meet_by_code_and_both_leave_when_one_has_had_enough(server, pool):
    codes = []
    host = BotClient(random_bot, server.url, on_room=lambda room: codes.append(room.code))
    host.create("nope", password="pw", matches=3)
    hosting = play(pool, host)
    guest = BotClient(random_bot, server.url)
    guest.join(wait_until(lambda: codes)[0].lower(), password="pw")
    assert [finished.seat for finished in guest.play()] == [1, 0, 1]
    assert [finished.seat for finished in hosting.result(30)] == [0, 1, 0]


def test_a_bot_carries_on_after_a_late_move(server, pool):
    host, late = server.guest(), threading.Event()
    options = {"move_seconds": 0.1, "min_round_seconds": 0}
    host.ask("create", "room", game="bomberman", auto_start=True, options=options)

    def slow_at_first(turn):
        assert late.wait(30)
        return "n"

    client = BotClient(slow_at_first, server.url)
    client.join(host.code, matches=1)
    playing = play(pool, client)
    host.expect("update", lambda update: update.get("prompt", {}).get("id") == 3)
    host.send("extend", code=host.code, seconds=60)
    host.drain()
    late.set()
    host.move("n")
    host.until("prompt")  # the next round, so the bot has answered this one
    host.send("abort", code=host.code)
    log = server.get(f"/api/matches/{playing.result(30)[0].match}").json()["log"]
    answers = [entry["type"] for entry in log if entry.get("seat") == 1]
    assert (answers[0], "move" in answers) == ("timeout", True)


@pytest.mark.parametrize("bot", [lambda turn: 1 / 0, lambda turn: "nonsense", lambda turn: object()])
def test_a_bot_that_fails_resigns_and_says_why(server, caplog, bot):
    client = BotClient(bot, server.url)
    client.create("memory", against="strong")
    (finished,) = client.play()
    assert finished.result.ranks == [2, 1]
    assert [record.levelno for record in caplog.records] == [logging.ERROR]


def test_a_bot_that_is_replaced_stops_and_does_not_fight_back(server, pool):
    owner = server.guest()
    client = BotClient(random_bot, server.url, token=owner.token)
    playing = play(pool, client)
    assert owner.next()["code"] == "replaced"
    newest = server.rejoin(owner)
    with pytest.raises(Refused, match="newer connection"):
        playing.result(30)
    assert newest.drain() == []


def test_a_banned_bot_says_why_and_not_that_its_link_was_lost(server, pool, caplog):
    welcomes = []
    playing = play(
        pool, BotClient(random_bot, server.url, token=server.guest().token, on_welcome=welcomes.append)
    )
    wait_until(lambda: welcomes)
    assert turnhall("admin", "ban", welcomes[0].player.id, "--data", server.data).returncode == 0
    with pytest.raises(Refused, match="has banned you"):
        playing.result(30)
    assert (len(welcomes), caplog.records) == (1, [])


def joined(pool, server, code, **wishes):
    """A bot that is in the room by the time that this returns."""
    rooms = []
    client = BotClient(random_bot, server.url, on_room=rooms.append)
    client.join(code, **wishes)
    playing = play(pool, client)
    wait_until(lambda: rooms)
    return playing


def all_ready(count):
    return lambda room: room["status"] == "needs_start" and len(room["members"]) == count


def test_two_companions_agree_to_a_rematch_and_leave_with_the_last_person(server, pool):
    host = server.guest()
    code = host.ask("create", "room", game="memory")["code"]
    bots = [joined(pool, server, code) for _ in range(2)]
    host.expect("room", all_ready(3))
    for request in ("start", "rematch"):
        host.ask(request, "update", code=code)
        host.send("abort", code=code)
        host.until("result")
    host.send("leave", code=code)
    assert [len(bot.result(30)) for bot in bots] == [2, 2]


def test_a_bot_that_becomes_host_starts_the_match_once_the_people_are_ready(server, pool):
    host, person = server.guest(), server.guest()
    code = host.ask("create", "room", game="memory")["code"]
    bot = joined(pool, server, code, matches=1)
    person.ask("join", "room", code=code)
    host.ask("leave", "left", code=code)
    room = person.expect("room", lambda room: len(room["members"]) == 2)
    assert room["host"] != person.id
    match = person.ask("ready", "update", code=code)["match"]
    person.send("resign", match=match)
    assert [finished.match for finished in bot.result(30)] == [match]
    person.expect("room", lambda room: room["host"] == person.id)


def test_a_ladder_and_a_tournament_are_joined_at_once_during_play(server):
    rows = server.operate("POST", "/roster", csv="username\nlate\nrival").json()
    tournament = server.operate("POST", "/tournaments", game="memory", open=True).json()["id"]
    rival = server.connect().hello(token=rows[1]["token"])
    rival.ask("ladder", "pong", game="memory")
    rival.ask("follow", "pong", tournament=tournament)
    client = BotClient(random_bot, server.url, token=rows[0]["token"])
    client.create("memory", seats=1, options={"side": 2})
    matches = client.play()
    next(matches)
    client.join_tournament(tournament)
    assert rival.expect("tournament", lambda news: news["entrants"])["entrants"][0]["name"] == "late"
    client.join_ladder("memory")
    match = rival.expect("update")["match"]
    rival.send("resign", match=match)
    assert next(matches).match == match
    matches.close()
