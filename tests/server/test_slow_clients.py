"""Clients that do not read or that vanish, and stopping while they are there. With and without TLS."""

import json
import signal
import ssl
from contextlib import suppress

import pytest
from websockets.sync.client import connect

from tests.gateways.nope_clients import sign_up
from tests.support.client import Conversation
from tests.support.raw import SOCKET_IO, Raw, frame, head, poll_session
from tests.support.server import PATIENCE, wait_until
from tests.support.tls import Certificates

WEBSOCKETS = ("/ws", "/werewolf", SOCKET_IO + "websocket")
PINGS = frame(b"p" * 125, first=0x89) * 1000


@pytest.fixture(params=["plain", "tls"])
def flags(request, tmp_path):
    return Certificates(tmp_path, "127.0.0.1").flags if request.param == "tls" else ()


class Player(Conversation):
    """A client that behaves, with or without TLS."""

    def __init__(self, server):
        super().__init__()
        tls = ssl._create_unverified_context() if server.url.startswith("https") else None
        if tls:  # This client reads and writes on two threads, which TLS 1.3's session tickets can upset.
            tls.maximum_version = ssl.TLSVersion.TLSv1_2
        url = f"ws{server.url.removeprefix('http')}/ws"
        self.socket = connect(url, ssl=tls, proxy=None, max_queue=None, close_timeout=0.1).__enter__()
        self.send_text = self.socket.send
        server.close_later(self.socket)

    def receive(self):
        return json.loads(self.socket.recv(PATIENCE))


def held(server):
    return server.figures()["turnhall_held_bytes"]


def deaf(server, path):
    link = Raw(server, small_buffer=True)
    assert link.upgrade(path) == 101
    return link


def clog(server, links):
    """Until the kernel's buffers are full and the server itself holds output."""
    for link in links:
        link.send(PINGS * 40)
    wait_until(lambda: held(server) > 3_000_000 or not [link.send(PINGS) for link in links])


def test_a_socket_that_pings_and_never_reads_is_dropped_on_every_gateway(start_server, flags):
    server = start_server(*flags, limits={"UNSENT_BYTES": 200_000, "STUCK_SECONDS": 1000})
    for path in WEBSOCKETS:
        link = deaf(server, path)
        with pytest.raises(OSError) as ended:  # noqa: PT011, PT012
            for _ in range(200):
                link.send(PINGS)
        assert not isinstance(ended.value, TimeoutError)
    wait_until(lambda: server.figures()["turnhall_connections"] == 1)
    assert server.log == server.banner


def test_output_that_does_not_move_is_given_up(start_server):
    server = start_server(limits={"STUCK_SECONDS": 2})
    browser = Raw(server, small_buffer=True)
    size = len(server.get("/schema/openapi.json").content)
    for _ in range(5_000_000 // size // 30 + 1):
        browser.send(head("/schema/openapi.json") * 30)
        server.get("/healthz")
    socket = deaf(server, "/ws")
    for _ in range(40):
        socket.send(PINGS)
    wait_until(lambda: server.figures()["turnhall_connections"] == 1)
    assert server.log == server.banner


def test_when_all_together_hold_too_much_the_biggest_go(start_server):
    server = start_server(limits={"HELD_BYTES": 1_000_000, "STUCK_SECONDS": 1000})
    player = server.guest()
    small, big = deaf(server, "/ws"), deaf(server, SOCKET_IO + "websocket")
    small.send(frame(b" " * 60_000, first=0x01))
    big.send(frame(b"4", first=0x01))
    with suppress(OSError):
        big.send(frame(b"", first=0x00) * 200_000)
    big.rest()
    small.send(frame(b'{"type":"hello","name":"Small"}', first=0x80)).until(b"welcome")
    assert player.drain() == []


def test_watchers_that_vanish_in_the_midst_of_output_leave_nothing_in_the_log(start_server, flags):
    server = start_server(*flags, "--no-rate-limits")
    host = Player(server).hello(name="Host")
    host.ask("create", "room", game="memory")
    chatter = json.dumps([{"type": "chat", "code": host.code, "text": "hello"}] * 5)
    for _ in range(8):
        links = [deaf(server, "/ws") for _ in range(10)]
        for link in links:
            link.say("hello", name="Watcher").say("watch", code=host.code).until(b'"type":"room"')
        for link in links:
            host.send_text(chatter)
            link.say("ping").reset()
        host.drain()
    assert server.log == server.banner


def test_sigterm_ends_the_server_whatever_its_clients_do(start_server, tmp_path):
    server = start_server(*Certificates(tmp_path, "127.0.0.1").flags, limits={"UNSENT_BYTES": 100_000_000})
    first = Player(server).hello(name="Host")
    first.ask("create", "room", game="memory")
    for what in ("Hangman", "Memory", "Bomberman", "Bomberman spectators"):
        Raw(server, port=server.port_of(what))
    Raw(server, tls=False)
    Raw(server).get("/healthz")
    Raw(server).send(head("/api/auth/login", "POST", Content_Length=50) + b"{")
    poller = Raw(server)
    session = poll_session(poller, sign_up(server)["accessToken"])
    poller.send(head(session) * 5)
    for _ in range(3):
        Raw(server).send(head(session))
    watcher, *others = [deaf(server, path) for path in WEBSOCKETS]
    watcher.say("hello", name="Watcher").say("watch", code=first.code).until(b'"type":"room"')
    clog(server, [watcher, *others])
    watcher.socket.setblocking(False)
    with suppress(ssl.SSLError):  # it says goodbye to TLS, and keeps the connection
        watcher.socket.unwrap()
    for _ in range(20):
        first.ask("chat", "chat", code=first.code, text="hello")

    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(PATIENCE) == 0
    assert server.log == server.banner
    server.restart()
    assert Player(server).hello(token=first.token).expect("room")["code"] == first.code
