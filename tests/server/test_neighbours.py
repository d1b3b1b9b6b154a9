"""A client that is noisy, or deaf, costs the others nothing."""

import random
from concurrent.futures import ThreadPoolExecutor

from tests.support.raw import Raw
from tests.support.tables import enrol


def play_memory(pair):
    """As fast as it goes. Any error is a failure."""
    first, second = pair
    first.ask("create", "room", game="memory", seats=2, auto_start=True, options={"side": 2})
    second.ask("join", "update", code=first.code)
    first.expect("update")
    while "result" not in first.update:
        mover, other = pair if first.prompt else pair[::-1]
        mover.move(random.choice(mover.prompt["moves"]))
        other.expect("update")


def test_sixty_at_one_address_play_on_while_a_noisy_account_is_throttled_alone(server):
    noisy, *others = (server.connect().hello(token=row["token"]) for row in enrol(server, 61))
    noisy.ask("create", "update", game="memory", seats=1, auto_start=True)
    with ThreadPoolExecutor(30) as pool:
        matches = pool.map(play_memory, zip(others[::2], others[1::2], strict=True))
        for _ in range(200):
            noisy.send("chat", code=noisy.code, text="noise")
        assert "rate_limited" in {message.get("code") for message in noisy.drain()}
        noisy.move(0)
        assert len(list(matches)) == 30
    for client in others:
        client.ask("chat", "chat", code=client.code, text="good game")


def test_a_spectator_who_stops_reading_fast_bomberman_is_dropped_and_can_come_back(start_server):
    server = start_server(limits={"UNSENT_BYTES": 50_000, "STUCK_SECONDS": 1000})
    options = {"width": 99, "height": 99, "rounds": 1000, "min_round_seconds": 0, "move_seconds": 600}
    players = server.table("bomberman", **options)
    without = server.figures()["turnhall_players"]
    deaf = Raw(server, small_buffer=True)
    assert deaf.upgrade() == 101
    deaf.say("hello", name="Deaf").say("watch", code=players[0].code).until(b'"type":"room"')
    while server.figures()["turnhall_players"] > without:
        for player in players * 50:
            player.until("prompt")
            player.move("b")
    for player in players:
        player.drain()
    view = server.guest().ask("watch", "update", code=players[0].code)["view"]
    assert view["round"] == players[0].update["view"]["round"] > 1
    assert server.log == server.banner
