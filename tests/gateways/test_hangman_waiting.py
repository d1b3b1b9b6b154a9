"""What depends on a clock or a failing disk, in a hall where the test controls both."""

import ssl
from unittest.mock import Mock

import pytest
from msgspec import Raw

from tests.gateways.hangman_client import PlainWisielec
from turnhall.engine.result import aborted
from turnhall.engine.updates import Update
from turnhall.gateways.hangman.link import HangmanLink
from turnhall.gateways.hangman.round import Round
from turnhall.gateways.services import Services
from turnhall.net.admission import Admission


class LinkedWisielec(PlainWisielec):
    """It is its own socket."""

    def __init__(self, local):
        super().__init__(self)
        self.local, self.transport = (
            local,
            Mock(write=self.take, is_closing=lambda: False, get_write_buffer_size=int),
        )
        self.transport.get_extra_info = {"socket": Mock()}.get
        services = Services(
            local.hall, local.loop, "127.0.0.1", local.folder, lambda: None, Admission(local.loop)
        )
        self.link = HangmanLink(services, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), {})
        self.link.connection_made(self.transport)

    def take(self, data):
        self.unread += data

    def sendall(self, data):
        self.link.data_received(data)
        self.local.advance(0)

    def recv(self, _size):
        return b""


def guest_of_native(local, **fields):
    native, guest = local.guest(), LinkedWisielec(local).greet()
    native.ask("create", "room", game="hangman", name="here", **fields)
    assert guest.join("here") == "200 OK"
    return native, guest


def guesser_of_native(local):
    native, guest = guest_of_native(local, auto_start=True)
    guest.await_round()
    native.expect("update")
    native.move("abc")
    guest.hear()
    return native, guest


@pytest.mark.parametrize("sent", [b"", b"\x16\x03\x01"])
def test_only_a_connection_that_says_nothing_is_timed_out(local, sent):
    silent, idle = LinkedWisielec(local), LinkedWisielec(local).greet()
    if sent:
        silent.sendall(sent)
    local.advance(59)
    assert not silent.transport.close.called
    local.advance(2)
    assert silent.transport.close.called
    local.advance(3600)
    assert idle.rooms() == []


def test_a_guess_outlasts_a_failing_store(local, monkeypatch):
    _, guest = guesser_of_native(local)
    with monkeypatch.context() as patch:
        patch.setattr(local.store, "commit", Mock(side_effect=OSError("disk full")))
        local.guest().send("create", game="hangman")
        guest.say("PLAY|LETTER: a")
        guest.say("PLAY|LETTER: b")
        local.advance(5)
        assert guest.unread == b""
    local.advance(2)
    assert [guest.hear()[-6:] for _ in "ab"] == ["a _ _ ", "a b _ "]
    assert guest.unread == b""


def test_guessing_passwords_is_slowed_and_still_answered(local):
    local.guest().ask("create", "room", game="hangman", name="locked", password="right")
    client = LinkedWisielec(local).greet()
    for password in [*["wrong"] * 30, "right"]:
        client.say(f"JOIN|NAME: locked|PASSWORD: {password}")
    assert client.unread.count(b"401") == 20
    local.advance(60)
    assert [client.hear() for _ in range(31)] == ["401 UNAUTHORIZED"] * 30 + ["200 OK"]


def test_the_setter_is_told_when_a_native_guesser_stalls(local):
    host, native = LinkedWisielec(local).greet(), local.guest()
    host.create("here")
    native.ask("join", "room", code=native.ask("list_rooms", "rooms")["rooms"][0]["code"], password="pw")
    host.await_guest()
    host.await_round()
    host.set("a")
    local.advance(301)
    assert host.hear() == "201 OK|GAMEKEY: _ |LETTER: -|LIFES: 9"


def test_a_setter_who_times_out_loses_and_frees_the_guesser(local):
    host, guest = LinkedWisielec(local).greet(), LinkedWisielec(local).greet()
    host.create("here")
    guest.join("here")
    host.await_guest()
    assert (host.await_round(), guest.await_round()) == ("setter", "guesser")
    local.advance(301)
    assert "WIN" in guest.hear()
    assert guest.vote("Y") == "END GAME"
    assert host.set("late") == "GAMEOVER|LIFES: 10"
    assert host.hear() == "NEXTGAME"
    assert host.vote("Y") == "END GAME"


def test_a_host_who_vanishes_before_the_start_frees_the_guest(local):
    native, guest = guest_of_native(local)
    native.close()
    local.advance(70)
    assert guest.hear() == "END GAME"


def test_a_host_who_vanishes_in_a_pause_does_not_freeze_the_round(local):
    native, guest = guesser_of_native(local)
    native.send("pause", code=native.code)
    native.close()
    guest.say("PLAY|LETTER: a")
    local.advance(30)
    assert guest.unread == b""
    local.advance(40)
    assert guest.hear().endswith("GAMEKEY: a _ _ ")


def test_a_match_that_breaks_before_its_first_view_still_ends_the_round():
    update = Update("match", Raw(b"null"), Raw(b"[]"), 0, result=aborted(2, "the game's code failed"))
    played = Round(update, "own", "other")
    assert played.follow(update) == []
    assert played.ending(won=True) == b"WISIELEC\r\nSESSIONID: own\r\nWIN\r\nLIFES: 0\r\nGAMEKEY: \r\n\r\n"
