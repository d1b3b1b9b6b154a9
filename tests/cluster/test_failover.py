"""What a client of a healthy node sees when another node, or the way to it, fails. None reconnects."""

import signal
from contextlib import closing

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support import tables
from tests.support.lossy_nats import LossyNats
from tests.support.server import PATIENCE, Server, turnhall, wait_until
from tests.support.services import PASSWORD, free_port, query

FLAGS = ("--nope-move-pause", 0, "--memory-pause", 0.001)
TURN = 3
"""Shorter than a lease."""
SAVED_MOVE = "SELECT FROM journal WHERE position($1 IN entries) > 0"


@pytest.fixture
def lossy(nats):
    with closing(LossyNats(nats)) as proxy:
        yield proxy


def test_play_on_every_wire_goes_on_when_its_owner_is_killed_with_moves_on_their_way(
    start_cluster, lossy, nats, tmp_path
):
    cluster = start_cluster(*FLAGS, size=1, nats_url=lossy.url)
    cluster.append(Server(tmp_path, "--database", cluster.database, "--nats", nats.url, *FLAGS))
    owner, front = cluster
    kinds = (tables.MemoryTable, tables.WerewolfTable, tables.NopeTable)
    wires = [kind(cluster.front(1, owner=0), 600) for kind in kinds]
    maker = owner.guest()
    code = maker.ask("create", "room", game="memory", options={"move_seconds": TURN}, password="sesame")[
        "code"
    ]
    first, second, watcher = (front.guest() for _ in range(3))
    for client in (first, second):
        client.ask("join", "room", code=code, password="sesame")
    watcher.ask("watch", "room", code=code, password="sesame")
    maker.ask("leave", "left", code=code)
    second.ask("ready", "room", code=code, ready=True)
    first.ask("start", "update", code=code)

    # One move is saved and its news is lost, and the others never arrive.
    lossy.loss = 1
    wires[0].send()
    wait_until(lambda: query(cluster.database, SAVED_MOVE, wires[0].match.encode()))
    owner.process.send_signal(signal.SIGSTOP)
    first.answer(0)
    second.send("chat", code=code, text="anyone?", ref="chat")
    for wire in wires[1:]:
        wire.send()
    owner.kill()
    assert first.until("ack")["prompt"]["ms"] > (TURN - 1) * 1000
    assert (second.expect("error")["code"], second.heard[-1]["ref"]) == ("unavailable", "chat")
    watcher.expect("update", lambda update: update["view"] == first.update["view"])
    first.send("resign", match=first.update["match"])
    first.until("result")
    log = front.get(f"/api/matches/{first.update['match']}").json()["log"]
    assert [entry["type"] for entry in log] == ["move", "leave"]
    for wire in wires:
        wire.confirm()


def test_a_frozen_coordinator_loses_no_result_and_acknowledges_nothing_once_thawed(start_cluster):
    cluster = start_cluster(size=2)
    owner, heir = cluster
    stranded, other = cluster.table("memory")
    rows = tables.enrol(heir, 8)
    bots = [heir.connect().hello(token=row["token"], concurrency=7) for row in rows]
    path = tables.start_tournament(heir, rows, game="memory")
    wait_until(lambda: len(query(cluster.database, "SELECT FROM live_matches")) == 1 + 28)
    ((rated,),) = query(cluster.database, "SELECT match FROM rooms WHERE rated AND owner = 2 LIMIT 1")
    owner.process.send_signal(signal.SIGSTOP)
    stranded.answer(0)
    for bot in bots:  # two of them have a seat in it
        bot.send("resign", match=rated)
    wait_until(lambda: query(cluster.database, "SELECT FROM outcomes"))
    for bot in bots:
        bot.close()
    results = wait_until(lambda: heir.get(f"/api{path}/matches").json())
    assert sorted(row["result"] for row in results) == ["loss", "win"]
    other.expect("room", lambda room: not room["members"][0]["connected"])
    back = heir.rejoin(stranded)
    back.expect("update")
    back.move(5)
    owner.process.send_signal(signal.SIGCONT)
    with pytest.raises(ConnectionClosed):
        list(iter(stranded.next, None))
    assert [message for message in stranded.heard if "ack" in message] == []
    cluster.wait_until_whole()
    assert owner.rejoin(stranded).expect("update")["view"] == back.update["view"]

    # Frozen again, it misses an erasure, and is told to stop.
    erased, other = cluster.table("memory")
    owner.process.send_signal(signal.SIGSTOP)
    heir.operate("POST", "/admin/erasures", player=erased.id).raise_for_status()
    assert "Seat 0" not in heir.get(f"/api/matches/{other.until('result')['match']}").text
    owner.process.terminate()
    owner.process.send_signal(signal.SIGCONT)
    assert owner.process.wait(PATIENCE) == 0


def test_a_stopping_node_hands_over_without_waiting_for_its_lease(start_cluster):
    cluster = start_cluster(*FLAGS, size=2)
    leaving, staying = cluster
    wire = tables.HangmanTable(leaving, 600)
    waiter, mover = cluster.table("memory", order=(0, 1))
    waiter.send("resign", match=waiter.update["match"])
    for client in (waiter, mover):
        client.until("result")
        client.send("rematch", code=client.code)
    mover.expect("update", lambda update: "prompt" in update)
    leaving.process.terminate()
    mover.move(0)
    assert leaving.process.wait(PATIENCE) == 0
    mover.move(1)
    assert staying.log == staying.banner
    wait_until(lambda: staying.get(f"/api/matches/{wire.match}").is_success)
    assert staying.get(f"/api/matches/{wire.match}").json()["result"]["ending"] == "abandoned"
    wait_until(lambda: len(query(cluster.database, "SELECT DISTINCT node FROM journal")) == 1)


def test_lost_messages_are_repaired_and_a_node_cut_off_from_nats_gives_way(start_cluster, lossy, tmp_path):
    cluster = start_cluster(size=1)
    lossy.loss = 0.2
    flags = ("--database", cluster.database, "--nats", lossy.url)
    cluster.append(far := Server(tmp_path, *flags, port=free_port()))
    owner, guest = cluster.table("memory", order=(1, 0))
    for number in range(30):
        owner.send("chat", code=owner.code, text=str(number))
        owner.expect("chat")
    assert [guest.expect("chat")["text"] for _ in range(30)] == [*map(str, range(30))]
    assert lossy.lost
    spare = owner.ask("create", "room", game="memory")["code"]

    lossy.cut = True
    guest.send("resign", match=guest.update["match"])
    assert cluster[0].operate("DELETE", f"/admin/rooms/{spare}").json()["code"] == "unavailable"
    assert guest.until("result")["result"]["ranks"] == [1, 2]
    wait_until(lambda: "it cannot hear node 1" in far.log)
    lossy.cut = False
    cluster.wait_until_whole()


@pytest.mark.parametrize(
    ("setting", "url", "problem"),
    [
        ("--database", "mysql://me:{password}@127.0.0.1/db", "must begin with postgresql://"),
        ("--database", "postgresql://me:x/{password}@127.0.0.1/db", "percent-encode"),
        ("--database", "postgresql://me:{password}", "must have the form"),
        ("--database", "postgresql://me:{password}@127.0.0.1:{closed}/db", "Connect call failed"),
        ("--database", "postgresql://turnhall:x{password}@127.0.0.1:{postgres}/db", "authentication failed"),
        ("--nats", "nats://me:{password}@127.0.0.1:{closed}", "refused"),
        ("--nats", "nats://turnhall:x{password}@127.0.0.1:{nats}", "Authorization Violation"),
        ("--nats", None, "needs both"),
    ],
)
def test_a_wrong_url_is_named_without_its_password(setting, url, problem, postgres, nats, tmp_path):
    values = {"password": PASSWORD, "closed": free_port(), "postgres": postgres.port, "nats": nats.port}
    urls = {"--database": postgres.new_database(), "--nats": nats.url, setting: url and url.format(**values)}
    flags = [word for flag, value in urls.items() if value for word in (flag, value)]
    ran = turnhall("serve", "--port", 0, "--data", tmp_path, *flags)
    assert ran.returncode
    assert (setting in ran.stderr, problem in ran.stderr) == (True, True), ran.stderr
    assert PASSWORD not in ran.stdout + ran.stderr
    assert "Traceback" not in ran.stderr
