"""With a proxy in the environment, this machine is reached directly and any other through the proxy."""

import socket
import socketserver
import subprocess
import threading
from contextlib import suppress

import pytest

from tests.support.server import PATIENCE, TURNHALL, Server, environment, turnhall

FAR = "hall.example"


class Relay(socketserver.BaseRequestHandler):
    """Whatever is asked for, it leads to the test's server."""

    def handle(self):
        request = self.request.recv(65536)
        self.server.asked.append(request.split()[1].decode())
        with socket.create_connection(("127.0.0.1", self.server.hall.port)) as hall:
            if request.startswith(b"CONNECT"):
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                hall.sendall(request)
            threading.Thread(target=self.pump, args=(self.request, hall), daemon=True).start()
            self.pump(hall, self.request)

    def pump(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


@pytest.fixture(scope="module")
def module_server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server"), "--public-url", f"http://{FAR}")
    yield server
    server.close()


@pytest.fixture
def proxy(server):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads, proxy.hall, proxy.asked = True, server, []
        url = f"http://127.0.0.1:{proxy.server_address[1]}"
        proxy.variables = {"http_proxy": url, "https_proxy": url, "all_proxy": url, "no_proxy": ""}
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield proxy
        proxy.shutdown()


def use_every_client(url, variables):
    bot = turnhall(
        "bot", "house:strong", "--url", url, "--create", "nope", "--against", "random", **variables
    )
    assert (bot.returncode, "rank" in bot.stdout) == (0, True), bot.stderr
    assert "no finished match" in turnhall("replay", "nothing", "--url", url, **variables).stderr
    play = subprocess.run(
        [*TURNHALL, "play", url, "--name", "Ada"],
        input="",
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        env=environment(**variables),
    )
    assert "What now" in play.stdout, play.stderr


def test_loopback_is_not_sent_to_the_proxy(server, proxy):
    use_every_client(server.url, proxy.variables)
    assert proxy.asked == []


def test_another_machine_is_reached_through_the_proxy(proxy):
    use_every_client(f"http://{FAR}", proxy.variables)
    tunnels = [target for target in proxy.asked if not target.startswith(f"http://{FAR}/api/")]
    assert tunnels == [f"{FAR}:80"] * 2 != proxy.asked


def test_a_proxy_of_an_unknown_kind_is_named(proxy):
    variables = {name: url.replace("http:", "gopher:") for name, url in proxy.variables.items()}
    run = turnhall("replay", "nothing", "--url", FAR, **variables)
    assert run.stderr.startswith(f"Error: cannot use the system's proxy for http://{FAR}")


def test_each_way_to_name_this_machine_is_known():
    from turnhall.client.proxy import bypasses_proxy

    near = [
        "LocalHost",
        "localhost.",
        "a.localhost",
        "127.8.9.1",
        "[::1]",
        "[::ffff:127.0.0.1]",
        "0.0.0.0",
        "[::]",
    ]
    far = ["localhost.example", "mylocalhost", "127.0.0.1.example", "192.168.0.2", "[2001:db8::1]", "["]
    assert [host for host in near + far if bypasses_proxy(f"ws://{host}:4040/ws")] == near
