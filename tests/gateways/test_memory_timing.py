"""The Memory gateway on a clock that the test controls, where each write is read on its own."""

import json
import pickle
import random
from itertools import pairwise

import pytest

from tests.gateways.memory_client import LocalWire, MemoryClient, begin_turn, play_out, play_turn, unpickle
from tests.support.local import GAMES
from turnhall.games.memory import Memory
from turnhall.gateways.memory.gateway import MemoryGateway, TableSettings
from turnhall.gateways.memory.link import LAST_TURN_SECONDS
from turnhall.gateways.memory.picks import Picks, tile_of
from turnhall.gateways.services import Port, Services
from turnhall.hall.policy import Policy
from turnhall.hall.sessions.players import Traits
from turnhall.net.admission import Admission

PAUSE = 0.1
MOVE_SECONDS = 20


class LocalServices(Services):
    async def listen(self, what, port, factory):
        self.accept = factory


class Stage:
    def __init__(self, local, players=2, side=4, bots=0, once=False):
        gateway = MemoryGateway(
            Port(0, "--game-port"), PAUSE, TableSettings(players, side, MOVE_SECONDS, bots), once
        )
        policy = gateway.amend(Policy(GAMES))
        local.restart(walk_ins=policy.walk_ins, on_deal=policy.on_deal)
        self.local = local
        self.stopped = False
        self.services = LocalServices(
            local.hall,
            local.loop,
            "",
            local.folder,
            lambda: setattr(self, "stopped", True),
            Admission(local.loop),
        )
        with pytest.raises(StopIteration):
            gateway.open(self.services).send(None)

    def wire(self):
        return LocalWire(self.local.loop, self.services.accept())

    def sit(self):
        return MemoryClient(self.wire())

    def native(self):
        native = self.local.guest()
        native.ask("enter", "room", game="memory")
        return native

    def operator(self):
        operator = self.local.connect(Traits(operator=True)).hello(name="Operator")
        operator.ask("watch", "room", code=operator.ask("list_rooms", "rooms")["rooms"][0]["code"])
        return operator


@pytest.fixture
def deal(monkeypatch):
    """Fixes the tiles of every match. Until it is called, pairs lie side by side."""
    values, setup = [tile // 4 + 1 for tile in range(100)], Memory.setup

    def fixed_setup(game):
        setup(game)
        game.values = values[: len(game.values)]

    def fix(given):
        values[:] = given

    monkeypatch.setattr(Memory, "setup", fixed_setup)
    return fix


def test_items_are_separate_writes_at_least_the_pause_apart(local):
    client = Stage(local, players=3, bots=2).sit()
    play_out([client])
    times = [time for time, _ in client.wire.written]
    assert len(times) == 1 + 4 * len(client.flips) + 5
    assert min(later - earlier for earlier, later in pairwise(times)) >= PAUSE


def test_the_clock_starts_when_the_client_is_asked(local, deal):
    stage = Stage(local, side=10)
    native, client = stage.native(), stage.sit()
    native.expect("update")
    for tile in (*range(80), 80, 99):
        native.move(tile)
    began = local.loop.now
    while client.begin_turn() == "0":
        play_turn([client])
    assert local.loop.now - began > MOVE_SECONDS
    for place in ("9 0", "9 1"):
        local.advance(MOVE_SECONDS - 1)
        assert client.pick(place) == ("23", place)
    client.begin_turn()
    for _ in range(2):
        local.advance(MOVE_SECONDS / 2 - 1)
        assert client.pick("0 0") == ("0", "0 0")
    local.advance(2)  # a refusal buys no time
    assert native.until("result")["events"] == [{"type": "left", "seat": 1, "reason": "timeout"}]


@pytest.mark.parametrize(("players", "winner"), [(1, -1), (2, 1), (3, -1)])
def test_a_client_that_times_out_gets_its_ending_when_it_wakes(local, players, winner):
    stage = Stage(local, players)
    sleeper, *others = clients = [stage.sit() for _ in range(players)]
    begin_turn(clients)
    local.advance(MOVE_SECONDS + 5)
    assert not sleeper.wire.unread
    assert [sleeper.pick("1 1"), sleeper.pick("2 2")] == [("98", "1 1"), ("99", "2 2")]
    assert (sleeper.begin_turn(), sleeper.winner) == ("-1", winner)
    if others:
        play_turn(others)
        play_out(others)
        assert sum(others[0].scores[1:]) == (8 if players == 3 else 0)


def test_once_waits_for_a_sleeping_client_but_not_for_ever(local):
    stage = Stage(local, bots=1, once=True)
    sleeper = stage.sit()
    sleeper.begin_turn()
    local.advance(MOVE_SECONDS + LAST_TURN_SECONDS - 1)
    assert not stage.stopped
    assert stage.wire().rest() == b""
    local.advance(2)
    assert (stage.stopped, sleeper.wire.rest()) == (True, b"")


def test_once_counts_a_game_of_native_players_but_only_at_its_own_table(local):
    stage = Stage(local, once=True)
    elsewhere = local.table("memory")[0]
    elsewhere.send("resign", match=elsewhere.update["match"])
    first, _ = stage.native(), stage.native()
    assert not stage.stopped
    first.send("leave", code=first.code)
    assert stage.stopped


def test_a_pick_out_of_turn_is_neither_answered_nor_kept(local, deal):
    stage = Stage(local)
    first = stage.sit()
    first.wire.send(b"3 3")
    clients = first, second = first, stage.sit()
    begin_turn(clients)
    second.wire.send(b"3 3")
    first.wire.send(b"0 0\n1 0\n3 3\n")
    for client in clients:
        assert [client.read_flip(), client.read_flip()] == [("1", "0 0"), ("2", "1 0")]
    assert begin_turn(clients) == "1"
    play_turn(clients, ("0 0", "1 0"))
    assert begin_turn(clients) == "0"
    play_turn(clients, ("2 0", "2 1"))
    assert [coord for _, coord in second.flips] == ["0 0", "1 0", "0 0", "1 0", "2 0", "2 1"]
    begin_turn(clients)
    play_turn(clients, ("0 0", "1 0"))
    begin_turn(clients)
    for _ in range(5):
        first.wire.send(b"0 0\n" * 250)
    assert first.wire.rest() == b""


def test_a_pick_waits_out_a_pause_and_a_failing_store(local, deal, monkeypatch):
    stage = Stage(local, players=1)
    client, operator = stage.sit(), stage.operator()
    client.begin_turn()
    operator.send("pause", code=operator.code)
    client.wire.send(b"0 0")
    local.advance(1000)
    assert not client.wire.unread
    operator.send("resume", code=operator.code)
    assert client.read_flip() == ("1", "0 0")

    with monkeypatch.context() as broken:
        broken.setattr(local.store, "commit", lambda changes: 1 / 0)
        operator.send("extend", code=operator.code, seconds=1)
        client.wire.send(b"0 1")
        assert stage.wire().rest() == b""
        local.advance(100)
        assert not client.wire.unread
    assert client.read_flip() == ("1", "0 1")


def test_a_client_removed_before_the_start_gets_an_ending(local):
    stage = Stage(local, side=6)
    client, operator = stage.sit(), stage.operator()
    operator.send("kick", code=operator.code, player=operator.room["members"][0]["id"])
    assert (client.begin_turn(), client.winner, client.side) == ("-1", -1, 6)


def test_a_fault_in_the_first_view_ends_the_game(local, monkeypatch):
    monkeypatch.setattr(Memory, "view", lambda game, seat: 1 / 0)
    stage = Stage(local)
    assert play_out([stage.sit(), stage.sit()]) == -1


def test_native_players_take_the_numbers_that_are_left_and_can_play_again_at_once(local, deal):
    stage = Stage(local, players=3, side=2)
    early, client = stage.sit(), stage.sit()
    early.wire.close()
    local.advance(0)
    natives = [stage.native(), stage.native()]
    assert (client.id, client.begin_turn()) == ("1", "1")
    play_turn([client], ("0 0", "0 1"))
    client.begin_turn()
    assert client.scores == [0, 1, 0]
    play_turn([client], ("1 0", "1 1"))
    for native in natives:
        native.expect("update", lambda update: "result" in update)
        native.send("rematch", code=native.code)
    assert natives[0].expect("update")["view"]["scores"] == [0, 0]
    assert (client.begin_turn(), client.winner) == ("-1", 1)


@pytest.mark.parametrize("seed", range(40))
def test_the_client_can_follow_whatever_happens(local, deal, seed, caplog):
    rng = random.Random(seed)
    deal(rng.sample([1, 2, 3, 4] * 4, 16))
    stage = Stage(local, players=3)
    natives = [stage.native()]
    client = stage.sit()
    natives.append(stage.native())
    operator = stage.operator()
    members = [member["id"] for member in operator.room["members"]]

    def meddle():
        for native in natives:
            native.drain()
            while native.prompt and rng.random() < 0.8:
                native.answer(rng.choice(native.prompt["moves"]))
                native.drain()
        match rng.randrange(150):
            case 0:
                operator.send("abort", code=operator.code)
            case 1 | 2:
                operator.send("kick", code=operator.code, player=rng.choice(members))
            case 3 | 4:
                rng.choice(natives).send("resign", match=natives[0].update["match"])
            case 5 | 6 | 7:
                operator.send("pause", code=operator.code)
        if rng.random() < 0.3:
            operator.send("resume", code=operator.code)
        local.advance(PAUSE)

    client.wire.idle = meddle
    while client.begin_turn() != "-1":
        for _ in range(2):
            if client.turn != client.id:
                assert client.read_flip()[0] != "0"
                continue
            value = "0"
            while value == "0":
                meddle()
                local.advance(rng.choice([0] * 20 + [MOVE_SECONDS + 1]))
                assert not client.wire.unread, "items piled up while the client waited for its keyboard"
                value, _ = client.pick(rng.choice([client.recall(), client.recall(), "0 0"]))

    operator.drain()
    updates = [message for message in operator.heard if message["type"] == "update"]
    flipped = [event for update in updates for event in update["events"] if event["type"] == "flipped"]
    happened = [(str(event["value"]), "{} {}".format(*divmod(event["tile"], 4))) for event in flipped]
    told = [flip for flip in client.flips if flip[0] not in ("98", "99")]
    assert told == happened[: len(told)]
    assert not caplog.records


@pytest.mark.parametrize(
    ("reads", "tiles"),
    [
        ([b"1 2"], [6]),
        ([b"01 +2", b"-0 0_1", "1 2 junk ż".encode(), b"1\t 2", "١ ٢".encode()], [6, 1, 6, 6, 6]),
        ([b"1", b" ", b"2", b"\r\n", b"\n"], [6]),
        ([b"\xd9", b"\xa1 \xd9", b"\xa2"], [6]),
        ([b"1 2\n0 1\n3", b" 3"], [6, 1, 15]),
        ([b"1 "], []),
        ([b"1\n", b"7", b"hello", b"1 4", b"0 1"], [None, None, None, None, 1]),
    ],
)
def test_reads_are_cut_into_picks(reads, tiles):
    picks = Picks()
    for read in reads:
        picks.add(read, 4)
    assert [tile_of(pick, 4) for pick in iter(picks.take, None)] == tiles


@pytest.mark.parametrize("name", ["2p_win", "2p_tie", "3p_tie", "invalid_second_pick"])
def test_the_items_are_those_of_the_original_server(local, deal, recordings, name):
    lines = (recordings / "memory" / "recordings" / f"memory_{name}.jsonl").read_text().splitlines()
    frames = [json.loads(line) for line in lines]
    expected = {frame["conn"]: [] for frame in frames}
    picks, values = [], [0] * 16
    for frame in frames:
        if frame["dir"] == "c2s":
            picks.append((frame["conn"], frame["data"]))
        elif "hex" in frame:  # the same value, in the protocol that Python 3.7 reads
            expected[frame["conn"]].append(pickle.dumps(unpickle(bytes.fromhex(frame["hex"])), 3))
        else:
            heard = expected[frame["conn"]]
            heard.append(frame["data"].encode())
            if " " in frame["data"] and heard[-2] != b"0":
                values[tile_of(frame["data"], 4)] = int(heard[-2])
            elif " " in frame["data"] and frame["conn"] != picks[-1][0]:
                del heard[-2:]  # the original sends a refusal to everyone
    deal(values)
    stage = Stage(local, players=len(expected))
    wires = {conn: stage.wire() for conn in expected}
    for conn, pick in picks:
        local.advance(2)
        wires[conn].send(pick.encode())
    local.advance(2)
    assert {conn: list(wire.unread) for conn, wire in wires.items()} == expected
