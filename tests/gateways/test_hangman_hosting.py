"""Starting and stopping the gateway, and its certificates."""

import socket
import stat
from contextlib import closing

import ifaddr
import pytest
from cryptography import x509

from tests.gateways.hangman_client import Parlour
from tests.support.server import turnhall
from turnhall.gateways.hangman.certificates import self_signed

HOST = ("host", "hangman")


def names_in(path):
    certificate = x509.load_pem_x509_certificate(path.read_bytes())
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return {str(name.value) for name in names}


def test_a_stop_leaves_every_client_a_way_out_and_a_restart_keeps_the_moves(start_server):
    server = start_server(command=HOST)
    with closing(Parlour(server)) as parlour:
        browsing, hosting, unheard = parlour.player(), parlour.player(), parlour.connect()
        hosting.create("lonely")
        setter, guesser = parlour.pair("ab", "busy")
        guesser.guess("a")
        setter.hear()
        _, voter = parlour.pair("a")
        voter.guess("a")
        (room,) = [room for room in server.get("/api/rooms").json() if room["name"] == "busy"]
        match = server.guest().ask("watch", "update", code=room["code"], password="pw")["match"]
        server.process.terminate()
        assert server.process.wait() == 0

        assert browsing.hear() == "LISTOFROOMS: "
        assert setter.hear() == "WIN|GAMEKEY: a _  +NEXTGAME"
        assert guesser.hear() == "SESSIONID: ME|WIN|LIFES: 10|GAMEKEY: a _ "
        for client in (hosting, setter, guesser, voter):
            assert client.hear() == "409 NOT ON"
        assert all(client.is_closed() for client in (browsing, hosting, unheard, setter, guesser, voter))
        assert server.log == server.banner

        server.restart()
        parlour.port = server.port_of("Hangman")
        assert parlour.player().create("busy") == "200 OK"  # with the certificate that it had before
        stored = server.get(f"/api/matches/{match}")
        assert '"abandoned"' in stored.text
        assert [entry["move"] for entry in stored.json()["log"] if entry["type"] == "move"] == ["ab", "a"]

    folder = server.data / "hangman-client"
    assert {path.name for path in folder.iterdir()} == {"server.crt", "client.crt", "client.key"}
    for key in (folder / "client.key", server.data / "hangman-server.pem"):
        assert stat.S_IMODE(key.stat().st_mode) == 0o600


def test_a_configured_certificate_is_served_and_its_key_stays_behind(start_server, tmp_path):
    own = self_signed(tmp_path / "own.pem", "games.example")
    server = start_server("--hangman-certificate", own, "--hangman-key", own, command=HOST)
    with closing(Parlour(server)) as parlour:
        assert ("DNS", "games.example") in parlour.player().socket.getpeercert()["subjectAltName"]
    assert "PRIVATE" not in (server.data / "hangman-client/server.crt").read_text()


def test_the_certificate_is_replaced_only_for_a_new_address_or_damage(tmp_path, caplog):
    path = tmp_path / "server.pem"
    first = self_signed(path, "192.0.2.1").read_bytes()
    assert names_in(path) == {"localhost", "127.0.0.1", "192.0.2.1"}
    assert self_signed(path, "127.0.0.1").read_bytes() == first
    assert not caplog.text
    self_signed(path, "0.0.0.0")
    own = {ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4}
    assert names_in(path) == {"localhost", "127.0.0.1", "192.0.2.1"} | own
    path.write_text("damaged")
    assert "::1" in names_in(self_signed(path, "::1"))
    assert "clients need the new server.crt" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["--game-port", "70000"], 2, "0<=x<=65535"),
        (["--hangman-key", __file__], 2, "needs --hangman-certificate"),
        (["--game-port", "0", "--hangman-certificate", __file__], 1, "must hold a PEM certificate"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, arguments, status, complaint):
    run = turnhall(*HOST, "--port", 0, "--data", tmp_path, *arguments)
    assert run.returncode == status
    assert complaint in run.stderr


def test_a_chosen_port_that_is_busy_stops_the_start(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        run = turnhall(*HOST, "--port", 0, "--data", tmp_path, "--game-port", busy.getsockname()[1])
    assert run.returncode == 1
    assert "choose another with --game-port" in run.stderr
