"""Clients of the Nope protocol that know nothing of the product's own code."""

import itertools
import json
import queue
import threading

import httpx
import socketio
from websockets.sync.client import connect

from tests.support.server import PATIENCE

FAST = ("--move-pause", 0, "--game-pause", 0)
HOST = ("host", "nope")
REASON = "Ich könnte \U0001f0cf\x1e\u2028"  # with the character that separates a poll's packets
http = httpx.Client(
    timeout=PATIENCE, trust_env=False, verify=False, limits=httpx.Limits(max_keepalive_connections=0)
)
_numbers = itertools.count()


def sign_up(server, name=None):
    """The body of the log-in."""
    name = name or f"player{next(_numbers)}"
    given = {"username": name, "password": "secret-word", "firstname": "Firstly", "lastname": "Lastly"}
    assert http.post(f"{server.url}/api/auth/register", json=given).status_code == 201
    return http.post(f"{server.url}/api/auth/login", json=given).json()


def colors(card):
    return (
        {"red", "green", "blue", "yellow"}
        if card["color"] in (None, "multi")
        else {*card["color"].split("-")}
    )


def legal_move(state):
    """Puts whenever it can, so that games are short. For the contest rules."""
    demand = state["lastTopCard"] if state["topCard"]["type"] == "see-through" else state["topCard"]
    count = demand["value"] or 1
    matching = [card for card in state["hand"] if colors(card) & colors(demand)]
    actions = [card for card in matching if card["type"] in ("reboot", "see-through")]
    cards = sorted(matching, key=lambda card: card["value"] or 0)[-count:]
    if len(cards) < count:
        cards = actions[:1]
    if cards:
        return {"type": "put", **{f"card{n}": card for n, card in enumerate(cards, 1)}, "reason": REASON}
    taken = state["lastMove"] and state["lastMove"]["type"] == "take"
    return {"type": "nope" if taken and state["prevPlayer"] == state["currentPlayer"] else "take"}


class Bot:
    """The python-socketio client as it comes, which handles each event on a thread of its own."""

    def __init__(self, server, login, transports):
        self.id = login["user"]["id"]
        self.heard = []
        self.final = None
        self.finished = threading.Event()
        self._turns = queue.Queue()
        self.client = socketio.Client(reconnection=False, handle_sigint=False)
        self.client.on("*", self._hear)
        self.client.on("game:makeMove", lambda _prompt: legal_move(self._turns.get(timeout=PATIENCE)))
        auth = {"token": login["accessToken"]}
        self.client.connect(server.url, auth=auth, transports=transports, wait_timeout=PATIENCE)

    def _hear(self, event, body, *more):
        self.heard.append((event, body, more))
        if event == "game:state":
            if body["currentPlayer"]["id"] == self.id and all(each["handSize"] for each in body["players"]):
                self._turns.put(body)
        elif event == "tournament:info" and body["status"] == "FINISHED":
            self.final = body
            self.finished.set()

    def call(self, event, argument=None):
        answer = self.client.call(event, argument, timeout=PATIENCE)
        assert answer["success"], answer
        return answer["data"]


class Wire:
    """Socket.IO frames on a bare WebSocket, for tests of their order and their text."""

    def __init__(self, server, login=None, auth=None):
        self.login = login or sign_up(server)
        self.id, self.name = self.login["user"]["id"], self.login["user"]["username"]
        self.heard = []
        self.frames = []
        self.last = {}
        self._ids = itertools.count()
        url = f"ws://127.0.0.1:{server.port}/socket.io/?EIO=4&transport=websocket"
        self.socket = connect(url, proxy=None, max_queue=None, close_timeout=0.1).__enter__()
        self.opening = json.loads(self.frame()[1:])
        self.socket.send("40" + json.dumps({"token": self.login["accessToken"]} if auth is None else auth))
        self.greeting = self.frame()

    def frame(self):
        while (frame := self.socket.recv(timeout=PATIENCE)) == "2":
            self.socket.send("3")
        self.frames.append(frame)
        return frame

    def next(self):
        """An event's name, or "ack", and its body."""
        frame = self.frame()
        start = frame.index("[")
        name, body, *_ = ["ack"] * frame.startswith("43") + json.loads(frame[start:])
        if name == "game:makeMove":
            self.prompt = frame[2:start]
        self.heard.append((name, body))
        self.last[name] = body
        return name, body

    def expect(self, event, message=""):
        while True:
            name, body = self.next()
            if name == event and (not message or message in body["message"]):
                return body

    def call(self, event, *arguments):
        self.socket.send(f"42{next(self._ids)}{json.dumps([event, *arguments])}")
        return self.expect("ack")

    def refusal(self, event, *arguments):
        answer = self.call(event, *arguments)
        assert (answer["success"], answer["data"]) == (False, None)
        return answer["error"]["message"]

    def drain(self):
        """All that was sent and not yet read. A request that must fail marks the end."""
        start = len(self.heard)
        self.refusal("tournament:create", 0)
        self.heard.pop()
        return self.heard[start:]

    def answer(self, *arguments):
        self.socket.send(f"43{self.prompt}{json.dumps(arguments)}")

    def play_until(self, event, message="", choose=legal_move):
        while True:
            name, body = self.next()
            if name == event and message in body["message"]:
                return body
            if name == "game:makeMove":
                self.answer(choose(self.last["game:state"]))

    def close(self):
        self.socket.close()


def gather(server, count=2, best_of=3):
    """The clients of a new tournament, its host first, and its id."""
    wires = [Wire(server) for _ in range(count)]
    tournament = wires[0].call("tournament:create", best_of)["data"]["tournamentId"]
    for wire in wires[1:]:
        assert wire.call("tournament:join", tournament)["success"]
    return wires, tournament


def first_prompt(*wires):
    """Of two players, the one who has been asked for the next game's first move, and the other."""
    states = [wire.expect("game:state") for wire in wires]
    mover, other = wires if states[0]["currentPlayer"]["id"] == wires[0].id else wires[::-1]
    mover.expect("game:makeMove")
    return mover, other
