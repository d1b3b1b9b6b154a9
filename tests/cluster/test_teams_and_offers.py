"""Team chat, optional moves and slow rooms for players whose room is on another node."""

import signal
from contextlib import closing

from turnhall_chess import OFFER

from tests.support.example_games import INSTALLED
from tests.support.lossy_nats import LossyNats
from tests.support.server import Server, wait_until
from tests.support.services import query

SAVED_OFFER = "SELECT FROM journal WHERE position($1 IN entries) > 0"


def test_team_chat_stays_in_the_team_and_a_failover_makes_each_offer_once(start_cluster, nats, tmp_path):
    with closing(LossyNats(nats)) as lossy:
        cluster = start_cluster(size=1, nats_url=lossy.url, **INSTALLED)
        cluster.append(Server(tmp_path, "--database", cluster.database, "--nats", nats.url, **INSTALLED))
        cluster.wait_until_whole()
        owner, front = cluster

        players = cluster.table("whist", order=(0, 1, 1, 0))
        players[2].ask("chat", "chat", code=players[0].code, text="lead hearts", team=True)
        lines = [player.ask("read_chat", "chat_history", code=player.code)["lines"] for player in players]
        assert [len(heard) for heard in lines] == [1, 0, 1, 0]
        assert [sum(m["type"] == "chat" for m in player.heard) for player in players] == [1, 0, 1, 0]

        # One offer is saved and its news is lost, and the other never arrives.
        saved, lost = (cluster.table("chess", bank_seconds=259_200)[1] for _ in range(2))
        lossy.loss = 1
        saved.send("move", match=saved.update["match"], prompt=-1, move=OFFER)
        wait_until(lambda: query(cluster.database, SAVED_OFFER, OFFER.encode()))
        owner.process.send_signal(signal.SIGSTOP)
        lost.send("move", match=lost.update["match"], prompt=-1, move=OFFER)
        owner.kill()
        for black in (saved, lost):
            update = black.expect("update", lambda update: update["view"]["draw_offered_by"])
            assert (black.room["slow"], update["clocks"][0]["running"]) == (True, True)
            black.send("resign", match=update["match"])
            assert black.until("result")["result"]["ending"] == "resigned"
            log = front.get(f"/api/matches/{update['match']}").json()["log"]
            assert [entry["type"] for entry in log] == ["move", "leave"]


def test_slow_games_that_nobody_is_at_go_on_after_their_node_has_gone(start_cluster):
    cluster = start_cluster(size=2, **INSTALLED)
    owner, heir = cluster
    tables = [cluster.table("chess", order=(0, 0), bank_seconds=259_200) for _ in range(3)]
    for white, black in tables:
        white.move(white.prompt["moves"][0])
        black.expect("update", lambda update: "prompt" in update)
    owner.process.terminate()
    owner.process.wait()
    for _, black in reversed(tables):
        back = heir.rejoin(black)
        assert back.expect("update")["view"] == black.update["view"]
        back.move(back.prompt["moves"][0])
        back.send("resign", match=back.update["match"])
        log = heir.get(f"/api/matches/{back.until('result')['match']}").json()["log"]
        assert [entry["type"] for entry in log] == ["move", "move", "leave"]
