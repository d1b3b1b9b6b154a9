"""The lobby and the transport, frame by frame."""

import asyncio
import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import pytest
from websockets.exceptions import ConnectionClosed

from tests.gateways.nope_clients import HOST, Wire, first_prompt, gather, http, sign_up
from tests.support.server import Server, turnhall
from turnhall.common.tasks import Tasks
from turnhall.net.socket_io import SocketIoConnection


@pytest.fixture(scope="module")
def module_server(tmp_path_factory):
    settings = ("--nope-dialect", "deployed", "--nope-move-pause", 0, "--nope-game-pause", 0)
    server = Server(tmp_path_factory.mktemp("nope"), *settings)
    yield server
    server.close()


def names(heard):
    return [name for name, _ in heard]


def listed(wire):
    wire.drain()
    return {entry["id"]: entry for entry in wire.last["list:tournaments"]}


def open_poll(server, login):
    url = f"{server.url}/socket.io/?EIO=4&transport=polling"
    url += "&sid=" + json.loads(http.get(url).text[1:])["sid"]
    http.post(url, content="40" + json.dumps({"token": login["accessToken"]}))
    return url


def test_only_an_accounts_token_connects(server):
    wire = Wire(server)
    assert wire.greeting.startswith('40{"sid":')
    assert [wire.opening[key] for key in ("pingInterval", "pingTimeout", "maxPayload")] == [
        25000,
        20000,
        10**6,
    ]
    operator = json.loads((server.data / "operator.json").read_text())["token"]
    tokens = [
        "x",
        5,
        "turnhall_\ud800",
        f"Bearer {wire.login['accessToken']}",
        server.guest().token,
        operator,
    ]
    for auth in ({}, [1], *({"token": token} for token in tokens)):
        assert Wire(server, wire.login, auth).greeting == '44{"message":"Authentication error"}'
    assert server.get("/socket.io/", EIO=3, transport="polling").status_code == 400


def test_each_request_is_acknowledged_before_its_news(server):
    early, host, late = Wire(server), Wire(server), Wire(server)
    assert names(early.drain()) == ["list:tournaments"] * 3
    host.drain()
    tournament = host.call("tournament:create", 3.5)["data"]["tournamentId"]
    assert host.heard[-1][1]["data"] == {"tournamentId": tournament, "currentSize": 1, "bestOf": 3}
    assert names(host.drain()) == ["list:tournaments"]
    for wire in (early, late):
        joined = wire.call("tournament:join", tournament)["data"]
        assert names(wire.drain()) == ["tournament:playerInfo", "list:tournaments"]
    assert joined["players"] == [{"id": wire.id, "username": wire.name} for wire in (early, host, late)]
    assert listed(early)[tournament]["currentSize"] == 3

    host.drain()
    assert host.call("tournament:leave", "an argument") == {"success": True, "data": None, "error": None}
    assert names(host.drain()) == ["list:tournaments"]
    (_, handed), (_, left), _ = late.drain()
    assert (handed["message"], handed["currentSize"]) == (
        f"{early.name} is the new host of the tournament",
        3,
    )
    assert (left["message"], left["currentSize"]) == (f"{host.name} has left the tournament", 2)
    for wire in (late, early):
        assert wire.call("tournament:leave")["success"]
    assert tournament not in listed(host)
    assert server.get(f"/api/tournament/{tournament}").json() == {"message": "Tournament not found"}


def test_each_refusal_has_the_originals_words(server):
    (host,), tournament = gather(server, 1)
    guest, stranger = Wire(server), Wire(server)
    assert guest.refusal("tournament:leave") == "Your currently not in a tournament"
    assert guest.refusal("tournament:start") == "Tournament id in is not defined in your Socket!"
    for best_of in ([], [1], [4], [9], [None], ["5"], [{"n": 3}], [True], [float("nan")], [float("inf")]):
        assert "odd number and in range of 3 to 7!" in guest.refusal("tournament:create", *best_of)
    for unknown in ([], ["nope"], [{}], ["\ud800"]):
        assert guest.refusal("tournament:join", *unknown) == "Tournament with the given id does not exist!"
    assert host.refusal("tournament:create", 3) == "You cannot create a tournament while your in a other room"
    assert "cannot join a Tournament while your in a other" in host.refusal("tournament:join", tournament)
    assert "minimum of 2 Participants!" in host.refusal("tournament:start")
    guest.socket.send(f'42["tournament:join","{tournament}"]')  # it asks for no acknowledgement
    assert guest.refusal("tournament:start") == "Your not the host of this tournament!"
    guest = Wire(server, guest.login)
    assert guest.refusal("tournament:join", tournament) == "Your already in the tournament"
    assert host.call("tournament:start")["success"]
    assert host.refusal("tournament:start") == "The tournament already started!"
    assert stranger.refusal("tournament:join", tournament) == "The tournament already started!"
    assert guest.refusal("tournament:leave") == "You cant leave a tournament that is in progress."


def lose_by_cheating(loser, winner):
    """Play a whole tournament of two."""
    with ThreadPoolExecutor(1) as thread:
        winning = thread.submit(winner.play_until, "tournament:info", "The tournament ended")
        loser.play_until("tournament:info", "The tournament ended", lambda _state: {"type": "TAKE"})
        return winning.result()


def test_a_tournament_tells_its_news_in_order(server):
    (host, guest), _ = gather(server)
    host.call("tournament:start")
    start = len(host.heard)
    final = lose_by_cheating(host, guest)
    told = [(name, body) for name, body in host.heard[start:] if "message" in body and "timeout" not in body]
    versus = " vs. ".join(opponent["username"] for opponent in host.last["match:info"]["match"]["opponents"])
    loser, winner = host.name, guest.name
    games = [
        line
        for n in (1, 2)
        for line in (
            f"Round {n} in the match {versus} will start in 0 seconds",
            f"{loser} is disqualified from the game for cheating. This means that {winner} won this game",
            f"{winner} won the game of round {n}",
            f"{winner} won a game in the match between {winner} vs. {loser}. The score is now {n} to 0.",
        )
    ]
    opening = ["Tournament started", "Please wait for the match to start"]
    closing = [f"{winner} won the match {versus}", "The tournament ended"]
    assert [body["message"] for _, body in told] == opening + games + closing
    assert [body["winner"]["points"] for name, body in told if name == "game:status"] == [0, 1, 1, 2]
    matches = [body["match"] for name, body in told if name == "match:info"]
    stages = [("PENDING", 0), ("IN_PROGRESS", 1), ("IN_PROGRESS", 2), ("FINISHED", 2)]
    assert [(match["status"], match["round"]) for match in matches] == stages
    assert matches[-1]["winner"] == {"id": guest.id, "username": winner, "points": 2}
    assert final["winner"] == {"id": guest.id, "username": winner, "score": 1}
    states = [body for name, body in host.heard if name == "game:state"]
    assert {tuple(player["id"] for player in state["players"]) for state in states} == {
        tuple(opponent["id"] for opponent in matches[0]["opponents"])
    }
    assert all(s["players"][s["currentPlayerIdx"]]["id"] == s["currentPlayer"]["id"] for s in states)

    assert "in a other room" in host.refusal("tournament:create", 3)
    assert host.call("tournament:leave")["success"]
    left = guest.expect("tournament:playerInfo")
    assert (left["currentSize"], len(left["players"])) == (1, 2)
    assert host.refusal("tournament:leave") == "Your currently not in a tournament"
    assert host.call("tournament:create", 3)["success"]


def shapes(frames):
    """For each event, its count of arguments and every path of keys in its body."""

    def paths(value, path):
        yield path
        if isinstance(value, list):
            for item in value:
                yield from paths(item, path)
        elif isinstance(value, dict):
            for key, item in value.items():
                yield from paths(item, (*path, key))

    events = [json.loads(frame[frame.index("[") :]) for frame in frames if frame.startswith("42")]
    return {path for name, body, *more in events for path in paths(body, (name, len(more)))}


def test_events_have_the_recorded_shapes(server, recordings):
    lines = (recordings / "nope/recordings/bots-3-players-fast.jsonl").read_text().splitlines()
    sent = [line for line in map(json.loads, lines) if line.get("dir") == "s2c" and line["eio"] == "message"]
    wires, _ = gather(server, best_of=7)
    wires[0].call("tournament:start")
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda wire: wire.play_until("tournament:info", "ended"), wires))

    def settled(paths):
        """The original echoes moves uncleaned, names no match's winner, and leaks whole accounts."""
        varying = {"card1", "card2", "card3", "select?", "selectValue?", "selectedColor?"}
        leaked = {"firstname", "lastname", "createdAt", "password"}
        return {
            path
            for path in paths
            if not varying & set(path) and path[2:4] != ("match", "winner")
            if not (path[0] == "tournament:playerInfo" and path[-1] in leaked)
        }

    assert settled(shapes(wires[0].frames)) == settled(shapes("4" + line["data"] for line in sent))


def test_a_burst_of_events_goes_in_order_and_leaves_turns_to_write_them():
    unwritten, writes = [], []

    async def queue(_session, text):
        unwritten.append(json.loads(text[1:])[1])

    async def burst():
        manager = SimpleNamespace(eio_sid_from_sid=lambda *_: "session")
        server, tasks = SimpleNamespace(manager=manager, eio=SimpleNamespace(send=queue)), Tasks()
        socket = SocketIoConnection(server, tasks, "sid")
        for number in range(500):
            socket.send("tournament:info", (number,), None)
        for _ in range(500):
            await asyncio.sleep(0)
            writes.append(unwritten.copy())
            unwritten.clear()

    asyncio.run(burst())
    assert [number for write in writes for number in write] == list(range(500))
    assert max(map(len, writes)) < 20


def test_garbage_costs_only_its_sender(server):
    login = sign_up(server)
    frames = [
        "42",
        "42[",
        "42{}",
        "42[5]",
        '42["disconnect"]',
        '42["connect",{}]',
        "430[]",
        "437[]",
        "9",
        "4",
    ]
    frames += ['451-["x",{"_placeholder":true,"num":0}]', "42" + "[" * 50_000, b"\x00", "40/other,", "44"]
    for frame in [*frames, "", "x"]:
        Wire(server, login).socket.send(frame)
        http.post(open_poll(server, login), content=frame)
    too_big, socket = "4" * 1_100_000, Wire(server, login).socket
    with suppress(ConnectionClosed):  # The refusal may come before all of it is sent.
        socket.send(too_big)
    with pytest.raises(ConnectionClosed, match="1009"):
        list(socket)
    assert http.post(open_poll(server, login), content=too_big).status_code == 413
    assert Wire(server, login).call("tournament:create", 3)["success"]


def test_a_poll_brings_no_more_than_the_python_client_takes(server):
    url = open_poll(server, sign_up(server))
    for first in range(0, 48, 16):
        http.post(url, content="\x1e".join(f'42{n}["tournament:leave"]' for n in range(first, first + 16)))
    polls = [http.get(url).text.split("\x1e") for _ in range(4)]
    assert list(map(len, polls)) == [16, 16, 16, 2]
    acks = [packet.partition("[")[0] for poll in polls for packet in poll if packet.startswith("43")]
    assert acks == [f"43{n}" for n in range(48)]


def test_a_client_that_never_reads_is_dropped(server):
    login = sign_up(server)
    url = open_poll(server, login)
    requests = "\x1e".join(['421["tournament:leave"]'] * 16)
    assert any(http.post(url, content=requests).is_error for _ in range(1000))
    accounts = server.operate("GET", "/accounts").json()
    assert [each["connected"] for each in accounts if each["id"] == login["user"]["id"]] == [False]


def test_a_newer_connection_dismisses_the_older(server):
    older = Wire(server)
    older.drain()
    newer = Wire(server, older.login)
    assert older.frame() == "41"
    assert names(newer.drain()) == ["list:tournaments"]


def test_the_prompt_follows_a_pause_and_the_server_stops_cleanly(start_server):
    server = start_server("--move-pause", 0.3, "--game-pause", 0.1, command=HOST)
    wires, _ = gather(server)
    began = time.time()
    wires[0].call("tournament:start")
    mover, _ = first_prompt(*wires)
    assert began + 0.35 < time.time()
    assert began + 9 < mover.last["game:makeMove"]["timeout"] <= time.time() + 10
    assert "will start in 0.1 seconds" in mover.last["match:info"]["message"]

    url = open_poll(server, sign_up(server))
    http.get(url)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(lambda: [http.get(url) for _ in range(5)])
        assert server.get("/healthz").is_success
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(30) == 0
    assert server.log == server.banner
    with pytest.raises(ConnectionClosed):
        mover.expect("nothing")


@pytest.mark.parametrize(
    ("flag", "value", "allowed"), [("--dialect", "x", "deployed"), ("--move-pause", -1, "30")]
)
def test_a_bad_setting_names_what_is_allowed(flag, value, allowed):
    run = turnhall(*HOST, flag, value)
    assert (run.returncode, allowed in run.stderr) == (2, True)
