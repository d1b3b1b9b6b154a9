"""Clients of the wire among themselves."""

import json
import re
import socket
import ssl
import uuid

import pytest

from tests.gateways import hangman_client
from tests.gateways.hangman_client import NEXT_GAME, frame, fresh_name
from tests.support.server import wait_until

hangman_server, parlour = hangman_client.hangman_server, hangman_client.parlour

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def test_a_win_then_a_rematch_with_roles_swapped_then_a_loss(parlour):
    name = fresh_name()
    host, guest = parlour.pair(name=name)
    assert host.set("Ab c-1") == "200 OK|GAMEKEY: _ _   _ - 1 "
    assert UUID.sub("OTHER", guest.hear()) == "200 OK|SESSIONID: OTHER|PLAY|LIFES: 10|GAMEKEY: _ _   _ - 1 "
    for letter, lives, mask in [
        ("a", 10, "A _   _ - 1 "),
        ("x", 9, "A _   _ - 1 "),
        ("B", 9, "A b   _ - 1 "),
    ]:
        assert guest.guess(letter) == f"SESSIONID: ME|PLAY|LIFES: {lives}|GAMEKEY: {mask}"
        assert host.hear() == f"201 OK|GAMEKEY: {mask}|LETTER: {letter.lower()}|LIFES: {lives}"
    assert guest.guess("c") == "SESSIONID: ME|WIN|LIFES: 9|GAMEKEY: A b   c - 1 "
    assert host.hear() == "GAMEOVER|LIFES: 9 +NEXTGAME"

    guest.say("WANTNEXT|VALUE: Y")
    assert name not in guest.rooms()
    host.say("WANTNEXT|VALUE: Y")
    assert (host.await_round(), guest.await_round()) == ("guesser", "setter")
    guest.set("zz")
    assert "LIFES: 10" in host.hear()
    for letter in "abcdefghi":
        assert "PLAY" in host.guess(letter)
        assert "201 OK" in guest.hear()
    assert host.guess("j") == "SESSIONID: ME|LOSE|GAMEKEY: _ _ |GAMEKEYTRUE: z z "
    assert guest.hear() == "WIN|GAMEKEY: _ _  +NEXTGAME"

    assert guest.vote("N") == "END GAME"
    assert name not in host.rooms()
    assert host.vote("Y") == "END GAME"
    assert host.create(name) == guest.join(name) == "200 OK"


def test_a_no_ends_the_wait_of_a_yes(parlour):
    host, guest = parlour.pair("a")
    guest.guess("a")
    host.hear()
    host.say("WANTNEXT|VALUE: Y")
    assert host.vote("Y") == "401 Not Authoritated"
    assert guest.vote("N") == host.hear() == "END GAME"


@pytest.mark.parametrize("file", ["hangman_basic.jsonl", "hangman_polish_text.jsonl"])
def test_frames_agree_with_the_recordings(parlour, recordings, file):
    lines = (recordings / "hangman/recordings" / file).read_text("utf-8").splitlines()
    clients, recorded_ids, misses, refunded = {}, {}, set(), 0
    wait_until(lambda: not parlour.player().rooms(), "earlier rooms to close")
    for entry in map(json.loads, lines):
        who, data = entry["conn"], entry["data"]
        client = clients[who] = clients.get(who) or parlour.connect()
        if entry["dir"] == "c2s":
            client.socket.sendall(UUID.sub(client.id or "", data).encode())
            if "SETGAMEKEY" in data:
                secret, misses, refunded = data.partition("GAMEKEY: ")[2], set(), 0
            elif (guess := re.search("LETTER: (.)", data)) and guess[1] not in secret:
                refunded += guess[1] in misses  # here a repeated miss is free
                misses.add(guess[1])
            continue
        heard = client.read()
        if "HELLO" in data:
            client.id, recorded_ids[who] = UUID.search(heard.decode())[0], UUID.search(data)[0]
        expected = UUID.sub("OTHER", data.replace(recorded_ids[who], "ME"))
        if lives := re.search(r"LIFES: (\d+)", expected):
            expected = expected.replace(lives[0], f"LIFES: {int(lives[1]) + refunded}")
        if data.startswith(("WISIELEC\r\nWIN", "WISIELEC\r\nGAMEOVER")):
            expected += NEXT_GAME.decode()
        assert UUID.sub("OTHER", heard.decode().replace(client.id, "ME")) == expected
    assert all(client.is_closed() for client in clients.values())


def test_repeats_are_free_and_always_answered(parlour):
    host, guest = parlour.pair("ab")
    for _ in range(40):
        assert guest.guess("x") == "SESSIONID: ME|PLAY|LIFES: 9|GAMEKEY: _ _ "
    guest.guess("a")
    reports = list(iter(host.hear, "201 OK|GAMEKEY: a _ |LETTER: a|LIFES: 9"))
    assert reports == ["201 OK|GAMEKEY: _ _ |LETTER: x|LIFES: 9"] * 31


def test_a_guess_is_one_letter_as_a_reader_sees_it(parlour):
    host, guest = parlour.pair("İóx")
    for bad in ("", "ab", "1", " ", "_"):
        assert guest.guess(bad) == "400 Bad Request"
    assert guest.guess("\N{INFORMATION SOURCE}") == "400 Bad Request"
    assert guest.hear() == "SESSIONID: ME|PLAY|LIFES: 10|GAMEKEY: _ _ _ "
    assert guest.guess("İ".lower()).endswith("LIFES: 10|GAMEKEY: İ _ _ ")
    assert guest.guess("o\u0301").endswith("LIFES: 10|GAMEKEY: İ ó _ ")
    assert host.hear().startswith("201 OK|GAMEKEY: İ _ _ ")


@pytest.mark.parametrize("secret", ["", "123 !"])
def test_a_secret_without_a_letter_loses_the_round_but_not_the_room(parlour, secret):
    host, guest = parlour.pair()
    assert host.set(secret) == "GAMEOVER|LIFES: 10 +NEXTGAME"
    assert guest.hear() == "SESSIONID: ME|WIN|LIFES: 10|GAMEKEY: "
    for client in (host, guest):
        client.say("WANTNEXT|VALUE: Y")
    assert (host.await_round(), guest.await_round()) == ("guesser", "setter")


def test_the_longest_messages_fit_one_read(parlour):
    host, guest = parlour.pair("\tz" + "🙂" * 500)
    shown = "🙂 " * 89
    for letter in ["𐐨" + "\u0f73" * 89, *"abcdefgh"]:
        assert guest.guess(letter).endswith(f"GAMEKEY: _ {shown}")
        assert host.hear().startswith("201 OK")
    assert guest.guess("i") == f"SESSIONID: ME|LOSE|GAMEKEY: _ {shown}|GAMEKEYTRUE: z {shown}"


def test_a_secret_of_keywords_steers_nobody(parlour):
    _, guest = parlour.pair("WIN LOSE 200 OK x")
    for letter in "winlosek":
        answer = guest.guess(letter)
        assert [word for word in ("PLAY", "WIN", "LOSE", "200 OK") if word in answer] == ["PLAY"]


def test_refusals_at_the_menu(parlour):
    stranger, name = parlour.connect(), fresh_name()
    stranger.socket.sendall(frame("HI"))
    assert stranger.hear() == "400 Bad request"
    assert str(uuid.UUID(stranger.greet().id)) == stranger.id
    for bad in ("", " ", "a,b", "a\x1b[2J", "a|b", "xLISTOFROOMS: y", "n" * 65):
        assert stranger.create(bad) == "400 Bad request"
    assert stranger.create(name, "") == stranger.create(name, "p" * 129) == "400 Bad request"
    assert stranger.join(name) == stranger.ask("DANCE") == stranger.ask("JOIN") == "400 Bad Request"
    assert stranger.guess("a") == stranger.set("a") == "409 NOT ON"
    assert stranger.vote("Y") == "401 Not Authoritated"
    parlour.pair(name=name)
    assert stranger.create(name) == stranger.create(f" {name} ") == "409 Conflict"
    assert stranger.join(name, "no") == stranger.join(name, "p" * 129) == "401 UNAUTHORIZED"
    assert stranger.join(name) == "408 Room is full"
    assert stranger.create("PASSWORD: x", "NAME: y") == parlour.player().join("PASSWORD: x", "NAME: y")
    stranger.await_guest()


def test_refusals_in_a_room_change_nothing(parlour):
    host, guest = parlour.pair()
    assert guest.guess("a") == "409 NOT ON"
    assert guest.set("mine") == guest.join("other") == "400 Bad Request"
    assert guest.create("other") == "400 Bad request"
    host.set("a")
    assert host.id not in guest.hear()
    assert host.guess("a") == host.set("again") == "400 Bad Request"
    assert host.vote("N") == "401 Not Authoritated"
    host.socket.sendall(guest.request("PLAY|LETTER: x") + guest.request("CLOSED"))
    assert host.hear() == host.hear() == "401 Unauthorized"
    assert guest.guess("a") == "SESSIONID: ME|WIN|LIFES: 10|GAMEKEY: a "
    assert guest.guess("a") == "409 NOT ON"
    assert guest.vote("maybe") == "400 Bad Request"


def test_one_of_many_who_create_a_name_at_once_gets_it(parlour):
    clients, name = [parlour.player() for _ in range(8)], fresh_name()
    for client in clients:
        client.say(f"CREATE|NAME: {name}|PASSWORD: pw")
    assert sorted(client.hear() for client in clients) == ["200 OK"] + ["409 Conflict"] * 7


@pytest.mark.parametrize("leave", ["CLOSED", "close", "reset"])
@pytest.mark.parametrize("secret", [None, "ab"])
@pytest.mark.parametrize("stays", ["setter", "guesser"])
def test_whoever_is_left_in_a_round_wins_and_reaches_the_menu(parlour, stays, secret, leave):
    name = fresh_name()
    host, guest = parlour.pair(secret, name)
    stayer, leaver = (host, guest) if stays == "setter" else (guest, host)
    {"CLOSED": lambda: leaver.say("CLOSED"), "close": leaver.socket.close, "reset": leaver.reset}[leave]()
    if stays == "setter":
        assert host.hear() == f"WIN|GAMEKEY: {'_ _ ' if secret else ''} +NEXTGAME"
    else:
        assert guest.hear() == f"SESSIONID: ME|WIN|LIFES: 10|GAMEKEY: {'a b ' if secret else ''}"
    if (stays == "guesser") == bool(secret):  # the original is at its keyboard, and has read nothing yet
        stayer.say("PLAY|LETTER: a" if secret else "SETGAMEKEY|GAMEKEY: late")
    assert stayer.vote("Y") == "END GAME"
    assert stayer.create(name) == "200 OK"


def test_leaving_before_a_guest_or_a_vote(parlour):
    lonely, name = parlour.player(), fresh_name()
    lonely.create(name)
    host, guest = parlour.pair("a")
    assert name in guest.rooms()
    lonely.socket.close()
    wait_until(lambda: name not in guest.rooms(), "the room to close")
    guest.guess("a")
    guest.say("WANTNEXT|VALUE: Y")
    host.socket.close()
    assert guest.hear() == "END GAME"


@pytest.mark.parametrize("tls", [True, False])
def test_requests_may_be_split_or_run_together(parlour, tls):
    host, guest, name = parlour.player(), parlour.player(tls), f"żółć {fresh_name()}"
    host.create(name)
    for byte in guest.request(f"JOIN|NAME: {name}|PASSWORD: pw"):
        guest.socket.sendall(bytes([byte]))
    assert guest.hear() == "200 OK"
    assert guest.await_round() == "guesser"
    host.say("SETGAMEKEY|GAMEKEY: abc")
    guest.hear()
    guest.socket.sendall(b"".join(guest.request(f"PLAY|LETTER: {letter}") for letter in "abc"))
    assert [guest.hear().partition("GAMEKEY: ")[2] for _ in "abc"] == ["a _ _ ", "a b _ ", "a b c "]


def test_a_reader_that_falls_behind_still_gets_one_message_for_each_read(parlour):
    host, guest = parlour.player(), parlour.player()
    name = fresh_name()
    host.create(name)
    guest.join(name)
    guest.await_round()
    host.say("SETGAMEKEY|GAMEKEY: abcdefgh")
    guest.hear()
    for letter in "abcdefgh":
        guest.guess(letter)
    firsts = [host.hear().partition("|")[0] for _ in range(12)]
    assert firsts == ["223 NEWPLAYER", "STARTGAME", "200 OK", "200 OK", *["201 OK"] * 7, "GAMEOVER"]


def test_piped_requests_are_answered_before_the_close(parlour):
    client = parlour.connect(tls=False)
    client.socket.sendall(frame("HI") + frame("HELLO"))
    client.socket.shutdown(socket.SHUT_WR)
    assert client.hear() == "400 Bad request"
    assert client.hear().startswith("HELLO")
    assert client.is_closed()


def test_a_tls_goodbye_is_a_departure(parlour):
    host, guest = parlour.pair()
    parlour.opened.append(host.socket.unwrap())
    assert "WIN" in guest.hear()


@pytest.mark.parametrize("tls", [True, False])
def test_garbage_is_refused_and_an_endless_line_is_cut_off(parlour, tls):
    client = parlour.player(tls)
    for garbage in (
        b"\xff\xfe",
        b"",
        b"GET / HTTP/1.1",
        b"WISIELEC\r\nHELLO",
        b"WISIELEC\r\nPLAY\r\nLETTER: a",
    ):
        client.socket.sendall(garbage + b"\r\n\r\n")
        assert client.hear() == "400 Bad Request"
    client.socket.sendall(b"x" * 4097)
    assert client.hear() == "400 Bad Request"
    assert client.is_closed()


def test_failed_and_silent_handshakes_disturb_nobody(parlour):
    host, guest = parlour.pair("a")
    parlour.connect(tls=False)
    parlour.connect(tls=False).socket.close()
    parlour.connect(tls=False).socket.sendall(b"\x16\x03\x01\x02\x00half")
    broken = parlour.connect(tls=False)
    broken.socket.sendall(b"\x16\x03\x01\x00\x04junk")
    while not broken.is_closed():
        pass
    with pytest.raises(ssl.SSLCertVerificationError):
        ssl.create_default_context().wrap_socket(
            parlour.connect(tls=False).socket, server_hostname="localhost"
        )
    assert "WIN" in guest.guess("a")
    assert "GAMEOVER" in host.hear()


def test_a_reset_with_answers_on_their_way_logs_nothing(parlour):
    for _ in range(20):
        client = parlour.player()
        client.socket.sendall(client.request("DANCE") * 60)
        client.reset()
    assert parlour.player().ask("DANCE") == "400 Bad Request"


def test_a_client_that_never_reads_is_dropped(parlour):
    host, guest = parlour.pair("ab")
    flood = b"\r\n\r\n" * 10_000

    def send_without_reading():
        for _ in range(1000):
            host.socket.sendall(flood)

    with pytest.raises((ConnectionError, ssl.SSLEOFError)):
        send_without_reading()
    assert "WIN" in guest.hear()
