"""Reconnecting, and input that is not what it should be."""

import json
import socket

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support.server import wait_until


def test_the_newest_connection_takes_the_seat_from_one_that_is_still_open(server):
    old, other = server.table("memory")
    new = server.rejoin(old)
    assert (new.id, new.token) == (old.id, old.token)
    new.expect("update")
    new.move(0)
    assert old.next()["code"] == "replaced"
    with pytest.raises(ConnectionClosed):
        old.next()
    old.close()
    new.move(1)
    assert [message["type"] for message in other.drain()] == ["update", "update"]
    assert all(member["connected"] for member in other.room["members"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "truncated"),
        ("hello", "malformed"),
        ("null", "Expected `object`"),
        ("{}", "`type`"),
        ('{"type":"dance"}', "unknown type; there are: hello, ping"),
        ('{"type":"join","code":5}', "$.code"),
        ('{"type":"chat","code":"A","text":"\\ud800"}', ""),
        ('{"type":"move","match":"a","prompt":1,"move":' + "[" * 100_000, "nested too deeply"),
        ('{"type":"chat","text":"' + "x" * 1_000_000 + '"}', "at most 262144 bytes"),
        (["{", " " * 200_000, " " * 200_000, "}"], "at most 262144 bytes"),
        ("[" + "1," * 5000 + "1]", "at most 4096 requests"),
        (b'{"type":"leave","code":"A"}', "text frame"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_message_gets_one_error_and_the_connection_lives(server, text, cause):
    first, second = server.table("memory")
    first.send_text(text)
    (error,) = first.drain()
    assert error["code"] == "bad_message"
    assert cause in error["message"]
    assert second.drain() == []
    first.move(0)


def test_text_that_is_not_utf8_closes_the_connection(server):
    client = server.connect()
    client.socket.send(b'{"type":"hello","name":"\xff"}', text=True)
    with pytest.raises(ConnectionClosed, match="1007"):
        client.next()


def test_a_frame_past_the_hard_limit_closes_the_connection_with_the_reason(server):
    client = server.guest()
    client.socket.socket.sendall(b"\x81\xff" + (50_000_000).to_bytes(8, "big") + bytes(4))
    with pytest.raises(ConnectionClosed, match="1009"):
        client.next()


def test_fragments_and_unknown_fields_are_fine(server):
    client = server.connect()
    client.send_text(['{"type":"hel', 'lo","name":"Żółw 🐢",', '"colour":"green"}'])
    assert client.next()["player"]["name"] == "Żółw 🐢"
    assert client.socket.ping().wait(30)


@pytest.mark.parametrize(
    ("fields", "code", "cause"),
    [
        ({}, "bad_message", "a name or a token"),
        ({"name": "  "}, "bad_message", "from 1 up to 32"),
        ({"name": "x" * 33}, "bad_message", "from 1 up to 32"),
        ({"name": "a\r\nb"}, "bad_message", "U+000D"),
        ({"token": "made.up.token"}, "bad_token", "did not issue"),
    ],
)
def test_a_bad_hello_can_be_tried_again(server, fields, code, cause):
    client = server.connect()
    error = client.refused("hello", **fields)
    assert error["code"] == code
    assert cause in error["message"]
    assert client.refused("create", game="memory")["message"] == "say hello first"
    assert client.hello(name="Second try").refused("hello", name="Third")["code"] == "not_allowed"


def test_a_token_of_another_server_is_refused(server, start_server):
    assert server.connect().refused("hello", token=start_server().guest().token)["code"] == "bad_token"


def test_an_upgrade_with_long_headers_works_and_another_path_is_refused(server):
    url = f"ws://127.0.0.1:{server.port}"
    with connect(f"{url}/ws?from=test", proxy=None, additional_headers={"Cookie": "x" * 7000}) as client:
        client.send('{"type":"hello","name":"A"}')
        assert json.loads(client.recv(30))["type"] == "welcome"
    with pytest.raises(InvalidStatus):
        connect(f"{url}/elsewhere", proxy=None).__enter__()


def test_a_client_that_stops_reading_is_dropped_and_can_come_back(start_server):
    server = start_server("--no-rate-limits")
    talker, stuck = server.table("memory")
    stuck.close()
    talker.expect("room")
    with socket.create_connection(("127.0.0.1", server.port)) as raw:
        raw.sendall(
            b"GET /ws HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
        )
        raw.recv(4096)
        hello = json.dumps({"type": "hello", "token": stuck.token}).encode()
        raw.sendall(b"\x81\xfe" + len(hello).to_bytes(2, "big") + bytes(4) + hello)
        assert talker.expect("room")["members"][1]["connected"]
        chatter = json.dumps(
            [{"type": "chat", "code": talker.code, "text": "🐢" * 500}] * 100, ensure_ascii=False
        )

        def dropped():
            talker.send_text(chatter)
            talker.drain()
            talker.heard.clear()
            return not talker.room["members"][1]["connected"]

        wait_until(dropped)
    talker.move(0)
    assert server.rejoin(stuck).expect("update")["view"] == talker.update["view"]
    assert server.log == server.banner
