"""Many people at once: watchers and their chat, a cup, and another site's users and webhook."""

import base64
import os
import random
import time
from collections.abc import Iterator
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import jwt
from playwright.sync_api import Browser

from benchmarks.features.tables import play, seat_two
from benchmarks.features.timing import page, timed, wait_until
from benchmarks.figures import Figure
from benchmarks.servers import HOST, Server, serving
from benchmarks.wire import Wire, guest

TICKET_KEY = os.urandom(32).hex()


def watchers(server: Server, count: int) -> Iterator[Figure]:
    players, _, code = seat_two(server, "memory", {"side": 10})
    claims = ({"sub": str(n), "name": f"User {n}", "exp": int(time.time()) + 300} for n in range(count))
    tickets = [jwt.encode(one, jwt.Key.load(TICKET_KEY, "HS256"), "HS256") for one in claims]
    wires, what = list[Wire](), f"{count} watchers"

    def arrive() -> None:
        for ticket in tickets:
            wires.append(Wire(server.port).request("hello", ticket=ticket).request("watch", code=code))
        for wire in wires:
            wire.reply("update")

    def chat() -> None:
        for number, wire in enumerate(wires[:20]):
            wire.request("chat", code=code, text=f"line {number}").expect(b"line %d" % number)

    yield timed(server, f"{what}: arriving, with tickets", arrive)
    yield timed(server, f"{what}: 20 lines of chat", chat)
    yield timed(server, f"{what}: 100 moves", partial(play, players, 100, random.Random(0)))


def cup(server: Server, browser: Browser, count: int) -> Iterator[Figure]:
    wires, what = [guest(server.port) for _ in range(count)], f"cup of {count}"
    terms = {"game": "memory", "for_people": True, "guests": True, "private": True}
    key = wires[0].request("create_tournament", terms=terms).reply("tournament")["id"]

    def everybody(action: str, answer: str) -> None:
        for wire in wires:
            wire.request("follow", tournament="mine").request("tournament", tournament=key, action=action)
        for wire in wires:
            wire.reply(answer)

    yield timed(server, f"{what}: joining", partial(everybody, "join", "tournament"))
    wires[0].request("tournament", tournament=key, action="start").expect(b"needs_ready")
    yield timed(server, f"{what}: all ready, and dealt in", partial(everybody, "ready", "update"))
    yield page(browser, server, f"{what}: its page", f"{server.url}/t/{key}", "tbody tr")


class Site(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response_only(204)
        self.end_headers()


def backlog(events: int) -> Figure:
    """The site listens, but answers nothing until the events have piled up."""
    with ThreadingHTTPServer((HOST, 0), Site) as site:
        secret = "whsec_" + base64.b64encode(os.urandom(32)).decode()
        hook = ["--webhook", f"http://{HOST}:{site.server_port}/", "--webhook-secret", secret]
        with serving("turnhall", "serve", *hook) as server:
            for _ in range(events):
                wires, _, _ = seat_two(server, "memory", {})
                wires[0].request("resign", match=wires[0].reply("update")["match"]).expect(b'"result"')
            Thread(target=site.serve_forever, daemon=True).start()
            sent = partial(wait_until, lambda: server.metric("webhook_delivered_total") >= events)
            figure = timed(server, f"{events} events: a webhook's backlog", sent)
        site.shutdown()
    return figure


def measure(scale: int, browser: Browser) -> Iterator[Figure]:
    with serving("turnhall", "serve", "--ticket-key", TICKET_KEY) as server:
        yield from watchers(server, 100 * scale)
        yield from cup(server, browser, 6 if scale == 1 else 64)
    yield backlog(100 * scale)
