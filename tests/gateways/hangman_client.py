"""A WISIELEC client that reads as the original does, and knows nothing of the product's own code."""

import itertools
import socket
import ssl
import struct

import pytest

from tests.support.server import PATIENCE, Server

END = b"\r\n\r\n"
NEXT_GAME = b"WISIELEC\r\nNEXTGAME" + END

_numbers = itertools.count()


def frame(text):
    """The message whose lines are separated by bars here."""
    return f"WISIELEC|{text}".replace("|", "\r\n").encode() + END


def fresh_name():
    return f"room {next(_numbers)}"


def client_context(folder):
    context = ssl.create_default_context()
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    context.load_verify_locations(folder / "server.crt")
    context.load_cert_chain(folder / "client.crt", folder / "client.key")
    return context


class Wisielec:
    """Over TLS, where each read of 1024 bytes must be one whole message."""

    def __init__(self, connection):
        self.socket = connection
        self.id = None

    def read(self):
        data = self.socket.recv(1024)
        assert data.endswith(END), f"the original would throw away {data!r}"
        return data

    def hear(self):
        """The lines of the next message, joined by bars."""
        data = self.read()
        if data.endswith(END + NEXT_GAME):
            return self._lines(data.removesuffix(NEXT_GAME)) + " +NEXTGAME"
        return self._lines(data)

    def _lines(self, data):
        assert data.startswith(b"WISIELEC\r\n"), data
        assert data.count(END) == 1, f"the original would lose the second message of {data!r}"
        text = data[10:-4].decode().replace("\r\n", "|")
        return text.replace(self.id, "ME") if self.id else text

    def request(self, text):
        return frame(f"SESSIONID: {self.id}|{text}")

    def say(self, text):
        self.socket.sendall(self.request(text))

    def ask(self, text):
        self.say(text)
        return self.hear()

    def greet(self):
        self.socket.sendall(frame("HELLO"))
        greeting, _, self.id = self.hear().rpartition(" ")
        assert greeting == "HELLO| SESSIONID:"
        return self

    def rooms(self):
        """This also shows that no other message was on its way."""
        answer = self.ask("ROOMLIST")
        assert answer.startswith("LISTOFROOMS: "), answer
        return answer.split("LISTOFROOMS: ")[1].split(",")[:-1]

    def create(self, name, password="pw"):
        return self.ask(f"CREATE|NAME: {name}|PASSWORD: {password}")

    def join(self, name, password="pw"):
        return self.ask(f"JOIN|NAME: {name}|PASSWORD: {password}")

    def await_guest(self):
        assert "223 NEWPLAYER" in self.hear()

    def await_round(self):
        assert self.hear() == "STARTGAME"
        roles = self.hear()
        assert roles.startswith("200 OK|SESSIONID: ")
        return "setter" if roles.endswith(": ME") else "guesser"

    def set(self, secret):
        return self.ask(f"SETGAMEKEY|GAMEKEY: {secret}")

    def guess(self, letter):
        return self.ask(f"PLAY|LETTER: {letter}")

    def vote(self, value):
        return self.ask(f"WANTNEXT|VALUE: {value}")

    def is_closed(self):
        try:
            return self.socket.recv(1024) == b""
        except ConnectionResetError:
            return True

    def reset(self):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.socket.close()


class PlainWisielec(Wisielec):
    """Plain TCP has no records, so this one buffers."""

    unread = b""

    def read(self):
        while END not in self.unread:
            data = self.socket.recv(1024)
            assert data, f"closed after {self.unread!r}"
            self.unread += data
        message, _, self.unread = self.unread.partition(END)
        return message + END


class Parlour:
    """Connects clients to one server, and closes them all."""

    def __init__(self, server):
        self.server = server
        self.port = server.port_of("Hangman")
        self.context = client_context(server.data / "hangman-client")
        self.opened = []

    def connect(self, tls=True):
        connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            connection = self.context.wrap_socket(connection, server_hostname="127.0.0.1")
        self.opened.append(connection)
        return (Wisielec if tls else PlainWisielec)(connection)

    def player(self, tls=True):
        return self.connect(tls).greet()

    def native(self):
        self.opened.append(self.server.guest("Native"))
        return self.opened[-1]

    def pair(self, secret=None, name=None):
        """A setter and a guesser, at the start of a round or after its secret."""
        host, guest, name = self.player(), self.player(), name or fresh_name()
        assert host.create(name) == guest.join(name) == "200 OK"
        host.await_guest()
        assert (host.await_round(), guest.await_round()) == ("setter", "guesser")
        if secret:
            assert host.set(secret).startswith("200 OK|GAMEKEY: ")
            assert "|PLAY|" in guest.hear()
        return host, guest

    def native_room(self, name=None, **fields):
        """Its host. A room outlasts its host's connection, so it is left at the end."""
        host = self.native()
        host.ask("create", "room", game="hangman", name=name or fresh_name(), **fields)
        return host

    def close(self):
        for opened in self.opened:
            if getattr(opened, "room", None):
                opened.send("leave", code=opened.code)
                opened.drain()
            opened.close()


@pytest.fixture(scope="module")
def hangman_server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server"), "--game-port", 0, command=("host", "hangman"))
    yield server
    server.close()


@pytest.fixture
def parlour(hangman_server):
    """No test may make the server log anything."""
    logged, parlour = len(hangman_server.log), Parlour(hangman_server)
    yield parlour
    parlour.close()
    witness = parlour.player()
    witness.rooms()
    witness.socket.close()
    assert hangman_server.log[logged:] == ""
