"""What each wire says when the hall is full, or an organiser has banned somebody."""

import json

import pytest
from websockets.exceptions import ConnectionClosed

from tests.gateways.nope_clients import sign_up
from tests.support.raw import SOCKET_IO, Raw, frame
from tests.support.server import turnhall

GREETING = b"WISIELEC\r\nHELLO\r\n\r\n"
SORRY = b"Sorry, the player limit is reached.\n"


def tcp(server, what, source="127.0.0.1"):
    return Raw(server, source, server.port_of(what))


def socket(server, path, source="127.0.0.1"):
    link = Raw(server, source)
    assert link.upgrade(path) == 101
    return link


def socket_io_login(server, token, source="127.0.0.1"):
    link = socket(server, SOCKET_IO + "websocket", source)
    return link.send(frame(b"40" + json.dumps({"token": token}).encode()))


def assert_no_table_for(server, source, why, sorry=SORRY):
    assert tcp(server, "Memory", source).rest() == b""
    assert tcp(server, "Bomberman", source).rest().endswith(sorry)
    socket(server, "/werewolf", source).say("DO_ENTER", name="Wolf").until(why)


def assert_no_newcomer_from(server, source, why, sorry=SORRY):
    assert_no_table_for(server, source, why, sorry)
    assert tcp(server, "Hangman", source).send(GREETING).rest() == b"WISIELEC\r\n400 Bad request\r\n\r\n"
    socket(server, "/ws", source).say("hello", name="New").until(why)


def test_every_wire_says_when_the_hall_has_no_room(start_server):
    limits = {"GUESTS_FROM_ONE_ADDRESS": 5, "ROOMS": 1, "TOURNAMENTS": 0}
    server = start_server(limits=limits)
    host = server.guest()
    host.ask("create", "room", game="nope")
    assert host.refused("enter", game="memory")["code"] == "over_limit"
    assert_no_table_for(server, "127.0.0.2", b"no room for more rooms")

    for _ in range(4):
        server.guest()
    assert_no_newcomer_from(server, "127.0.0.1", b"one address may have at most 5 guests")

    bearer = f"Bearer {sign_up(server)['accessToken']}"
    assert (link := Raw(server)).post("/api/tournaments", b'{"game":"memory"}', Authorization=bearer) == 429
    assert json.loads(link.body)["code"] == "over_limit"
    assert server.log == server.banner


def test_a_ban_by_address_stops_newcomers_on_every_wire_and_spares_the_class(start_server):
    server = start_server()
    pest, classmate, account = server.guest("Pest"), server.guest("Classmate"), sign_up(server)
    done = turnhall("admin", "ban", "Pest", "--address", "--data", server.data)
    assert (done.returncode, done.stderr) == (0, "")
    assert pest.expect("error")["message"] == "an organiser has banned you"
    with pytest.raises(ConnectionClosed):
        pest.next()
    assert classmate.drain() == []
    server.operate("POST", "/admin/bans", player="Pest", reason="an afterthought").raise_for_status()
    assert [ban["address"] for ban in server.operate("GET", "/admin/bans").json()] == ["127.0.0.1"]

    server.restart()
    barred = b"an organiser has barred new players from this address"
    assert_no_newcomer_from(server, "127.0.0.1", barred, b"Sorry, %b.\n" % barred)
    newcomer = json.dumps(dict.fromkeys(("username", "password", "firstname", "lastname"), "newcomer"))
    assert Raw(server).post("/api/auth/register", newcomer.encode()) == 403
    assert server.rejoin(classmate).id == classmate.id
    socket_io_login(server, account["accessToken"]).until(b'40{"sid"')
    socket(server, "/ws", "127.0.0.2").say("hello", name="Elsewhere").until(b"welcome")

    server.operate("DELETE", f"/admin/bans?player={pest.id}").raise_for_status()
    assert server.guest("Newcomer")


def test_a_ban_ends_a_link_on_every_wire(server):
    def ban(player):
        server.operate("POST", "/admin/bans", player=player, reason="spam").raise_for_status()

    def ban_the_player_of(game):
        (room,) = server.operate("GET", f"/admin/rooms?game={game}").json()
        ban(room["members"][0]["id"])

    hangman = tcp(server, "Hangman").send(GREETING)
    session = hangman.until(b"\r\n\r\n").split()[-1]
    create = b"WISIELEC\r\nSESSIONID: %b\r\nCREATE\r\nNAME: a\r\nPASSWORD: b\r\n\r\n" % session
    hangman.send(create).until(b"200 OK")
    ban_the_player_of("hangman")
    assert b"END GAME" in hangman.rest()

    (memory := tcp(server, "Memory")).until(b"0")
    ban_the_player_of("memory")
    memory.rest()

    (bomberman := tcp(server, "Bomberman")).until(b"YourName")
    ban_the_player_of("bomberman")
    assert bomberman.rest() == b"game is over\n"

    (werewolf := socket(server, "/werewolf")).say("DO_ENTER", name="Wolf").until(b"LOBBY")
    ban_the_player_of("werewolf")
    assert b"kicked" in werewolf.rest()

    account = sign_up(server)
    (nope := socket_io_login(server, account["accessToken"])).until(b'40{"sid"')
    ban(account["user"]["username"])
    nope.until(b"\x81\x0241")
    socket_io_login(server, account["accessToken"]).until(b"an organiser has banned you: spam")
