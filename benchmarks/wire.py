"""A bare, blocking WebSocket client. It reads nothing ahead, so its socket can be handed to load.c."""

import base64
import json
import os
import socket
from typing import Any, Self

from benchmarks.servers import HOST, PATIENCE

TEXT, BINARY = 1, 2
_LONG_SIZES = {126: 2, 127: 8}


class Wire:
    def __init__(self, port: int, path: str = "/ws") -> None:
        self.socket = socket.create_connection((HOST, port), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        key = base64.b64encode(os.urandom(16)).decode()
        self.socket.sendall(
            f"GET {path} HTTP/1.1\r\nHost: {HOST}:{port}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            f"Sec-WebSocket-Key: {key}\r\nSec-WebSocket-Version: 13\r\n\r\n".encode()
        )
        head = self._read(self.socket.recv(4096, socket.MSG_PEEK).index(b"\r\n\r\n") + 4)
        if b" 101 " not in head:
            raise ConnectionError(head)

    def send(self, data: bytes, opcode: int = TEXT) -> Self:
        size = bytes([0x80 | len(data)]) if len(data) < 126 else b"\xfe" + len(data).to_bytes(2)
        self.socket.sendall(bytes([0x80 | opcode]) + size + bytes(4) + data)
        return self

    def request(self, kind: str, /, **fields: Any) -> Self:
        return self.send(json.dumps({"type": kind, **fields}).encode())

    def receive(self) -> bytes:
        _, size = self._read(2)
        return self._read(int.from_bytes(self._read(_LONG_SIZES[size])) if size in _LONG_SIZES else size)

    def expect(self, text: bytes) -> bytes:
        """The next message that holds this text."""
        while text not in (message := self.receive()):
            if message.startswith(b'{"type":"error"'):
                raise RuntimeError(message)
        return message

    def reply(self, kind: str) -> Any:
        return json.loads(self.expect(b'{"type":"%b"' % kind.encode()))

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            chunk = self.socket.recv(size - len(data))
            if not chunk:
                raise ConnectionError("the server has closed the connection")
            data += chunk
        return data


def guest(port: int, **hello: Any) -> Wire:
    """It has said hello, and has not waited for the answer."""
    return Wire(port).request("hello", name=os.urandom(5).hex(), **hello)
