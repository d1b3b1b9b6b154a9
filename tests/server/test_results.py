"""Each result counts once: when the server is stopped as they come in, and at the edges of a format."""

import itertools
import random
import threading
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.ledger import audit_ratings, paged
from tests.support.server import PATIENCE, ailing, wait_until
from tests.support.tables import enrol, start_tournament

OPTIONS = {"side": 2, "move_seconds": 600}


def api(server):
    return lambda path, **params: server.get(f"/api{path}", **params).raise_for_status().json()


def ended(server):
    """Matches that have ended in the server's memory, saved or not."""
    lines = server.metrics().splitlines()
    return sum(
        float(line.split()[-1]) for line in lines if line.startswith("turnhall_finished_matches_total")
    )


def test_sigterm_as_a_hundred_matches_end_on_slow_storage_counts_each_once(start_server, tmp_path):
    server = start_server(**ailing("stuck_storage", switches=tmp_path))
    get, rows = api(server), enrol(server, 15)
    clients = [server.connect().hello(token=row["token"], concurrency=14) for row in rows]
    path = start_tournament(server, rows, game="memory", options=OPTIONS)
    losers = {
        client.expect("update")["match"]: number for number, client in enumerate(clients) for _ in range(14)
    }
    assert len(losers) == 105

    def resign(matches):
        for match in matches:
            clients[losers[match]].send("resign", match=match)

    def results_told(client):
        with pytest.raises(ConnectionClosed):  # noqa: PT012
            while True:
                client.next()
        return {message["match"] for message in client.heard if "result" in message}

    (tmp_path / "stuck_storage").touch()
    taken, racing = [*losers][:70], [*losers][70:100]
    resign(taken[:35])
    wait_until(lambda: ended(server) == 35)
    resign(taken[35:])  # these wait behind the commit of the first
    wait_until(lambda: ended(server) == 70)
    resign(racing)
    server.process.terminate()
    wait_until(lambda: not (server.data / "operator.json").exists(), "the server to begin its last saves")
    (tmp_path / "stuck_storage").unlink()
    assert server.process.wait(PATIENCE) == 0
    told = set().union(*map(results_told, clients))
    assert told >= set(taken)

    server.restart()
    assert {match["id"] for match in paged(get, "/matches")} == told
    clients = [server.rejoin(client, concurrency=14) for client in clients]
    resign(losers.keys() - told)
    wait_until(lambda: get("/tournaments")[0]["status"] == "finished")
    assert Counter(row["match"] for row in get(f"{path}/matches")) == dict.fromkeys(losers, 2)
    points = {row["name"]: row["points"] for row in get(f"{path}/standings")}
    assert points == {row["username"]: 14 - number for number, row in enumerate(rows)}
    stored = sorted(paged(get, "/matches"), key=lambda match: match["ended"])
    assert list(audit_ratings(get, "memory", stored)) == []
    assert "Traceback" not in server.log


@pytest.mark.parametrize(
    ("terms", "size", "rounds", "matches"),
    [
        ({"format": "swiss", "rounds": 7}, 8, 7, 28),
        ({"format": "swiss", "rounds": 7}, 7, 7, 21),
        ({"format": "round-robin"}, 5, 5, 10),
    ],
)
def test_every_round_is_played_and_the_slow_last_match_counts(server, terms, size, rounds, matches):
    get, rows = api(server), enrol(server, size)
    clients = [server.connect().hello(token=row["token"]) for row in rows]
    numbers, numbering, all_others_over = {}, threading.Lock(), threading.Event()
    opponents = 2 * matches // size

    def play(client):
        for _ in range(opponents):
            while "result" not in (update := client.expect("update")):
                with numbering:
                    last = numbers.setdefault(update["match"], len(numbers) + 1) == matches
                if last:
                    assert all_others_over.wait(PATIENCE)
                if client.prompt:
                    client.answer(random.choice(client.prompt["moves"]))

    before = ended(server)
    path = start_tournament(server, rows, game="memory", options=OPTIONS, **terms)
    with ThreadPoolExecutor(size) as pool:
        playing = pool.map(play, clients)
        wait_until(lambda: ended(server) == before + matches - 1)
        assert get("/tournaments")[0]["status"] == "running"
        all_others_over.set()
        list(playing)
    wait_until(lambda: get("/tournaments")[0]["status"] == "finished")

    exported, tables, points = get(f"{path}/matches"), defaultdict(list), Counter()
    for row in exported:
        tables[row["pairing"]].append(row)
    for table in tables.values():
        firsts = [row["name"] for row in table if row["rank"] == 1 or row["ending"] == "bye"]
        points.update(dict.fromkeys(firsts, 1 / len(firsts)))
    met = sorted(tuple(sorted(row["name"] for row in table)) for table in tables.values() if len(table) == 2)
    assert met == list(itertools.combinations(sorted(row["username"] for row in rows), 2))
    assert len({row["round"] for row in exported}) == rounds
    assert Counter({row["name"]: row["points"] for row in get(f"{path}/standings")}) == points
