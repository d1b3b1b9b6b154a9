"""Bare sockets to a test's own server, for what a well-behaved client library will not do."""

import json
import socket
import ssl
import struct
from contextlib import suppress
from http.client import HTTPResponse

from tests.support.server import PATIENCE

UPGRADE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    "Sec-WebSocket-Version": "13",
}
SOCKET_IO = "/socket.io/?EIO=4&transport="


def head(target, method="GET", **headers):
    lines = [f"{name.replace('_', '-')}: {value}" for name, value in {"Host": "localhost", **headers}.items()]
    return "\r\n".join([f"{method} {target} HTTP/1.1", *lines, "", ""]).encode()


def frame(payload, first=0x81):
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2, "big")
    return bytes([first]) + length + bytes(4) + payload


class Raw:
    """Every address from 127.0.0.1 upward is this machine's, and to the server each is another client."""

    def __init__(self, server, source="127.0.0.1", port=None, tls=None, small_buffer=False):
        self.socket = socket.socket()
        self.socket.settimeout(PATIENCE)
        if small_buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
        self.socket.bind((source, 0))
        self.socket.connect(("127.0.0.1", port or server.port))
        server.close_later(self)
        if port is None and server.url.startswith("https") and tls is not False:
            self.socket = ssl._create_unverified_context().wrap_socket(self.socket)

    def send(self, data):
        self.socket.sendall(data)
        return self

    def answer(self):
        """The status. The body is kept as `body`."""
        response = HTTPResponse(self.socket)
        response.begin()
        self.headers, self.body = response.headers, response.read()
        return response.status

    def get(self, target, **headers):
        return self.send(head(target, **headers)).answer()

    def post(self, target, body, **headers):
        return self.send(head(target, "POST", Content_Length=len(body), **headers) + body).answer()

    def upgrade(self, target="/ws", **headers):
        return self.get(target, **UPGRADE, **headers)

    def say(self, kind, **fields):
        return self.send(frame(json.dumps({"type": kind, **fields}).encode()))

    @property
    def detail(self):
        return json.loads(self.body)["detail"]

    def until(self, wanted):
        heard = b""
        while wanted not in heard:
            heard += (more := self.socket.recv(65536))
            assert more, heard
        return heard

    def rest(self):
        """All that comes until the server ends the link."""
        heard = b""
        with suppress(ConnectionError, ssl.SSLError):
            while more := self.socket.recv(65536):
                heard += more
        return heard

    def reset(self):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close()

    def close(self):
        self.socket.close()


def poll_session(raw, token=None):
    """The target of a new Socket.IO session, logged in if there is a token."""
    assert raw.get(SOCKET_IO + "polling") == 200
    target = f"{SOCKET_IO}polling&sid={json.loads(raw.body[1:])['sid']}"
    if token:
        assert raw.post(target, b"40" + json.dumps({"token": token}).encode()) == 200
    return target
