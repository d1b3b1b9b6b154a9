"""TLS on the web port, proxies, and the names that a server answers to."""

import json
import socket

import pexpect
import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives import serialization

from tests.support.raw import SOCKET_IO, Raw
from tests.support.server import PATIENCE, TURNHALL, environment, turnhall
from tests.support.tls import Certificates
from turnhall.cli import main

FORWARDED = {
    "X_Forwarded_For": "192.0.2.1",
    "X_Forwarded_Proto": "https",
    "X_Forwarded_Host": "example.org",
    "X_Forwarded_Prefix": "/games/",
}


def site(link, **headers):
    assert link.get("/api/site", **headers) == 200
    return json.loads(link.body)["url"]


def test_the_commands_work_over_tls(start_server, tmp_path):
    files = Certificates(tmp_path, "localhost")  # not the address in the operator's file
    server = start_server(*files.flags, limits={"OPENING_SECONDS": 3})
    unfinished = Raw(server, tls=False).send(b"\x16\x03\x01")
    assert server.url.startswith("https://")
    assert server.get("/api/site").json() == {"url": server.url}
    assert "PRIVATE KEY" not in (server.data / "operator.json").read_text()
    with socket.socket() as closed:  # the operator's token must not go to the environment's proxy
        closed.bind(("127.0.0.1", 0))
        proxy = {"https_proxy": f"http://127.0.0.1:{closed.getsockname()[1]}", "no_proxy": ""}
        run = turnhall("admin", "organiser", "Olga", "--data", server.data, **proxy)
    assert (run.returncode, run.stderr) == (0, "")
    run = CliRunner().invoke(main, ["replay", "nothing", "--data", str(server.data)])
    assert "no finished match has that id" in run.output

    url, trust = f"https://localhost:{server.port}", {"SSL_CERT_FILE": str(files.authority)}
    bot = ("bot", "house:strong", "--url", url, "--create", "nope", "--against", "random")
    run = turnhall(*bot, **trust)
    assert (run.returncode, run.stderr) == (0, "Connected as house:strong\n")
    run = turnhall(*bot)
    assert run.returncode == 1
    assert "certificate verify failed" in run.stderr
    arguments = [*TURNHALL[1:], "play", url, "--name", "Ada", "--game", "memory"]
    with pexpect.spawn(TURNHALL[0], arguments, env=environment(**trust), timeout=PATIENCE) as terminal:
        terminal.expect("Ada")

    assert unfinished.rest() == b""
    assert server.log == server.banner


def test_a_bad_certificate_or_proxy_is_named(tmp_path):
    (other := tmp_path / "other").mkdir()
    files, others = Certificates(tmp_path, "localhost"), Certificates(other, "localhost")
    key = serialization.load_pem_private_key(files.key.read_bytes(), None)
    (locked := tmp_path / "locked.pem").write_bytes(
        key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.BestAvailableEncryption(b"secret"),
        )
    )
    for flags, cause in [
        (("--tls-key", files.key), "needs --tls-certificate"),
        (("--tls-certificate", files.key), "TLS needs a PEM certificate in"),
        (("--tls-certificate", files.certificate, "--tls-key", others.key), "is not that of the certificate"),
        (("--tls-certificate", files.certificate, "--tls-key", locked), "is encrypted"),
        (("--proxy", "nginx"), "not an address or network"),
    ]:
        run = CliRunner().invoke(main, ["serve", "--port", "0", "--data", str(tmp_path), *map(str, flags)])
        assert run.exit_code == 2
        assert cause in run.stderr


def test_forwarded_headers_count_from_the_proxy_alone(start_server):
    server = start_server("--proxy", "127.0.0.8/30", limits={"CONNECTIONS_FROM_ONE_ADDRESS": 5})
    proxy = Raw(server, "127.0.0.9")
    assert site(proxy, **FORWARDED) == "https://example.org/games"
    assert site(proxy, **FORWARDED | {"X_Forwarded_Prefix": "/<b>"}) == "https://example.org"
    assert site(proxy, **FORWARDED | {"X_Forwarded_Host": "a/b"}) == server.url
    assert server.log == server.banner

    assert site(Raw(server), **FORWARDED) == server.url
    claims = [Raw(server, "127.0.0.2").upgrade(X_Forwarded_For=f"192.0.2.{n}") for n in range(6)]
    assert claims == [101] * 5 + [429]
    assert server.log.count("give --proxy 127.0.0.1") == 1


@pytest.mark.parametrize("host", ["localhost:1", "127.0.0.1", "[::1]:4040", "hall.localhost", "laptop"])
def test_a_loopback_server_answers_to_its_own_names(server, host):
    assert Raw(server).get("/api/games", Host=host) == 200
    assert Raw(server).upgrade(Host=host, Origin=f"http://{host}") == 101


@pytest.mark.parametrize(
    "host", ["example.org", "localhost.example.org:4040", "127.0.0.1.example.org", "a b"]
)
def test_a_loopback_server_refuses_a_name_that_a_stranger_could_point_at_it(server, host):
    assert (link := Raw(server)).get("/api/games", Host=host) == 403
    assert "--proxy or --public-url" in link.detail
    assert Raw(server).upgrade("/werewolf", Host=host) == 403


@pytest.mark.parametrize("origin", ["https://example.org", "http://192.0.2.1", "null", "http://["])
def test_other_sites_reach_a_loopback_server_only_by_the_games_own_wires(server, origin):
    assert Raw(server).upgrade("/ws", Origin=origin) == 403
    assert Raw(server).upgrade("/werewolf", Origin=origin) == 101
    assert Raw(server).upgrade(SOCKET_IO + "websocket", Origin=origin) == 101


def test_a_published_server_takes_any_name_and_says_its_own(start_server):
    server = start_server("--public-url", "https://example.org/games")
    assert "and for others on https://example.org/games" in server.banner
    assert site(Raw(server), Host="example.net") == "https://example.org/games"
    assert Raw(server).upgrade(Host="example.org", Origin="https://example.net") == 101
