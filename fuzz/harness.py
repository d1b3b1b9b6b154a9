"""A fresh hall for each input, with one gateway before it, on a clock that the input moves and no sockets.

An input is a script. Each step begins a line with `@`: `@0 TEXT` is sent by client 0, `@x 0` hangs that
client up, `@w` waits a second and `@W` a quarter of a minute. In TEXT, a name such as `$CODE` stands for
what the client has last been told.
"""

import asyncio
import logging
import re
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from tests.support.local import GAMES as TRIAL_GAMES
from tests.support.local import LocalHall
from turnhall import Game, Options
from turnhall.gateways.services import Services
from turnhall.hall.accounts.registry import BOT_TOKEN_PREFIX, hash_token
from turnhall.hall.policy import Policy
from turnhall.net.admission import Admission
from turnhall.store.interface import Changes
from turnhall.store.records import AccountRecord
from turnhall.store.sqlite import SqliteStore

ADDRESS = "127.0.0.1"
ACCOUNTS = ("organiser", "ada", "bob")
"""The token of each is BOT_TOKEN_PREFIX and its name."""
_CLIENTS = 4
_MOST_STEPS = 60
_WAITS = {b"w": 1, b"W": 15}
_SCRATCH = tempfile.TemporaryDirectory(prefix="turnhall-fuzz-")
SCRATCH = Path(_SCRATCH.name)


class Parrot(Game[Options, Any]):
    """Takes any move at all and shows it, as a stranger's game might."""

    name = "parrot"

    def setup(self):
        self.said = []
        self.ask(0, free=True)

    def moves(self, seat):
        return [0]

    def play(self, seat, move):
        self.said.append(move)
        self.announce({"type": "said", "move": move})
        self.ask(1 - seat, free=True) if len(self.said) < 4 else self.finish()

    def view(self, seat):
        return {"said": self.said}

    def scores(self):
        return [0, 0]


GAMES = TRIAL_GAMES | {Parrot.name: Parrot}


@contextmanager
def strict_store():
    """PostgreSQL takes no NUL in text. Records are bytes, so a client's text gets there only as a key."""
    read = SqliteStore._rows

    def checked_read(store, query, values=()):
        if any(isinstance(value, str) and "\0" in value for value in values):
            logging.error("A NUL has reached the store as text")
        return read(store, query, values)

    with patch.object(SqliteStore, "_rows", checked_read):
        yield


def _template():
    store, changes = SqliteStore(SCRATCH / "template"), Changes()
    for name in ACCOUNTS:
        token = hash_token(BOT_TOKEN_PREFIX + name)
        changes.accounts[name] = AccountRecord(name, name, 0, token=token, organiser=name == "organiser")
    store.commit(changes)
    store.close()
    return {file.name: file.read_bytes() for file in (SCRATCH / "template").iterdir()}


_TEMPLATE = _template()


@contextmanager
def hall_with_accounts(**policy):
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        for name, content in _TEMPLATE.items():
            Path(folder, name).write_bytes(content)
        local = LocalHall(Path(folder), games=GAMES, **policy)
        try:
            local.store._writer.execute("PRAGMA synchronous = OFF")
            yield local
        finally:
            local.store.close()


@contextmanager
def fresh_hall(**policy):
    """Afterwards it must still answer a newcomer, and start again from what it has stored."""
    with strict_store(), hall_with_accounts(**policy) as local:
        yield local
        local.guest("Bystander").ask("list_rooms", "rooms")
        local.restart(games=GAMES, **policy)


def populate(hall, organiser_token):
    """Gives the API something to find, in a LocalHall or a Server that has ACCOUNTS. Returns the ids."""
    leaver, stayer = hall.table("memory", side=2)
    leaver.send("resign", match=leaver.update["match"])
    stayer.until("result")
    organiser = hall.connect().hello(token=organiser_token)
    terms = {"game": "nope", "no_show_seconds": 3_600}
    tournament = organiser.ask("create_tournament", "tournament", terms=terms)["id"]
    for action in ("enrol", "start"):
        organiser.send(
            "tournament", tournament=tournament, action=action, particulars={"names": ACCOUNTS[1:]}
        )
    assert "error" not in [message["type"] for message in organiser.drain()]
    return {"match": stayer.update["match"], "code": stayer.code, "tournament": tournament}


class SocketlessServices(Services):
    def __init__(self, local):
        super().__init__(local.hall, local.loop, ADDRESS, SCRATCH, lambda: None, Admission(local.loop))
        self.ports = {}

    async def listen(self, what, port, factory):
        self.ports[what] = factory


@contextmanager
def open_gateway(gateway):
    with fresh_hall(walk_ins=gateway.amend(Policy(GAMES)).walk_ins) as local:
        services = SocketlessServices(local)
        asyncio.run(gateway.open(services))
        yield services


class Client:
    """Subclasses connect, and have `send` and `hang_up`."""

    def __init__(self, names):
        """`names` has, for each `$NAME`, the pattern that finds its value in what the client is told."""
        self.heard = bytearray()
        self.closed = False
        self._names = names

    def fill_in(self, text, clients):
        """The first of `clients` that has been told a value gives it."""

        def value(found):
            pattern = self._names.get(found[1].decode())
            told = (re.findall(pattern, client.heard) for client in clients if pattern)
            return next((bytes(values[-1]) for values in told if values), found[0])

        return re.sub(rb"\$([A-Z]+)", value, text)


class Script:
    def __init__(self, data, connect):
        self._data, self._connect = data, connect
        self._present, self._all = {}, []

    def play(self):
        """Yields, after each step, the seconds to let pass."""
        for step in (b"\n" + self._data).split(b"\n@")[1:_MOST_STEPS]:
            verb, text = step[:1], step[2:]
            if verb == b"x":
                self._hang_up(sum(text) % _CLIENTS)
            elif verb and verb not in _WAITS:
                number = verb[0] % _CLIENTS
                if number not in self._present or self._present[number].closed:
                    self._hang_up(number)
                    self._present[number] = self._connect(number)
                    self._all.append((number, self._present[number]))
                    yield 0
                if text and not (client := self._present[number]).closed:
                    own_last = sorted(self._all, key=lambda entry: entry[0] == number)
                    client.send(client.fill_in(text, [other for _, other in reversed(own_last)]))
            yield _WAITS.get(verb, 0)
        for number in list(self._present):
            self._hang_up(number)
            yield 0

    def heard(self):
        everything = b"".join(client.heard for _, client in self._all)
        assert b'"code":"server_error"' not in everything
        return everything

    def _hang_up(self, number):
        if client := self._present.pop(number, None):
            client.hang_up()


def converse(services, data, connect):
    """Returns all that the clients heard."""
    script = Script(data, connect)
    for seconds in script.play():
        services.loop.advance(seconds)
    return script.heard()
