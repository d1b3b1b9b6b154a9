"""A chat API on loopback. Its model knows no game, and chooses from what the prompt says."""

import json
import re
import socket
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-stand-in-0123456789"


def section(prompt, heading):
    return re.search(
        rf"^# {heading}\n(.*?)(?=\n\n# |\n\nThink in|\n\nWhich do)", prompt, re.DOTALL | re.MULTILINE
    )[1]


def choices(prompt):
    asked = section(prompt, "Your turn")
    if examples := re.findall(r"^This one is legal: (.*)", asked, re.MULTILINE):
        return examples
    if listed := re.search(r"^(?:Legal|Suggested) moves: (.*)", asked, re.MULTILINE):
        return listed[1].split(", ")
    if numbers := re.findall(r"^ *(\d+)  ", asked, re.MULTILINE):
        return numbers
    if listed := re.search(r"\((.*)\)$", asked, re.MULTILINE) if asked.startswith("Your") else None:
        return [re.sub(r".*whole number from (\d+).*", r"\1", one) for one in listed[1].split(", ")]
    return ["trust me"]


def choose(messages):
    prompt = messages[0]["content"]
    if "# Your turn" not in prompt:
        return "OK"
    options = choices(prompt)
    # A position gets the same move, also when it is asked for again.
    position = zlib.crc32(prompt.partition("# Your turn")[0].encode())
    return f"This looks best of {len(options)}.\nMOVE: {options[position % len(options)]}"


def completion(text, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish_reason}
    return 200, {}, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 7}}


def failure(status, message="no", headers=None, **error):
    return status, headers or {}, {"error": {"message": message, **error}}


class StandIn(ThreadingHTTPServer):
    """`respond` turns a request's body into the model's text, a whole response, or None to hang up."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.variables = {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY}
        self.respond = lambda body: choose(body["messages"])
        self.script = []
        """Responses that go before `respond`, one for each request."""
        self.requests, self.keys = [], set()
        self.in_flight = self.most_in_flight = 0
        self.lock, self.closing = threading.Lock(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def prompts(self):
        return [body["messages"][0]["content"] for body in self.requests]

    def hang(self, _body):
        self.closing.wait()

    def handle_error(self, request, client_address):
        """A client may give up on a request."""

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(body)
            server.keys.add(self.headers["Authorization"])
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
            scripted = server.script[:1]
            del server.script[:1]
        try:
            response = scripted[0] if scripted else server.respond(body)
        finally:
            with server.lock:
                server.in_flight -= 1
        if response is None:
            self.close_connection = True
            return
        if self.path != "/v1/chat/completions":
            response = 404, {}, "<html>Not here</html>"
        status, headers, content = completion(response) if isinstance(response, str) else response
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
