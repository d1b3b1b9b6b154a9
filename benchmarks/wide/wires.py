"""Server CPU for each move on each game's own gateway, with the tests' clients in every seat."""

import random
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import tools
from benchmarks.figures import Figure
from benchmarks.servers import cpu_of
from tests.gateways import bomberman_wire, hangman_client, memory_client
from tests.support import tables
from tests.support.server import Server

Play = Callable[[], object]
Seated = Iterator[tuple[Any, Play]]
"""A server whose players have connected, and what plays their matches."""

_MEETINGS = 100


@contextmanager
def hosting(command: str) -> Iterator[Any]:
    tools.BUILT.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=tools.BUILT) as folder,
        closing(Server(Path(folder), command=["host", *command.split()])) as server,
    ):
        yield server


@contextmanager
def memory(seats: int, side: int) -> Seated:
    with hosting(f"memory {seats} {side} --memory-pause 0.001 --game-port 0") as server:
        clients = [memory_client.MemoryClient(memory_client.SocketWire(server)) for _ in range(seats)]
        yield server, partial(memory_client.play_out, clients)


@contextmanager
def hangman(secret: str) -> Seated:
    with hosting("hangman --game-port 0") as server:
        parlour = hangman_client.Parlour(server)
        pairs = [parlour.pair(secret) for _ in range(20)]
        yield server, lambda: [guesser.guess(letter) for _, guesser in pairs for letter in "abcdefg"]


@contextmanager
def nope(seats: int) -> Seated:
    with hosting("nope --move-pause 0") as server, ThreadPoolExecutor(seats) as threads:
        rows = tables.enrol(server, seats)
        wires = [tables.nope_wire(server, row) for row in rows]

        def play() -> None:
            tables.start_tournament(server, rows, game="nope", seats=seats, best_of=9)
            list(threads.map(lambda wire: wire.play_until("game:status", "of round 5"), wires))

        yield server, play


@contextmanager
def werewolf(seats: int) -> Seated:
    with hosting("werewolf") as server:
        deck = [1, 2, 7, 10, 11, 12, 13, 14, 3, 4, 5, 6, 8][: seats + 3]
        pages = tables.seat_pages(server, deck)

        def play() -> None:
            for seat, page in enumerate(pages):
                page.expect("NIGHT_END")
                page.send("VOTE", index=(seat + 1) % seats)
            pages[0].expect("GAME_RESULT")

        yield server, play


@contextmanager
def bomberman(seats: int, side: int, rounds: int) -> Seated:
    flags = f"-players {seats} -width {side} -height {side} -rounds {rounds} -mintimeout 0 -timeout 60"
    with hosting(f"bomberman {flags}") as server:
        arena, rng = bomberman_wire.Arena(server), random.Random(0)
        players = [arena.player() for _ in range(seats)]
        yield server, partial(bomberman_wire.play_out, players, lambda *_: rng.choice("wasdb"))


CASES = {
    "memory 4x4, 2": partial(memory, 2, 4),
    "memory 10x10, 8": partial(memory, 8, 10),
    "hangman, 8 letters": partial(hangman, "abcdefgh"),
    "hangman, 80 letters": partial(hangman, "abcdefgh" * 10),
    "nope 2": partial(nope, 2),
    "nope 6": partial(nope, 6),
    "werewolf 5": partial(werewolf, 5),
    "werewolf 10": partial(werewolf, 10),
    "bomberman 20x20, 2": partial(bomberman, 2, 20, 200),
    "bomberman 99x99, 16": partial(bomberman, 16, 99, 5),
}


def among_rooms(rooms: int) -> Figure:
    """Hangman's wire knows rooms only by name. Plain TCP, as a handshake would hide the rest."""
    with hosting("hangman --game-port 0 --no-rate-limits") as server:
        parlour = hangman_client.Parlour(server)
        for number in range(rooms + _MEETINGS):
            if number == rooms:
                cpu = cpu_of(server.process.pid)
            host, guest, name = parlour.player(tls=False), parlour.player(tls=False), f"room {number}"
            if (host.create(name), guest.rooms(), guest.join(name)) != ("200 OK", [name], "200 OK"):
                raise RuntimeError(f"two could not meet in {name}")
        cpu = cpu_of(server.process.pid) - cpu
    return Figure(f"hangman, among {rooms} rooms", cpu / _MEETINGS * 1e3, "ms", beside="for two to meet")


def measure() -> Iterator[Figure]:
    yield from map(among_rooms, (200, 2_000))
    for name, seated in CASES.items():
        with seated() as (server, play):
            commands = server.figures()["turnhall_commands_total"]
            cpu = cpu_of(server.process.pid)
            play()
            cpu = cpu_of(server.process.pid) - cpu
            commands = server.figures()["turnhall_commands_total"] - commands
        yield Figure(name, cpu / commands * 1e6, "µs", beside=f"each of {commands:.0f} moves and timeouts")
