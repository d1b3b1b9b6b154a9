"""Two-player 6x6 Memory matches against servers on loopback, with one WebSocket for each player.

    with Load("turnhall") as load:
        load.seat(200, host_port, guest_port)  # the room is opened through the first
        moves = load.play(seconds=5)

Players are seated here and played in load.c, which has room for one Load at a time.
"""

import ctypes
import http.client
import json
from collections.abc import Iterator
from typing import Any, Self

from benchmarks import tools
from benchmarks.servers import HOST, PATIENCE, Kind
from benchmarks.wire import BINARY, Wire, guest

_DIALECTS: list[Kind] = ["turnhall", "boardgame.io", "colyseus"]
_WAVE = 100

Seat = tuple[Wire, bytes]
"""A connection, and the message that load.c needs for it."""


class Load:
    def __init__(self, kind: Kind, rematch: bool = True, game: str = "memory") -> None:
        """Without `rematch`, each table plays one match."""
        self.rooms: list[str] = []
        self._kind = kind
        self._game = game
        self._wires: list[Wire] = []
        self._c = ctypes.CDLL(str(tools.load_generator()))
        self._c.play.argtypes = ctypes.c_double, ctypes.c_double, ctypes.c_long
        self._c.begin(_DIALECTS.index(kind), rematch)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._c.end()
        for wire in self._wires:
            wire.socket.close()

    def seat(self, tables: int, port: int, guest_port: int | None = None) -> None:
        """Returns when every match has begun."""
        for first in range(0, tables, _WAVE):
            count = min(_WAVE, tables - first)
            if self._kind == "turnhall":
                seats = self._at_turnhall(count, port, guest_port or port)
            else:
                seat_two = self._at_colyseus if self._kind == "colyseus" else self._at_boardgameio
                web = http.client.HTTPConnection(HOST, port, timeout=PATIENCE)
                seats = (seat for _ in range(count) for seat in seat_two(web))
            for wire, message in seats:
                self._wires.append(wire)
                self._c.add(wire.socket.fileno(), message)
            self._c.await_openings()
            self._check()

    def play(self, seconds: float = PATIENCE, pace: float = 0, moves: int = 2**62) -> int:
        """Returns how many moves were made. It stops at either limit, or when all matches are over.

        `pace` is moves a second in all. Without it, each table moves as soon as it can.
        """
        self._c.play(seconds, pace, moves)
        self._check()
        if not (made := ctypes.c_long.in_dll(self._c, "moves").value):
            raise RuntimeError(f"{self._kind} has taken no move")
        return made

    def latencies(self) -> list[float]:
        """For each move of the last `play`: seconds from when it was due until both had its update."""
        count = ctypes.c_long.in_dll(self._c, "timed").value
        return list((ctypes.c_double * count).in_dll(self._c, "latencies"))

    def _check(self) -> None:
        if problem := ctypes.c_char_p.in_dll(self._c, "problem").value:
            raise RuntimeError(f"{self._kind}: {problem.decode()}")

    def _at_turnhall(self, tables: int, port: int, guest_port: int) -> Iterator[Seat]:
        terms = {"game": self._game, "seats": 2, "options": {"side": 6, "move_seconds": 600}}
        for host in [guest(port).request("create", **terms, auto_start=True) for _ in range(tables)]:
            code = host.reply("room")["code"]
            self.rooms.append(code)
            rematch = json.dumps({"type": "rematch", "code": code}).encode()
            yield host, rematch
            yield guest(guest_port).request("join", code=code), rematch

    def _at_colyseus(self, web: http.client.HTTPConnection) -> Iterator[Seat]:
        path = "/matchmake/create/memory"
        for _ in range(2):
            seated = _post(web, path)
            path = f"/matchmake/joinById/{seated['roomId']}"
            wire = Wire(web.port, "/{processId}/{roomId}?sessionId={sessionId}".format_map(seated))
            wire.expect(b"\x0a")  # joined, which the client confirms
            yield wire.send(b"\x0a", BINARY), b"\x0d\xa4flip%c"

    def _at_boardgameio(self, web: http.client.HTTPConnection) -> Iterator[Seat]:
        room = _post(web, "/games/memory/create", numPlayers=2)["matchID"]
        for seat in "01":
            key = _post(web, f"/games/memory/{room}/join", playerID=seat, playerName="p")["playerCredentials"]
            wire = Wire(web.port, "/socket.io/?EIO=4&transport=websocket")
            wire.expect(b"0")
            wire.send(b"40/memory,").expect(b"40")
            wire.send(f'42/memory,["sync","{room}","{seat}","{key}",2]'.encode()).expect(b'["sync"')
            payload = f'{{"type":"flip","args":[%d],"playerID":"{seat}","credentials":"{key}"}}'
            flip = f'42/memory,["update",{{"type":"MAKE_MOVE","payload":{payload}}},%d,"{room}","{seat}"]'
            yield wire, flip.encode()


def _post(web: http.client.HTTPConnection, path: str, **body: Any) -> Any:
    web.request("POST", path, json.dumps(body).encode(), {"Content-Type": "application/json"})
    return json.load(web.getresponse())
