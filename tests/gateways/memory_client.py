"""A client that follows the original's script, and two wires for it to run on."""

import io
import pickle
import re
import socket
from collections import deque
from contextlib import suppress
from itertools import product

from tests.support.server import PATIENCE

READ_BYTES = 4096
_FORMS = {
    "ID": rb"\d",
    "SIDE": rb"10|[2468]",
    "TURN": rb"-1|\d",
    "VALUE": rb"\d+(?=\d \d)",
    "COORD": rb"\d \d",
    "WINNER": rb"-1|\d",
}


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module, name):
        raise AssertionError(f"only lists and strings may be sent, not {module}.{name}")


def unpickle(item):
    stream = io.BytesIO(item)
    value = _PlainUnpickler(stream).load()
    assert stream.read() == b"", "two items in one read"
    return value


class SocketWire:
    """Finds the end of an item from its form, so that a busy machine cannot put it out of step."""

    def __init__(self, server):
        self.socket = socket.create_connection(("127.0.0.1", server.port_of("Memory")), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._unread = b""

    def read(self, kind):
        while not (end := self._end_of(kind)):
            more = self.socket.recv(READ_BYTES)
            assert more, f"closed before {kind}, after {self._unread}"
            self._unread += more
        item, self._unread = self._unread[:end], self._unread[end:]
        return item

    def _end_of(self, kind):
        if kind in _FORMS:
            found = re.match(_FORMS[kind], self._unread)
            return found and found.end()
        stream = io.BytesIO(self._unread)
        with suppress(EOFError, pickle.UnpicklingError):
            _PlainUnpickler(stream).load()
            return stream.tell()

    def send(self, data):
        self.socket.sendall(data)

    def rest(self):
        """All that comes before the server closes."""
        with suppress(ConnectionResetError):
            while more := self.socket.recv(READ_BYTES):
                self._unread += more
        return self._unread

    def close(self):
        self.socket.close()


class LocalWire:
    """The transport of a link in this process. Each write is one read, as the original needs."""

    def __init__(self, loop, protocol):
        self.written = []
        self.unread = deque()
        self.closed = False
        self._loop, self._protocol = loop, protocol
        protocol.connection_made(self)
        loop.advance()

    def write(self, data):
        self.written.append((self._loop.now, data))
        self.unread.append(data)

    def close(self):
        if not self.closed:
            self.closed = True
            self._loop.call_soon(self._protocol.connection_lost, None)

    abort = close

    def get_extra_info(self, name):
        return self if name == "socket" else None

    def get_write_buffer_size(self):
        return 0

    def setsockopt(self, *option):
        pass

    def set_write_buffer_limits(self, high):
        pass

    def idle(self):
        self._loop.advance(0.05)

    def read(self, kind):
        deadline = self._loop.now + 3600
        while not self.unread:
            assert not self.closed, f"closed before {kind}"
            assert self._loop.now < deadline, f"{kind} never came"
            self.idle()
        return self.unread.popleft()

    def send(self, data):
        self._protocol.data_received(data)

    def rest(self):
        self._loop.advance()
        assert self.closed
        return b"".join(self.unread)


class MemoryClient:
    def __init__(self, wire):
        self.wire = wire
        self.seen = {}
        self.flips = []
        self.winner = None
        self.id = self.text("ID")

    def text(self, kind):
        return self.wire.read(kind).decode()

    def begin_turn(self):
        """Returns TURN. At the end of the game, also reads the winner and sees the server close."""
        self.board = unpickle(self.wire.read("BOARD"))
        self.side = int(self.text("SIDE"))
        self.score = unpickle(self.wire.read("SCORE"))
        self.turn = self.text("TURN")
        assert len({id(row) for row in self.board}) == self.side
        assert {cell for row in self.board for cell in row} <= {"?", "-"}
        assert int(self.turn) in range(-1, len(self.scores))
        if self.turn == "-1":
            self.winner = int(self.text("WINNER"))
            assert self.wire.rest() == b""
        return self.turn

    @property
    def scores(self):
        return [int(pairs) for pairs in re.findall(r"Jogador \d: (\d+)", self.score)]

    @property
    def hidden(self):
        places = product(range(self.side), repeat=2)
        return [f"{row} {column}" for row, column in places if self.board[row][column] == "?"]

    def read_flip(self):
        value, coord = self.text("VALUE"), self.text("COORD")
        if value != "0":
            self.board[int(coord[0])][int(coord[2])] = self.seen[coord] = value
            self.flips.append((value, coord))
        return value, coord

    def pick(self, text):
        self.wire.send(text.encode())
        return self.read_flip()

    def recall(self):
        """A good pick, for one who forgets nothing."""
        hidden = self.hidden
        known = [place for place in hidden if place in self.seen]
        face_up = [cell for row in self.board for cell in row if cell not in "?-"]
        values = [self.seen[place] for place in known]
        wanted = face_up or [value for value in values if values.count(value) > 1]
        matching = [place for place in known if self.seen[place] in wanted[:1]]
        return (matching or [place for place in hidden if place not in known] or hidden or ["0 0"])[0]


def play_turn(clients, picks=None):
    """One turn that all have begun. Without `picks`, the mover plays well."""
    for index in range(2):
        for client in clients:
            if client.id == client.turn:
                client.wire.send((picks[index] if picks else client.recall()).encode())
        (flip,) = {client.read_flip() for client in clients}
        assert flip[0] != "0"


def begin_turn(clients):
    (turn,) = {client.begin_turn() for client in clients}
    return turn


def play_out(clients):
    """Returns the winner, on which all must agree."""
    while begin_turn(clients) != "-1":
        play_turn(clients)
    ((winner, _),) = {(client.winner, client.score) for client in clients}
    return winner
