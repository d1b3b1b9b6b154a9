"""The Memory port of a real server."""

import fcntl
import os
import pickle
import re
import signal
import subprocess
import time
from types import SimpleNamespace

import pytest

from tests.gateways.memory_client import MemoryClient, SocketWire, begin_turn, play_out, play_turn
from tests.support.server import FREE_PORTS, PATIENCE, TURNHALL, Server, environment, turnhall, wait_until

QUICK = ("--memory-pause", 0.001)
HOST = ("host", "memory")


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("memory"), "--show-solution", *QUICK, command=HOST)
    yield server
    server.close()


@pytest.fixture
def sit():
    wires = []

    def connect(server):
        wires.append(SocketWire(server))
        return MemoryClient(wires[-1])

    yield connect
    for wire in wires:
        wire.close()


@pytest.fixture
def hosted(shared_server):
    yield shared_server
    assert not re.search("ERROR|WARNING|Traceback", shared_server.log)


def deals_shown(server):
    return server.log.count("New deal:")


class Table:
    """Two clients at the start of the first turn, and the deal as the console shows it."""

    def __init__(self, server, sit):
        earlier = deals_shown(server)
        self.clients = self.first, self.second = sit(server), sit(server)
        assert (self.first.id, self.second.id, begin_turn(self.clients)) == ("0", "1", "0")
        wait_until(lambda: deals_shown(server) > earlier)
        values = server.log.rpartition("New deal:")[2].split()[:16]
        places = sorted(self.first.hidden, key=lambda place: values[4 * int(place[0]) + int(place[2])])
        self.pairs = list(zip(places[::2], places[1::2], strict=True))

    def take(self, pairs):
        for _ in range(pairs):
            play_turn(self.clients, self.pairs.pop(0))
            begin_turn(self.clients)

    def miss(self):
        play_turn(self.clients, (self.pairs[0][0], self.pairs[-1][0]))
        return begin_turn(self.clients)


@pytest.fixture
def table(hosted, sit):
    return Table(hosted, sit)


@pytest.mark.parametrize(("first_takes", "winner"), [(5, 0), (1, 1), (4, -1)])
def test_a_win_a_loss_and_a_tie(table, first_takes, winner):
    table.take(first_takes)
    assert table.miss() == "1"
    table.take(8 - first_takes)
    for client in table.clients:
        assert (client.winner, client.scores) == (winner, [first_takes, 8 - first_takes])
        assert client.board == [["-"] * 4] * 4


def test_the_console_shows_the_board_once_after_each_pair(hosted, table):
    table.take(2)

    def boards():
        shown = hosted.log.rpartition("New deal:")[2].split("A pair in room ")[1:]
        return len(shown) >= 2 and [text.split()[1:] for text in shown]

    first, second = wait_until(boards)
    assert first.count("-") == 2
    assert second == [cell for row in table.first.board for cell in row]


@pytest.mark.parametrize("closed", [False, True])
def test_output_that_is_unread_or_closed_holds_up_no_game(tmp_path, sit, closed):
    arguments = [*HOST, 1, 10, "--show-solution", "--memory-pause", 0.001, "--port", 0, "--data", tmp_path]
    process = subprocess.Popen(
        [*TURNHALL, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment(**FREE_PORTS),
    )
    with process:
        try:
            fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, 4096)  # a game prints four times this
            banner = b""
            while not re.search(rb"Its data is in.*\n", banner):
                banner += (chunk := os.read(process.stdout.fileno(), 4096))
                assert chunk, banner
            if closed:
                process.stdout.close()
            port = int(re.search(rb"Memory on port (\d+)", banner)[1])
            assert play_out([sit(SimpleNamespace(port_of=lambda what: port))]) == 0
        finally:
            process.kill()
        assert process.stderr.read() == b""


def test_a_refusal_goes_to_the_mover_alone_in_either_position(table):
    removed = table.pairs[0][0]
    table.take(1)
    mover, (one, other) = table.first, table.pairs[0]
    assert mover.pick(removed) == ("0", removed)
    flips = [mover.pick(one)]
    assert mover.pick(one) == ("0", one)
    assert mover.pick(removed) == ("0", removed)
    flips.append(mover.pick(other))
    assert [table.second.read_flip(), table.second.read_flip()] == flips
    begin_turn(table.clients)
    assert table.second.scores == [2, 0]


def test_garbage_is_refused_and_a_pickle_is_not_loaded(table, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    for garbage in (b"4 0", b"0 -1", b"1,2", b"1  2", b"\xff\xfe\x00", b"1\n", b"9" * 4000):
        table.first.wire.send(garbage)
        assert table.first.read_flip() == ("0", "0 0")
    table.take(1)
    table.first.wire.send(pickle.dumps(Trap()))
    assert table.first.read_flip() == ("0", "0 0")
    assert not (tmp_path / "sprung").exists()


def test_picks_may_be_split_or_share_a_read(table):
    for byte in "٠ 1\r\n0 2\n".encode():
        table.first.wire.send(bytes([byte]))
        time.sleep(0.002)
    for client in table.clients:
        assert [client.read_flip()[1], client.read_flip()[1]] == ["0 1", "0 2"]
    table.clients[int(begin_turn(table.clients))].wire.send(b"3 0\n3 1\n")
    for client in table.clients:
        assert [client.read_flip()[1], client.read_flip()[1]] == ["3 0", "3 1"]


@pytest.mark.parametrize("flips", [0, 1])
def test_when_the_mover_leaves_its_turn_is_made_up(table, flips):
    table.take(1)
    if flips:
        assert table.first.pick(table.pairs[0][0]) == table.second.read_flip()
    table.first.wire.close()
    made_up = [table.second.read_flip() for _ in range(2 - flips)]
    assert made_up == [("98", "0 0"), ("99", "0 0")][flips:]
    assert (table.second.begin_turn(), table.second.winner, table.second.scores) == ("-1", 1, [1, 0])


@pytest.mark.parametrize("flips", [0, 1])
def test_when_the_other_leaves_the_mover_finishes_its_turn(hosted, table, flips):
    onlooker = hosted.guest()
    code = onlooker.ask("list_rooms", "rooms")["rooms"][-1]["code"]
    onlooker.ask("watch", "update", code=code)
    if flips:
        table.first.pick("0 0")
    table.second.wire.close()
    assert onlooker.until("result")["result"]["ending"] == "abandoned"
    assert [table.first.pick(f"3 {flip}") for flip in range(flips, 2)] == [("98", "3 0"), ("99", "3 1")][
        flips:
    ]
    assert (table.first.begin_turn(), table.first.winner) == ("-1", 0)


@pytest.mark.parametrize("offender", [0, 1])
def test_an_endless_line_costs_only_its_sender(table, offender):
    table.clients[offender].wire.send(b" " * 5000)
    assert table.clients[offender].wire.rest() == b""
    stayers = [table.clients[1 - offender]]
    play_turn(stayers)
    assert play_out(stayers) == 1 - offender


def test_a_native_player_shares_the_table_and_tables_run_at_once(hosted, table, sit):
    native, earlier = hosted.guest("Jogador 1: -1"), deals_shown(hosted)
    native.ask("enter", "room", game="memory")
    client = sit(hosted)
    assert (client.id, native.room["options"]["faces"]) == ("1", 4)
    native.expect("update")
    wait_until(lambda: deals_shown(hosted) > earlier)  # or the next table would take it for its own
    while client.begin_turn() != "-1":
        for _ in range(2):
            if client.turn == "0":
                native.answer(4 * int(client.recall()[0]) + int(client.recall()[2]))
            value, coord = client.read_flip() if client.turn == "0" else client.pick(client.recall())
            flipped = native.expect("update")["events"][0]
            assert (flipped["value"], divmod(flipped["tile"], 4)) == (
                int(value),
                (int(coord[0]), int(coord[2])),
            )
    assert client.scores == native.update["result"]["scores"]
    table.take(8)
    assert table.first.winner == 0


def test_numbers_agree_after_an_early_departure_and_a_later_one_is_skipped(start_server, sit):
    server = start_server(4, 10, *QUICK, command=HOST)
    early, second = sit(server), sit(server)
    native = server.guest()
    early.wire.close()
    wait_until(lambda: native.ask("list_rooms", "rooms")["rooms"][0]["players"] == 1)
    clients = [second, sit(server), sit(server)]
    never_reads = SocketWire(server)
    assert [client.id for client in clients] == ["1", "0", "2"]
    assert begin_turn(clients) == "1"
    play_turn(clients)
    never_reads.close()
    winner = play_out(clients)
    scores = second.scores[:3]
    assert sum(scores) == 50
    assert winner == (scores.index(max(scores)) if scores.count(max(scores)) == 1 else -1)


def test_once_exits_after_a_game_against_a_bot_has_been_sent(start_server, sit):
    server = start_server("--bots", 1, "--once", *QUICK, command=HOST)
    client = sit(server)
    late = SocketWire(server)
    assert late.rest() == b""
    late.close()
    play_out([client])
    assert sum(client.scores) == 8
    assert server.process.wait(PATIENCE) == 0
    assert server.log == server.banner


def test_serve_paces_items_ends_games_as_it_stops_and_keeps_their_moves(start_server, sit):
    server = start_server()
    first = sit(server)
    began = time.monotonic()
    second = sit(server)
    begin_turn([first, second])
    assert time.monotonic() - began >= 4 * 0.1  # a busy machine can only make this longer
    assert first.pick("0 0") == second.read_flip()
    native = server.guest()
    code = native.ask("list_rooms", "rooms")["rooms"][0]["code"]
    match = native.ask("watch", "update", code=code)["match"]

    server.process.send_signal(signal.SIGTERM)
    assert first.wire.rest() == b""
    assert second.read_flip() == ("99", "0 0")
    assert (second.begin_turn(), second.winner) == ("-1", -1)
    assert server.process.wait(PATIENCE) == 0
    server.restart()
    wait_until(lambda: server.get(f"/api/matches/{match}").status_code == 200)
    stored = server.get(f"/api/matches/{match}").json()
    assert stored["result"]["ending"] == "abandoned"
    assert len(stored["log"]) == 2  # the flip, and the abandonment
    assert sit(server).id == "0"


@pytest.mark.parametrize(
    ("arguments", "allowed"),
    [((9,), "from 1 up to 8"), ((2, 5), "from 2 up to 10 in steps of 2"), (("--bots", 2), "from 0 up to 1")],
)
def test_a_bad_argument_names_the_range(tmp_path, arguments, allowed):
    ran = turnhall(*HOST, *arguments, "--port", 0, "--game-port", 0, "--data", tmp_path)
    assert ran.returncode == 2
    assert allowed in ran.stderr
