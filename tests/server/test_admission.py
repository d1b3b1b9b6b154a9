"""Limits on connections and requests, on every way in. Servers here run with lowered limits."""

import json
import resource
import select
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.gateways.nope_clients import sign_up
from tests.support.raw import SOCKET_IO, Raw, frame, head, poll_session
from tests.support.server import PATIENCE, Server, wait_until

TCP_PORTS = ("Hangman", "Memory", "Bomberman", "Bomberman spectators")
WEBSOCKETS = ("/ws", "/werewolf", SOCKET_IO + "websocket")
GREETING = b"WISIELEC\r\nHELLO\r\n\r\n"
FEW = {"CONNECTIONS": 40, "CONNECTIONS_FROM_ONE_ADDRESS": 10}
SPARSE = {
    "NEW_CONNECTIONS": 30,
    "NEW_CONNECTIONS_PER_SECOND": 0,
    "HTTP_REQUESTS": 50,
    "HTTP_REQUESTS_PER_SECOND": 0,
}


def connections(server):
    """Less the one that asks."""
    return server.figures()["turnhall_connections"] - 1


@pytest.fixture(scope="module")
def module_server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"), "--proxy", "127.0.0.1", limits=FEW)
    yield running
    running.close()


@pytest.fixture(scope="module")
def frugal(tmp_path_factory):
    """Its allowances never refill, so each test has addresses of its own."""
    running = Server(tmp_path_factory.mktemp("server"), limits=SPARSE)
    yield running
    running.close()


@pytest.fixture
def server(server):
    yield server
    server.close_clients()
    wait_until(lambda: connections(server) == 0, "every connection to be released")


def served(server, source, count):
    links = [Raw(server, source) for _ in range(count)]
    assert [link.upgrade() for link in links] == [101] * count
    return links


def test_every_way_in_counts_against_one_address_and_no_other(server):
    source = "127.0.1.1"
    links = [Raw(server, source, server.port_of(what)) for what in TCP_PORTS]
    assert [Raw(server, source).upgrade(path) for path in WEBSOCKETS] == [101] * 3  # Socket.IO's is two
    served(server, source, 2)
    wait_until(lambda: connections(server) == 10)

    for path in WEBSOCKETS:
        assert (late := Raw(server, source)).upgrade(path) == 429
        assert "too many open connections from your address" in late.detail
    assert (late := Raw(server, source)).post("/api/qr", b" " * 200_000) == 429
    assert late.headers["retry-after"]
    for what in TCP_PORTS:
        said = Raw(server, source, server.port_of(what)).rest()
        assert said.endswith(b"the player limit is reached.\n") if what == "Bomberman" else said == b""
    assert Raw(server, "127.0.1.2").get("/healthz") == 200

    for link in links:
        link.reset()
    wait_until(lambda: Raw(server, source).upgrade() == 101)


def test_a_full_server_says_so_and_its_players_play_on(server):
    first, _ = server.table("memory")
    for number in range(1, 5):
        links = served(server, f"127.0.2.{number}", 10 if number > 1 else 7)
    last = wait_until(lambda: (link := Raw(server, "127.0.2.5")).upgrade() == 101 and link)
    assert (late := Raw(server, "127.0.2.9")).get("/healthz") == 503
    assert "the server has too many connections" in late.detail
    first.move(0)
    for link in (last, *links):
        link.close()
    wait_until(lambda: server.get("/healthz").is_success)


def test_an_address_that_keeps_reconnecting_is_refused(frugal):
    server = frugal
    for _ in range(30):
        link = Raw(server, "127.0.3.1")
        assert link.get("/healthz", Connection="close") == 200
        link.rest()
    assert (late := Raw(server, "127.0.3.1")).get("/healthz") == 429
    assert "too many new connections" in late.detail


def test_requests_are_limited_except_those_of_a_logged_in_polling_session(frugal):
    server = frugal
    link = Raw(server, "127.0.4.1")
    stranger, player = poll_session(link), poll_session(link, sign_up(server)["accessToken"])
    assert [link.get("/healthz") for _ in range(48)] == [200] * 47 + [429]
    assert "too many requests from your address" in link.detail
    assert Raw(server, "127.0.4.1").post(stranger, b"3") == 429
    assert Raw(server, "127.0.4.1").get("/api/games?" + player.partition("?")[2]) == 429
    for _ in range(60):  # each on a new connection, as Node's client sends them
        link = Raw(server, "127.0.4.1")
        assert link.post(player, b'421["tournament:leave"]', Connection="close") == 200
        link.rest()


def test_polling_sessions_count_as_connections(server):
    link = Raw(server, "127.0.5.1")
    sessions = [poll_session(link) for _ in range(9)]
    assert link.get(SOCKET_IO + "polling") == 429
    assert "too many open connections" in link.detail
    for session in sessions:
        assert link.post(session, b"1") == 200


def test_a_socket_io_upgrade_with_no_room_for_its_session_is_told_so(server):
    served(server, "127.0.7.1", 9)
    assert (late := Raw(server, "127.0.7.1")).upgrade(SOCKET_IO + "websocket") == 429
    assert "too many open connections" in late.detail


def test_a_proxys_clients_are_counted_apart_and_ipv6_by_its_network(server):
    def upgrade(forwarded):
        return Raw(server).upgrade(X_Forwarded_For=forwarded)

    assert [upgrade(f"2001:db8:0:1::{number}") for number in range(11)] == [101] * 10 + [429]
    assert upgrade("192.0.2.1, [2001:db8:0:1::99]:4711, 127.0.0.1") == 429
    assert upgrade("2001:db8:0:2::1") == 101
    assert [upgrade("192.0.2.7") for _ in range(10)] == [101] * 10
    assert upgrade("::ffff:192.0.2.7") == 429


def test_logins_are_throttled_by_the_true_address(server):
    login = sign_up(server)["user"]["username"]

    def log_in(forwarded, password):
        body = json.dumps({"username": login, "password": password}).encode()
        return Raw(server).post("/api/auth/login", body, X_Forwarded_For=forwarded, Connection="close")

    assert [log_in(f"2001:db8:1::{number}", "wrong") for number in range(11)] == [401] * 10 + [429]
    assert log_in("2001:db8:2::1", "secret-word") == 200


@pytest.mark.parametrize(
    "request_",
    [
        head("/" + "x" * 20_000),
        head("/ws", Cookie="x" * 16_000),
        head("/", **{f"X{number}": "y" for number in range(3000)}),
        b"GET / HTTP/1.1\r\nEndless: " + b"x" * 1_000_000,
        head("/api/qr", "POST", Transfer_Encoding="chunked") + b"0\r\nTrailer: " + b"x" * 1_000_000,
    ],
    ids=["target", "header", "headers", "endless", "trailer"],
)
def test_a_long_head_is_refused(server, request_):
    assert (link := Raw(server)).send(request_).answer() == 431
    assert "at most 16000 bytes" in link.detail


def test_what_is_not_http_or_a_packet_is_refused_without_a_line_in_the_log(server):
    assert Raw(server).send(b"\x16\x03\x01 hello\r\n\r\n").answer() == 400
    for bad in (frame(b"\xff"), frame(b"x"), frame(b"4", first=0x83)):
        link = Raw(server)
        assert link.upgrade(SOCKET_IO + "websocket") == 101
        link.send(bad).rest()


def test_a_short_pipeline_is_served_and_a_long_one_cut_off(server):
    heard = Raw(server).send(head("/healthz") * 9 + head("/healthz", Connection="close")).rest()
    assert heard.count(b"200 OK") == 10
    assert Raw(server).send(head("/healthz") * 1000).rest() == b""
    for _ in range(5):
        Raw(server).send(head("/static/index.html") * 20).reset()


def test_a_socket_io_post_may_be_chunked_and_hold_many_packets(server):
    link = Raw(server)
    session = poll_session(link, sign_up(server)["accessToken"])
    body = b"\x1e".join(b'42%d["tournament:leave"]' % number for number in range(20))
    chunks = b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
    assert link.send(head(session, "POST", Transfer_Encoding="chunked") + chunks).answer() == 200
    wait_until(lambda: link.get(session) == 200 and b"4319[" in link.body)
    link.post(session, b"1")


def test_a_socket_io_post_that_is_cut_short_or_too_long_does_nothing(server):
    link = Raw(server)
    session = poll_session(link, sign_up(server)["accessToken"])
    cut_short = Raw(server).send(head(session, "POST", Content_Length=9) + b"1")  # alone, that is a goodbye
    assert server.get("/healthz").is_success
    cut_short.close()
    assert (long := Raw(server)).post(session, b"1" * (2**20 + 1)) == 413
    assert "at most 1048576 bytes" in long.detail
    assert link.post(session, b"1") == 200


def test_only_so_many_polls_wait_in_one_session(frugal):
    session = poll_session(Raw(frugal, "127.0.6.1"))
    polls = [Raw(frugal, "127.0.6.1").send(head(session)) for _ in range(9)]
    (answered,), _, _ = select.select([poll.socket for poll in polls], [], [], PATIENCE)
    (refused,) = [poll for poll in polls if poll.socket is answered]
    assert refused.answer() == 429


def test_what_never_gets_to_the_point_is_closed(start_server):
    server = start_server(limits={"OPENING_SECONDS": 3, "HELLO_SECONDS": 3})
    player = server.guest()
    silent, half_head = Raw(server), Raw(server).send(b"GET / HT")
    half_body = Raw(server).send(head("/api/qr", "POST", Content_Length=50) + b"{")
    (blank := Raw(server)).get("/healthz")
    blank.send(b"\r\n")  # which stops uvicorn's own timer
    sockets = [Raw(server) for _ in WEBSOCKETS]
    assert [link.upgrade(path) for link, path in zip(sockets, WEBSOCKETS, strict=True)] == [101] * 3
    polled = poll_session(Raw(server))
    hangman = Raw(server, port=server.port_of("Hangman")).send(b"W")
    greeted = Raw(server, port=server.port_of("Hangman")).send(GREETING)
    assert server.get("/api/games").is_success  # the half body holds nobody up
    assert Raw(server).post("/api/qr", b'{"text":"x"}') == 200

    assert (half_head.answer(), half_body.answer()) == (408, 408)
    assert silent.rest() == blank.rest() == hangman.rest() == b""
    assert all(b"no hello within 3 s" in link.rest() for link in sockets[:2])
    sockets[2].until(b"\x88")
    sockets[2].close()
    wait_until(lambda: connections(server) == 2)
    assert Raw(server).post(polled, b"3") == 400
    assert greeted.until(b"SESSIONID")
    assert player.drain() == []
    assert server.log == server.banner


def test_a_class_behind_one_address_meets_no_limit(start_server):
    server = start_server()
    links = [Raw(server) for _ in range(60 * 6)]
    assert {Raw(server).upgrade() for _ in range(60 * 3)} == {101}
    for link in links:  # 84 requests for each person
        link.send(head("/api/site") * 12 + head("/api/tournaments") + head("/healthz", Connection="close"))
    assert [link.rest().count(b"HTTP/1.1 200") for link in links] == [14] * len(links)
    tables = [server.table("memory") for _ in range(30)]
    for first, _ in tables:
        first.move(0)
    assert server.figures()["turnhall_turned_away"] == 0
    assert "turnhall_refusals_total{" not in server.metrics()


def test_one_address_guessing_at_many_names_does_not_hold_up_the_log_in_of_another(start_server):
    server = start_server(limits={"COSTLY_REQUESTS_WAITING": 50})

    def log_in(link, name):
        body = json.dumps({"username": name, "password": "a guess"}).encode()
        link.send(head("/api/auth/login", "POST", Content_Length=len(body)) + body)
        return link

    other = Raw(server)
    flood = [log_in(Raw(server, "127.0.0.2"), f"name {number}") for number in range(100)]
    while flood.pop().answer() != 429:
        pass
    assert log_in(other, "ada").answer() == 401
    answered, _, _ = select.select([link.socket for link in flood], [], [], 0)
    assert len(answered) < len(flood)


def test_costly_requests_wait_their_turn_and_only_so_many(start_server):
    server = start_server(limits={"COSTLY_REQUESTS_WAITING": 20})
    body = json.dumps({"text": "x" * 600}).encode()
    flood = [Raw(server, "127.0.0.2") for _ in range(40)]
    other = Raw(server)
    assert other.get("/healthz") == 200
    for link in flood:
        link.send(head("/api/qr", "POST", Content_Length=len(body)) + body)
    order = []
    with ThreadPoolExecutor(len(flood)) as threads:
        for link in flood:
            threads.submit(lambda link=link: order.append(link.answer()))
        wait_until(lambda: 429 in order)
        assert other.get("/api/matches") == 200
        served_before = order.count(200)
    assert served_before < 21 <= order.count(200) < 40


def test_without_rate_limits_only_the_total_counts_and_descriptors_bound_it(start_server, monkeypatch):
    popen = subprocess.Popen

    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 200))

    monkeypatch.setattr(subprocess, "Popen", lambda *args, **more: popen(*args, **more, preexec_fn=few_files))
    server = start_server(
        "--no-rate-limits", limits=SPARSE | {"CONNECTIONS": 1000, "CONNECTIONS_FROM_ONE_ADDRESS": 150}
    )
    assert "Only 200 files may be open, which allows 150 connections" in server.log
    wait_until(lambda: connections(server) == 0)
    statuses = [Raw(server).upgrade() for _ in range(155)]
    assert set(statuses) == {101, 503}
    assert 148 <= statuses.count(101) <= 150
