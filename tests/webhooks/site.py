"""A site's receiving end, on loopback."""

import hashlib
import hmac
import json
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.server import wait_until

KEY = bytes(range(32))
SECRET = "whsec_" + b64encode(KEY).decode()


class Request(NamedTuple):
    path: str
    headers: object
    body: bytes

    @property
    def id(self):
        return self.headers["webhook-id"]

    @property
    def event(self):
        """The body, if its signature is right."""
        signed = b".".join([self.id.encode(), self.headers["webhook-timestamp"].encode(), self.body])
        expected = b64encode(hmac.new(KEY, signed, hashlib.sha256).digest()).decode()
        assert self.headers["webhook-signature"] == f"v1,{expected}"
        return json.loads(self.body)


class Site(ThreadingHTTPServer):
    """It writes the chunks of `answer` to each request, and then hangs until it is closed if `hangs`."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.closing = [], threading.Event()
        self.answer_with(204)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def answer_with(self, status, *headers):
        lines = [f"HTTP/1.1 {status} Whatever", "Content-Length: 0", "Connection: close", *headers, "", ""]
        self.answer, self.hangs = ["\r\n".join(lines).encode()], False

    def hang(self, *chunks):
        self.answer, self.hangs = chunks, True

    def wait_for(self, count):
        wait_until(lambda: len(self.requests) >= count, f"{count} webhooks")
        return self.requests

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A sender that hangs up is no fault."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        answer, hangs = self.server.answer, self.server.hangs
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.requests.append(Request(self.path, self.headers, body))
        for chunk in answer:
            self.wfile.write(chunk)
        if hangs:
            self.server.closing.wait()
