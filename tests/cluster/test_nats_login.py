"""How a node logs in to a real NATS server."""

import asyncio
import socket
import subprocess
from contextlib import ExitStack
from urllib.parse import quote

import pytest

from tests.support.server import wait_until
from tests.support.services import free_port, program
from tests.support.tls import Certificates
from turnhall.cluster.bus import ClusterError, connect

SECRET = "p@ss/w:rd,%41ż"
LOGIN = f"{quote('a@b', safe='')}:{quote(SECRET, safe='')}"
WITH_PASSWORD = ("--user", "a@b", "--pass", SECRET)


@pytest.fixture
def start_nats(tmp_path):
    """Gives the address of a server that writes all that it hears to nats.log."""

    def start(*options):
        port = free_port()
        command = [
            program("nats-server"),
            "-a",
            "127.0.0.1",
            "-p",
            str(port),
            "-V",
            "-l",
            tmp_path / "nats.log",
        ]
        process = running.enter_context(subprocess.Popen([*command, *options]))
        running.callback(process.kill)

        def listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        wait_until(listening, "NATS")
        return f"127.0.0.1:{port}"

    with ExitStack() as running:
        yield start


def server_reached(urls):
    async def visit():
        client = await connect(urls)
        url = client.connected_url
        await client.close()
        return f"{url.hostname}:{url.port}"

    return asyncio.run(visit())


def test_a_percent_encoded_password_or_token_is_decoded(start_nats):
    place = start_nats(*WITH_PASSWORD)
    assert server_reached(f"nats://{LOGIN}@{place}") == place
    with pytest.raises(ClusterError, match="Authorization Violation"):
        server_reached(f"nats://{LOGIN}x@{place}")
    place = start_nats("--auth", SECRET)
    assert server_reached(f"nats://{quote(SECRET, safe='')}@{place}") == place


def test_tls_needs_a_certificate_that_is_trusted(start_nats, tmp_path, monkeypatch):
    files = Certificates(tmp_path, "127.0.0.1")
    place = start_nats(*WITH_PASSWORD, "--tls", "--tlscert", files.certificate, "--tlskey", files.key)
    with pytest.raises(ClusterError, match="certificate verify failed"):
        server_reached(f"tls://{LOGIN}@{place}")
    monkeypatch.setenv("SSL_CERT_FILE", str(files.authority))
    assert server_reached(f"tls://{LOGIN}@{place}") == place
    assert server_reached(f"tls://{LOGIN}@127.0.0.1:{free_port()},{place}") == place


def test_a_server_without_tls_hears_nothing_from_a_tls_url(start_nats, tmp_path):
    place = start_nats()
    for hosts in (place, f"127.0.0.1:{free_port()},{place}"):
        with pytest.raises(ClusterError, match="it offers no TLS"):
            server_reached(f"tls://{LOGIN}@{hosts}")
    assert "CONNECT" not in (tmp_path / "nats.log").read_text()
    assert server_reached(f"nats://{place}") == place
    assert "CONNECT" in (tmp_path / "nats.log").read_text()
