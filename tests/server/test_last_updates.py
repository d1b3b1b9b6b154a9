"""A rated room closes in the commit that ends its match, so no restored room can show that end."""

import sqlite3
from contextlib import closing

from tests.support import tables
from tests.support.server import PATIENCE, ailing, wait_until


def untold_ends(server):
    with closing(sqlite3.connect(server.data / "turnhall.sqlite")) as db:
        return db.execute("SELECT player FROM untold_ends").fetchall()


def begin_rated_match(server):
    rows = tables.enrol(server, 2)
    players = [server.connect().hello(token=row["token"]) for row in rows]
    tables.start_tournament(server, rows, game="memory")
    match_id, _ = (player.expect("update")["match"] for player in players)
    return match_id, players


def test_a_result_that_was_saved_and_never_sent_comes_after_the_restart_and_then_no_more(start_server):
    server = start_server(**ailing("death_after_a_rated_end"))
    match_id, players = begin_rated_match(server)
    players[0].send("resign", match=match_id)
    server.process.wait(PATIENCE)
    for waiting, player in zip((1, 0), players, strict=True):
        server.restart()  # The second player is owed the result through a further restart.
        result = server.get(f"/api/matches/{match_id}").json()["result"]
        client = server.rejoin(player)
        assert client.expect("left")["code"] == client.code == player.code
        last = client.update
        assert (last["match"], last["result"], last["seat"]) == (match_id, result, player.update["seat"])
        assert last["view"]["board"] == player.update["view"]["board"]
        wait_until(lambda: len(untold_ends(server)) == waiting, "the debt to be struck off")  # noqa: B023


def test_a_result_that_was_sent_is_not_owed(start_server):
    server = start_server()
    match_id, players = begin_rated_match(server)
    players[0].ask("resign", "left", match=match_id)
    wait_until(lambda: not untold_ends(server), "the debt to be struck off")
