"""Whole tournaments, played by the real Socket.IO clients."""

import json
import subprocess
from itertools import combinations
from pathlib import Path

import pytest

from tests.gateways.nope_clients import FAST, HOST, REASON, Bot, sign_up
from tests.support.server import Server

JS = Path(__file__).parents[1] / "js"


@pytest.fixture(scope="module", params=["documented", "deployed"])
def hosted(request, tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("nope"), *FAST, "--dialect", request.param, command=HOST)
    server.deployed = request.param == "deployed"
    server.logins = [sign_up(server) for _ in range(8)]
    yield server
    server.close()
    assert server.log == server.banner


def assert_fairly_played(server, final, size):
    record = server.get(f"/api/tournament/{final['tournamentId']}").json()
    ids = [player["id"] for player in final["players"]]
    met = [sorted(opponent["id"] for opponent in match["opponents"]) for match in record["matches"]]
    assert len(ids) == size
    assert sorted(met) == sorted(map(sorted, combinations(ids, 2)))
    winners = [match["winnerId"] for match in record["matches"]]
    assert [player["score"] for player in final["players"]] == [winners.count(each) for each in ids]
    assert final["winner"]["score"] == max(map(winners.count, ids))
    assert final["winner"]["id"] == record["winner"]["id"]
    rows = server.get(f"/api/tournaments/{final['tournamentId']}/matches").json()
    assert {(row["ending"], row["illegal"], row["timeouts"]) for row in rows} == {("played", 0, 0)}


@pytest.mark.parametrize("transport", ["polling", "websocket"])
@pytest.mark.parametrize("size", [2, 3, 5, 8])
def test_python_clients_finish_a_tournament(hosted, size, transport):
    host, *guests = bots = [Bot(hosted, login, [transport]) for login in hosted.logins[:size]]
    try:
        tournament = host.call("tournament:create", 3)["tournamentId"]
        for guest in guests:
            guest.call("tournament:join", tournament)
        host.call("tournament:start")
        assert all(bot.finished.wait(120) for bot in bots)
        assert {bot.client.transport() for bot in bots} == {transport}
        assert all(bot.final == host.final for bot in guests)
        host.call("tournament:leave")
    finally:
        for bot in bots:
            bot.client.eio.disconnect(abort=True)
    assert_fairly_played(hosted, host.final, size)

    heard = [each for bot in bots for each in bot.heard]
    assert {tuple(map(type, more)) for _, _, more in heard} == {(str,) if hosted.deployed else ()}
    lists = [body for event, body, _ in heard if event == "list:tournaments"]
    assert set(map(type, lists)) == {list if hosted.deployed else dict}
    moves = [body["lastMove"] for event, body, _ in heard if event == "game:state" and body["lastMove"]]
    assert {move["reason"] for move in moves if move["type"] == "put"} == {REASON}
    cards = [card for event, body, _ in heard if event == "game:state" for card in body["hand"]]
    wild = {tuple(card.values()) for card in cards if card["type"] in ("joker", "reboot")}
    if hosted.deployed:
        assert wild <= {("joker", "multi", 1), ("reboot", "multi", None)}
    else:
        assert wild <= {("joker", None, None), ("reboot", None, None)}
    assert wild or size < 5


def test_the_python_client_upgrades_by_default(hosted):
    bot = Bot(hosted, hosted.logins[0], None)
    assert bot.call("tournament:create", 5)["bestOf"] == 5
    assert bot.call("tournament:leave") is None
    assert bot.client.transport() == "websocket"
    bot.client.eio.disconnect(abort=True)


@pytest.mark.skipif(not (JS.parents[1] / "node_modules").is_dir(), reason="needs `npm install`")
def test_javascript_clients_finish_a_tournament(hosted):
    run = subprocess.run(["node", JS / "play.mjs", hosted.url], capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr
    first, *others = json.loads(run.stdout)
    assert others == [first, first]
    assert_fairly_played(hosted, first, 3)
