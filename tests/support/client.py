"""Clients of the native protocol that know nothing of the product's own code."""

import json
from collections import deque

from websockets.sync.client import connect


class Conversation:
    """Keeps all that it has read, and the latest room and update."""

    def __init__(self):
        self.heard = []
        self.room = self.update = None

    def send(self, kind, **fields):
        self.send_text(json.dumps({"type": kind, **fields}))

    def next(self):
        message = self.receive()
        self.heard.append(message)
        if message["type"] == "room":
            self.room = message
        elif message["type"] == "update":
            self.update = message
        elif message["type"] == "welcome":
            self.id, self.token = message["player"]["id"], message["token"]
        return message

    def expect(self, kind, condition=lambda message: True):
        """Read up to the first such message. An error on the way is a failure."""
        while True:
            message = self.next()
            if message["type"] == kind and condition(message):
                return message
            assert message["type"] != "error" or kind == "error", message

    def ask(self, kind, answer, /, **fields):
        self.send(kind, **fields)
        return self.expect(answer)

    def hello(self, **fields):
        self.ask("hello", "welcome", **fields)
        return self

    def refused(self, kind, /, **fields):
        """Send a request that must fail, and return the error."""
        self.send(kind, ref="doomed", **fields)
        error = self.expect("error")
        assert error["ref"] == "doomed", error
        return error

    def drain(self):
        """All that has been sent and not yet read. Replies keep their order, so an error marks the end."""
        start = len(self.heard)
        self.send("move", match="", prompt=0, move=None, ref="marker")
        self.expect("error", lambda error: error.get("ref") == "marker")
        self.heard.pop()
        return self.heard[start:]

    @property
    def code(self):
        return self.room["code"]

    @property
    def prompt(self):
        return self.update.get("prompt")

    def answer(self, move, **fields):
        self.send("move", match=self.update["match"], prompt=self.prompt["id"], move=move, **fields)

    def move(self, move, **fields):
        """Answer the open prompt, and wait for the acknowledgement."""
        prompt = self.prompt["id"]
        self.answer(move, **fields)
        return self.expect("update", lambda update: update.get("ack") == prompt)

    def until(self, key):
        """The first update, from the present one on, that has this field."""
        return self.update if key in self.update else self.expect("update", lambda update: key in update)


class Client(Conversation):
    def __init__(self, url, **options):
        super().__init__()
        self.socket = connect(
            url, proxy=None, max_size=None, max_queue=None, close_timeout=0.1, **options
        ).__enter__()
        self.frames = []
        self._unread = deque()

    def send_text(self, text):
        self.socket.send(text)

    def receive(self):
        if not self._unread:
            self.frames.append(self.socket.recv(timeout=30))
            parsed = json.loads(self.frames[-1])
            self._unread.extend(parsed if isinstance(parsed, list) else [parsed])
        return self._unread.popleft()

    def close(self):
        self.socket.close()


class ClientFactory:
    """Makes guests and whole tables of them, on anything that has a `connect` method."""

    def guest(self, name="Guest", **hello):
        return self.connect().hello(name=name, **hello)

    def rejoin(self, client, **hello):
        return self.connect().hello(token=client.token, **hello)

    def table(self, game, seats=2, **options):
        """Clients in the order of their seats, each holding its opening update."""
        clients = [self.guest(f"Seat {seat}") for seat in range(seats)]
        code = clients[0].ask("create", "room", game=game, seats=seats, options=options, auto_start=True)[
            "code"
        ]
        for client in clients[1:]:
            client.ask("join", "room", code=code)
        for client in clients:
            client.expect("update")
        return clients
