"""Frozen and stopping servers, a full disk, failing rules and vanishing clients, on all six gateways."""

import json
import re
import resource
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from tests.gateways.bomberman_wire import GREETING, Arena
from tests.gateways.hangman_client import Parlour, frame
from tests.gateways.memory_client import SocketWire
from tests.gateways.nope_clients import Wire, http, sign_up
from tests.gateways.werewolf_pages import SocketPage
from tests.support import tables as kinds
from tests.support.server import PATIENCE, Server, ailing, wait_until

TURN = 3
LONG = 600


class Servers(list):
    """`serve`, and a server for each of the two wires whose turn only a flag can set."""

    def __init__(self, new_folder):
        self.switches = new_folder("switches")
        commands = {
            "serve --nope-move-pause 0 --memory-pause 0.001": new_folder("serve"),
            f"host memory --memory-pause 0.001 --move-seconds {TURN}": new_folder("memory"),
            f"host bomberman --manual -rounds 1 -mintimeout 0 -timeout {TURN}": new_folder("bomberman"),
        }
        flags = ("--log-level", "info", "--log-format", "json", "--absence-seconds", 0.2)
        variables = ailing("broken_rules", "slow_storage", switches=self.switches)

        def start(command):
            return Server(commands[command], *flags, command=command.split(), **variables)

        with ThreadPoolExecutor() as pool:
            super().__init__(pool.map(start, commands))
        self.main, self.memory, self.bomberman = self
        self._residents = [server.figures()["turnhall_players"] for server in self]

    def seat(self, turn=LONG):
        main = kinds.NopeTable, kinds.WerewolfTable, kinds.HangmanTable, kinds.NativeTable
        tables = [kind(self.main, turn) for kind in main]
        return [*tables, kinds.MemoryTable(self.memory, turn), kinds.BombermanTable(self.bomberman, turn)]

    def wait_until_empty(self):
        for server, residents in zip(self, self._residents, strict=True):
            server.wait_until_empty(residents)


@pytest.fixture(scope="module")
def shared_servers(tmp_path_factory):
    servers = Servers(tmp_path_factory.mktemp)
    yield servers
    for server in servers:
        server.close()


@pytest.fixture
def servers(shared_servers):
    """Every test must leave no room, match, player or tournament behind."""
    yield shared_servers
    shared_servers.wait_until_empty()


def each(tables, step):
    for table in tables:
        getattr(table, step)()


def clear(tables):
    """Returns the stored matches."""
    each(tables, "clear")
    return [table.stored() for table in tables]


def answers(match):
    """The moves and timeouts in its log, from the move that its table was made to wait for."""
    log = [entry for entry in match["log"] if "seat" in entry and entry.get("reason") != "left"]
    if match["game"] == "werewolf":  # the night is slept through
        day = max(place for place, entry in enumerate(match["log"]) if entry["type"] == "wake")
        return match["log"][day + 1 :]
    return log[match["game"] == "hangman" :]


def test_a_freeze_longer_than_a_turn_is_charged_to_nobody(servers):
    began = time.monotonic()
    tables, slower = servers.seat(TURN), kinds.NativeTable(servers.main, TURN)
    try:
        for server in servers:
            server.process.send_signal(signal.SIGSTOP)
        each(tables, "send")
        time.sleep(TURN + 0.1)  # the gap itself is what is tested
    finally:
        for server in servers:
            server.process.send_signal(signal.SIGCONT)
    servers.main.get("/healthz")
    slower.send()
    each([*tables, slower], "confirm")
    awake_ms = (time.monotonic() - began - TURN) * 1000
    for match in clear([*tables, slower]):
        first = answers(match)[0]
        assert first["type"] == "move", match
        assert first["took"] < awake_ms


@contextmanager
def disk_full(servers):
    """No file of theirs can be written to, their logs included."""
    _, hard = before = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        for server in servers:
            first = server.guest()
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, hard))
            first.send("create", game="memory")
            wait_until(lambda: server.get("/healthz").status_code == 503)  # noqa: B023
            first.close()
        yield
    finally:
        for server in servers:
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)


def test_a_full_disk_takes_no_move_and_each_counts_once_when_there_is_room(servers):
    main = servers.main
    (account,) = kinds.enrol(main, 1)
    tables = servers.seat()
    with disk_full(servers):
        saved = [server.figures()["turnhall_commands_total"] for server in servers]
        each(tables, "send")
        each(tables, "hear_refusal")

        with closing(main.connect()) as native, closing(SocketPage(main.port)) as page:
            assert native.refused("hello", name="New")["code"] == "unavailable"
            assert page.refusal("DO_ENTER", name="New") == "unavailable"
        with closing(kinds.nope_wire(main, account)) as wire:
            assert "cannot save" in wire.greeting
        with closing(Arena(servers.bomberman).connect()) as wire:
            wire.expect(*GREETING, "Sorry, the server cannot save just now; try again shortly.", None)
        with closing(SocketWire(servers.memory)) as wire:
            assert wire.rest() == b""
        patient = Parlour(main).connect()
        patient.socket.sendall(frame("HELLO"))
        assert main.operate("POST", "/tournaments", game="memory").status_code == 503
        assert [server.figures()["turnhall_commands_total"] for server in servers] == saved

    each(tables, "send_again")
    each(tables, "confirm")
    assert patient.hear().startswith("HELLO| SESSIONID: ")
    patient.socket.close()
    made = [[entry["type"] for entry in answers(match)].count("move") for match in clear(tables)]
    assert made == [1, 3, 1, 1, 1, 2]
    for server in servers:
        with closing(sqlite3.connect(server.data / "turnhall.sqlite")) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_silence_ends_the_match_on_every_wire_and_is_marked_in_its_log(servers):
    wires = servers.seat(TURN)
    native = wires.pop(3)
    native.clear()
    each(wires, "hear_ending")
    for match in clear(wires):
        first = answers(match)[0]
        assert "timeout" in (first["type"], first.get("reason")), match


def test_rules_that_raise_end_their_own_match_on_every_wire_unrated(servers):
    tables, bystander = servers.seat(), kinds.NativeTable(servers.main, LONG)
    rated = servers.main.get("/api/ratings/nope").json()
    (servers.switches / "broken_rules").touch()
    try:
        each(tables, "send")
        each(tables, "hear_ending")
    finally:
        (servers.switches / "broken_rules").unlink()
    bystander.send()
    bystander.confirm()
    bystander.clear()
    assert [match["result"]["ending"] for match in clear(tables)] == ["aborted"] * 6
    assert servers.main.get("/api/ratings/nope").json() == rated
    assert all("RuntimeError: planted in play" in server.log for server in servers)


def test_clients_that_crash_in_a_match_or_a_lobby_leave_nothing_behind(servers):
    main = servers.main
    tables = servers.seat(TURN)
    tables.pop(3).clear()
    host, page = Parlour(main).player(), SocketPage(main.port).enter("Alone")
    assert host.create("Nobody comes") == "200 OK"
    memory, bomberman = SocketWire(main), Arena(main).player()
    memory.read("ID")
    assert main.figures()["turnhall_rooms"] == 7
    each(tables, "vanish")
    for connection in (host.socket, page.socket.socket, memory.socket, bomberman.socket):
        kinds.reset(connection)
    bomberman.close()
    servers.wait_until_empty()


def test_rooms_of_clients_that_fall_silent_without_closing_go_too(start_server):
    server = start_server("--absence-seconds", 0.2, limits={"PING_SECONDS": 1, "SILENT_PINGS": 1})
    residents = server.figures()["turnhall_players"]
    native, host, page = server.guest(), Parlour(server).player(), SocketPage(server.port).enter("Alone")
    native.ask("create", "room", game="nope", seats=3)
    native.ask("add_bot", "room", code=native.code)
    assert host.create("Nobody comes") == "200 OK"
    memory, bomberman = SocketWire(server), Arena(server).player()
    memory.read("ID")
    assert len(server.get("/api/rooms").json()) == 5
    connections = native.socket.socket, host.socket, page.socket.socket, memory.socket, bomberman.socket
    for connection in connections:
        kinds.cut_off(connection)
    server.wait_until_empty(residents)
    for connection in connections:
        kinds.reset(connection)
    bomberman.close()


def test_no_secret_is_in_the_log_or_the_metrics(servers):
    main, logged = servers.main, len(servers.main.log)
    login = sign_up(main, "careless")
    http.post(f"{main.url}/api/auth/login", json={"username": "careless", "password": "mistyped-word"})
    Wire(main, login).close()
    tables = servers.seat()
    each(tables, "send")
    each(tables, "confirm")
    with closing(main.guest()) as stranger:
        stranger.refused("join", code=tables[2].setter.code, password="mistyped-word")
        stranger.refused("move", match=tables[2].match, prompt=1, move="mistyped-word")
    with closing(main.connect()) as stranger:
        stranger.refused("hello", token=login["accessToken"] + "x")
    told = "".join(server.metrics() for server in servers)
    secrets = [secret for table in tables for secret in (table.match, *table.secrets)]
    secrets += [match["setup"]["seed"] for match in clear(tables)]
    secrets += [login["accessToken"], "secret-word", "mistyped-word"]

    lines = main.log[logged:].splitlines()
    assert {json.loads(line).get("game") for line in lines} >= {"hangman", "memory", "nope", "werewolf"}
    told += "".join(server.log + server.metrics() for server in servers)
    told = re.sub(r"The table is room \w+", "", told)  # Bomberman's console shows it to the operator
    assert [secret for secret in secrets if secret in told] == []


def test_sigterm_on_slow_storage_saves_the_move_in_hand_on_every_wire(shared_servers):
    """It comes last, as the matches that can be resumed stay behind."""
    servers = shared_servers
    tables = servers.seat()
    (servers.switches / "slow_storage").touch()
    nope, werewolf, hangman, native, memory, bomberman = tables
    taken = {server: server.figures()["turnhall_commands_total"] for server in servers}
    each(tables, "send")
    for server, moves in zip(servers, [6, 1, 2], strict=True):
        wait_until(lambda: server.figures()["turnhall_commands_total"] >= taken[server] + moves)  # noqa: B023
        server.process.terminate()
    each([werewolf, hangman, native], "confirm")
    assert [server.process.wait(PATIENCE) for server in servers] == [0, 0, 0]
    (servers.switches / "slow_storage").unlink()
    each(tables, "vanish")
    servers.main.restart("--absence-seconds", str(LONG))  # Otherwise it may not wait for the player.
    assert servers.main.rejoin(native.mover).expect("update")["ack"] == 1
    with ThreadPoolExecutor() as pool:
        list(pool.map(Server.restart, servers))
    made = [
        [entry["type"] for entry in answers(match)].count("move")
        for match in clear([nope, werewolf, hangman, memory, bomberman])
    ]
    assert made == [1, 3, 1, 1, 2]
