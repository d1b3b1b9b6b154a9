"""RFC 6455 on each WebSocket: every valid handshake opens, and every forbidden frame ends the connection."""

import json

import pytest

from tests.support.raw import SOCKET_IO, UPGRADE, Raw, frame, head

pytestmark = pytest.mark.parametrize(
    "path", ["/ws", "/werewolf", SOCKET_IO + "websocket"], ids=["native", "werewolf", "socket.io"]
)

MORE, TEXT, LAST, CLOSE, PING = 0x01, 0x81, 0x80, 0x88, 0x89

HANDSHAKES = {
    "connection list": {"Connection": "keep-alive, Upgrade"},
    "tight list": {"Connection": "UPGRADE,keep-alive"},
    "two connection headers": {"Connection": "Upgrade", "connection": "keep-alive"},
    "upgrade last of two": {"Connection": "keep-alive", "connection": "Upgrade"},
    "upgrade list": {"Upgrade": "h2c, WebSocket"},
    "offers": {"Sec-WebSocket-Protocol": "chat, v2", "Sec-WebSocket-Extensions": "permessage-deflate"},
    "no body": {"Content-Length": "0"},
    "long cookie": {"Cookie": "a=" + "b" * 12_000},
    "many headers": {f"X-{number}": "y" for number in range(200)},
}


def close(code, reason=b""):
    return frame(code.to_bytes(2) + reason, CLOSE)


FAULTS = {
    "rsv1": (frame(b"3", TEXT | 0x40), 1002),
    "rsv2": (frame(b"3", TEXT | 0x20), 1002),
    "rsv3": (frame(b"3", TEXT | 0x10), 1002),
    "rsv in a ping": (frame(b"", PING | 0x40), 1002),
    "rsv in a fragment": (frame(b"3", MORE) + frame(b"", LAST | 0x40), 1002),
    "data opcode": (frame(b"", 0x83), 1002),
    "control opcode": (frame(b"", 0x8B), 1002),
    "no mask": (b"\x81\x013", 1002),
    "long ping": (frame(b"x" * 126, PING), 1002),
    "split ping": (frame(b"", PING & 0x7F), 1002),
    "nothing to continue": (frame(b"3", LAST), 1002),
    "text within text": (frame(b"3", MORE) + frame(b"3"), 1002),
    "half a close code": (frame(b"\x03", CLOSE), 1002),
    **{f"close {code}": (close(code), 1002) for code in (0, 999, 1004, 1005, 1006, 1015, 2999, 5000)},
    "close reason": (close(1000, b"\xff"), 1007),
    "bad byte": (frame(b'{"type":"hello","name":"A","unread":"\xff"}'), 1007),
    "surrogate": (frame(b'"\xed\xa0\x80"'), 1007),
    "overlong": (frame(b'"\xc0\xaf"'), 1007),
    "cut short": (frame(b'"\xc5'), 1007),
    "bad fragment": (frame(b'"\xc5', MORE) + frame(b'"', LAST), 1007),
    "bad and too long": (
        frame(b"x" * 60_000, MORE) + frame(b"x" * 60_000, 0) * 4 + frame(b"\xff", LAST),
        1007,
    ),
    "bad, then more": (frame(b"\xff") * 2 + frame(b"", PING) + close(1000), 1007),
}


def opened(server, path):
    link = Raw(server).send(head(path, **UPGRADE))
    heard = b""
    while not heard.endswith(b"\r\n\r\n"):  # byte by byte, to leave the first frame unread
        heard += link.socket.recv(1) or pytest.fail(heard.decode())
    assert heard.startswith(b"HTTP/1.1 101")
    return link


def control_frames(link):
    """The first byte and the payload of each, up to a close."""
    with link.socket.makefile("rb") as stream:
        while start := stream.read(2):
            payload = stream.read(start[1] if start[1] < 126 else int.from_bytes(stream.read(2)))
            if start[0] != TEXT:
                yield start[0], payload
            if start[0] == CLOSE:
                return


def close_code(link):
    link.socket.settimeout(5)
    *_, (kind, payload) = control_frames(link)
    assert kind == CLOSE
    return int.from_bytes(payload[:2])


@pytest.mark.parametrize("headers", HANDSHAKES.values(), ids=HANDSHAKES)
def test_a_valid_handshake_opens(server, path, headers):
    assert (link := Raw(server)).get(path, **UPGRADE | headers) == 101
    assert link.headers["Sec-WebSocket-Accept"] == "ICX+Yqv66kxgM0FcWaLWlFLwTAI="
    assert "Sec-WebSocket-Extensions" not in link.headers


def test_the_target_may_be_a_whole_url(server, path):
    assert Raw(server).upgrade(f"http://localhost{path}") == 101
    from_elsewhere = Raw(server).upgrade(f"http://localhost{path}", Origin="https://example.org")
    assert from_elsewhere == (403 if path == "/ws" else 101)


def test_another_version_is_told_ours(server, path):
    assert (link := Raw(server)).get(path, **UPGRADE | {"Sec-WebSocket-Version": "14"}) == 426
    assert link.headers["Sec-WebSocket-Version"] == "13"


@pytest.mark.parametrize("headers", [{"Sec-WebSocket-Key": "short"}, {"Content-Length": "10"}], ids=str)
def test_a_bad_handshake_is_still_refused(server, path, headers):
    assert Raw(server).get(path, **UPGRADE | headers) == 400


@pytest.mark.parametrize(("fault", "code"), FAULTS.values(), ids=FAULTS)
def test_a_forbidden_frame_ends_the_connection(server, path, fault, code):
    assert close_code(link := opened(server, path).send(fault)) == code
    assert link.rest() == b""


@pytest.mark.parametrize(
    "farewell", [frame(b"", CLOSE), close(1001, "żegnaj".encode()), close(4999)], ids=len
)
def test_a_proper_close_is_answered_in_kind(server, path, farewell):
    assert close_code(opened(server, path).send(farewell)) not in (1002, 1007)


def test_a_character_may_span_fragments_with_a_ping_between(server, path):
    text, answer = {
        "/ws": ('{"type":"hello","name":"Ż"}', '"Ż"'),
        "/werewolf": ('{"type":"DO_ENTER","name":"Ż"}', '"Ż"'),
    }.get(path, ('40{"token":"Ż"}', "Authentication error"))
    start, middle, end = text.encode().partition(b"\xc5")
    link = opened(server, path).send(frame(start + middle, MORE) + frame(b"hi", PING) + frame(end, LAST))
    assert b"\x8a\x02hi" in link.until(answer.encode())


@pytest.mark.parametrize("ending", [frame(b"\xff"), close(1005), close(1000)], ids=["text", "code", "close"])
def test_nothing_counts_after_the_end(server, path, ending):
    requests = [
        {"type": "hello", "name": "Late"},
        {"type": "create", "game": "memory"},
        {"type": "DO_ENTER", "name": "Late"},
    ]
    players = server.figures()["turnhall_players"]
    late = b"".join(frame(json.dumps(request).encode()) for request in requests)
    opened(server, path).send(ending + late).rest()
    assert server.figures()["turnhall_players"] <= players
    assert "Late" not in server.get("/api/rooms").text
