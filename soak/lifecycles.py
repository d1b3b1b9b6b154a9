"""Takes rooms through every kind of life on a real server, and checks that it does not grow."""

import itertools
import queue
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from ipaddress import IPv4Address
from pathlib import Path

import click

from tests.gateways.bomberman_wire import Arena
from tests.gateways.memory_client import SocketWire
from tests.support import tables
from tests.support.client import Client
from tests.support.crowd import LONG, TABLES
from tests.support.server import PATIENCE, Server, wait_until

FLAGS = ("--absence-seconds", 0.2, "--nope-move-pause", 0, "--memory-pause", 0.001)
COUNTS = ("turnhall_connections", "turnhall_tasks", "process_open_fds")
MEMORY = "process_resident_memory_bytes"
BYTES_FOR_A_ROOM = 50
"""Growth that passes for the allocator's noise. A room that left only its code behind would cost more."""
WORKERS = 16
ROUND = 500
"""Rooms: one on each game's own wire, and the rest native."""
LINGER_SECONDS = 30
"""Socket.IO's library keeps a closed session's task until its next ping was due."""


def played_out(host, regular, _game):
    host.ask("create", "room", game="memory", seats=2, options={"side": 2}, auto_start=True)
    regular.ask("join", "update", code=host.code)
    host.expect("update")
    while "result" not in host.update:
        mover, other = (host, regular) if host.prompt else (regular, host)
        mover.move(random.choice(mover.prompt["moves"]))
        other.expect("update")
    for client in (regular, host):
        client.ask("leave", "left", code=client.code)


def never_joined(host, _regular, game):
    host.ask("create", "room", game=game, password="right")
    assert host.refused("join", code="AAAAA")["code"] == "no_such_room"
    assert host.refused("create", game=game, options={"no": "such"})["code"] == "bad_options"


def join_refused(host, regular, game):
    regular.ask("create", "room", game=game, password="right")
    assert host.refused("join", code=regular.code, password="wrong")["code"] == "wrong_password"
    host.ask("join", "room", code=regular.code, password="right")
    regular.send("kick", code=regular.code, player=host.id)
    host.expect("left")
    host.refused("join", code=regular.code, password="right")
    regular.ask("leave", "left", code=regular.code)


def left_to_house_bots(host, regular, game):
    """With a clock running, and a watcher who stays until the room closes."""
    seats, options = TABLES[game]
    options = options | {"move_seconds": LONG}
    host.ask("create", "room", game=game, seats=seats, options=options, auto_start=True)
    regular.ask("watch", "room", code=host.code)
    for _ in range(seats - 1):
        host.send("add_bot", code=host.code, level="random")
    host.ask("chat", "chat", code=host.code, text="good luck")
    host.ask("leave", "left", code=host.code)
    regular.expect("left")


def abandoned_in_a_pause(host, _regular, _game):
    host.ask("create", "update", game="memory", seats=1, auto_start=True)
    host.ask("pause", "update", code=host.code)


LIVES = played_out, never_joined, join_refused, left_to_house_bots, abandoned_in_a_pause


class Visits:
    """Guests from ever new loopback addresses live each life once, with regulars who stay for many."""

    def __init__(self, server):
        self.server = server
        self.residents = server.figures()["turnhall_players"]
        self._numbers = itertools.count(1)
        self._regulars = queue.SimpleQueue()
        self._accounts = tables.enrol(server, 2)

    def run(self, rooms, round_size=ROUND):
        guests = round_size // len(LIVES) - 1
        with ExitStack() as stack, ThreadPoolExecutor(WORKERS) as pool:
            for _ in range(WORKERS):
                self._regulars.put(stack.enter_context(self._guest()))
            for _ in range(rooms // round_size):
                visits = pool.map(self._visit, itertools.islice(itertools.cycle(TABLES), guests))
                self._wires()
                list(visits)
                self.server.close_clients()
        self._regulars = queue.SimpleQueue()

    def at_rest(self):
        self.server.wait_until_empty(self.residents)

        def alone():
            figures = self.server.figures()
            return figures["turnhall_connections"] == 1 and figures

        return wait_until(alone, "connections to close")

    def _guest(self):
        address = str(IPv4Address("127.1.0.0") + next(self._numbers))
        client = Client(f"ws://127.0.0.1:{self.server.port}/ws", source_address=(address, 0))
        return closing(client.hello(name="Guest"))

    def _visit(self, game):
        regular = self._regulars.get(timeout=PATIENCE)
        with self._guest() as host:
            for life in LIVES:
                life(host, regular, game)
        regular.heard.clear()
        regular.frames.clear()
        self._regulars.put(regular)

    def _wires(self):
        """One room on each game's own wire, whose clients crash."""
        server = self.server
        playing = [
            tables.HangmanTable(server, LONG),
            tables.WerewolfTable(server, LONG),
            tables.NopeTable(server, LONG, rows=self._accounts),
        ]
        for table in playing:
            table.send()
            table.confirm()
            table.clear()
        memory, bomberman = SocketWire(server), Arena(server).player()
        memory.read("ID")
        tables.reset(memory.socket)
        bomberman.close()


def grown(earlier, later):
    return [
        f"{name} rose from {earlier[name]} to {later[name]}" for name in COUNTS if later[name] > earlier[name]
    ]


@click.command(help=__doc__)
@click.option("--rooms", default=100_000, show_default=True, type=click.IntRange(10 * ROUND))
def main(rooms):
    began, samples = time.monotonic(), []
    with tempfile.TemporaryDirectory() as folder, closing(Server(Path(folder), *FLAGS)) as server:
        visits = Visits(server)
        print("   rooms  seconds     MiB  tasks  descriptors")
        for tenth in range(1, 11):
            visits.run(rooms // 10)
            if tenth in (1, 10):
                time.sleep(LINGER_SECONDS)
            samples.append(now := visits.at_rest())
            print(
                f"{rooms * tenth // 10:8} {time.monotonic() - began:8.0f} {now[MEMORY] / 2**20:7.1f}"
                f" {now['turnhall_tasks']:6.0f} {now['process_open_fds']:12.0f}",
                flush=True,
            )
        logged = server.log.removeprefix(server.banner)
    problems = grown(samples[0], samples[-1]) + ([f"logged: {logged[:2000]}"] if logged else [])
    growth = (samples[-1][MEMORY] - samples[4][MEMORY]) / (rooms / 2)
    print(f"Over the second half, memory changed by {growth:.0f} bytes a room.")
    if growth > BYTES_FOR_A_ROOM:
        problems.append("Memory has not levelled off.")
    print("\n".join(problems) or "Memory, tasks and descriptors have levelled off.")
    raise SystemExit(bool(problems))


if __name__ == "__main__":
    main()
