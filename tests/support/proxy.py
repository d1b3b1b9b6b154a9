"""Reverse proxies that serve a port under a sub-path, and nothing outside it."""

import re
import shutil
import socket
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.server import wait_until

EXAMPLE = Path(__file__).parents[2] / "examples" / "deploy" / "nginx.conf"


def wait_for_nginx(process, port, log):
    def listening():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_until(listening, "nginx")


@contextmanager
def sub_path_proxy(port, prefix):
    request_line = re.compile(rb"^(GET|POST|DELETE) (?:%b(/\S*)|\S+) HTTP" % prefix.encode())

    def strip_prefix(data):
        return request_line.sub(
            lambda found: b"%b %b HTTP" % (found[1], found[2] or b"/outside-the-prefix"), data
        )

    def pump(source, sink, rewrite):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(rewrite(data))
            sink.shutdown(socket.SHUT_WR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as upstream:
                threading.Thread(
                    target=pump, args=(self.request, upstream, strip_prefix), daemon=True
                ).start()
                pump(upstream, self.request, bytes)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_address[1]}{prefix}"
        finally:
            proxy.shutdown()


@contextmanager
def nginx(folder, server, certificate, key, read_timeout="60s"):
    """The real one, with the example's configuration. Only its ports, files and timeout are replaced."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not program:
        pytest.skip("this test needs nginx")
    # Held without listening, so that the port stays ours until nginx shares it.
    with socket.socket() as held:
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
        site = EXAMPLE.read_text()
        for shipped, ours in {
            "listen 443": f"listen 127.0.0.1:{port}",
            "127.0.0.1:4040": f"127.0.0.1:{server.port}",
            "/etc/letsencrypt/live/example.org/fullchain.pem": certificate,
            "/etc/letsencrypt/live/example.org/privkey.pem": key,
            "proxy_read_timeout 60s": f"proxy_read_timeout {read_timeout}",
        }.items():
            assert shipped in site
            site = site.replace(shipped, str(ours))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        paths = "".join(f"{kind}_temp_path {folder / kind};\n" for kind in kinds)
        (folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
            f"http {{ access_log off;\n{paths}{site}}}"
        )
        log = folder / "nginx.log"
        with subprocess.Popen([program, "-e", log, "-p", folder, "-c", folder / "nginx.conf"]) as process:
            try:
                wait_for_nginx(process, port, log)
                yield port
            finally:
                process.kill()
