"""A running match on each gateway, behind one interface, so that a fault is tested on all of them alike.

A table is made with a move due. `send` makes that move, `confirm` reads until the wire shows it, and
`hear_ending` until the wire says that the match is over. `clear` ends it and leaves.
"""

import ctypes
import itertools
import socket
import struct
from contextlib import suppress

from websockets.exceptions import ConnectionClosed

from tests.gateways import nope_clients, werewolf_pages
from tests.gateways.bomberman_wire import GAME_OVER, PROMPT, Arena
from tests.gateways.hangman_client import Parlour, fresh_name
from tests.gateways.memory_client import MemoryClient, SocketWire, begin_turn
from tests.support.server import wait_until

_numbers = itertools.count()


def reset(connection):
    """End a TCP connection as a crashing peer does."""
    with suppress(OSError):
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        connection.shutdown(socket.SHUT_RD)  # wakes a library's reader, which would keep it open
        connection.close()


def cut_off(connection):
    """As when a phone loses its signal: a socket filter drops all that arrives, so not even TCP answers."""
    attach_filter, return_constant = 26, 6
    program = ctypes.create_string_buffer(struct.pack("HBBI", return_constant, 0, 0, 0))
    connection.setsockopt(socket.SOL_SOCKET, attach_filter, struct.pack("HP", 1, ctypes.addressof(program)))


class Table:
    def __init__(self, server, turn, **particulars):
        self.server = server
        self.secrets = []
        self.sit(turn, **particulars)

    def hear_refusal(self):
        """Of the move, as the server cannot save. A wire without words for it keeps the move instead."""

    def send_again(self):
        """When the prompt is repeated, where the move was refused."""

    def vanish(self):
        for client in self.clients:
            reset(getattr(client.socket, "socket", client.socket))

    def clear(self):
        self.vanish()

    def stored(self):
        wait_until(lambda: self.server.get(f"/api/matches/{self.match}").is_success, type(self).__name__)
        return self.server.get(f"/api/matches/{self.match}").json()

    def _look_up_match(self, code=None):
        onlooker = self.server.guest()
        code = code or onlooker.ask("list_rooms", "rooms")["rooms"][-1]["code"]
        self.match = onlooker.ask("watch", "update", code=code)["match"]
        self.secrets.append(code)
        onlooker.close()


class NativeTable(Table):
    def sit(self, turn):
        self.clients = self.mover, _ = self.server.table("memory", move_seconds=turn)
        self.match = self.mover.update["match"]
        self.secrets += [self.mover.code, *(client.token for client in self.clients)]

    def send(self):
        self.mover.answer(0)

    def confirm(self):
        self.mover.until("ack")

    def hear_refusal(self):
        error = self.mover.expect("error")
        assert (error["code"], "cannot save" in error["message"]) == ("unavailable", True)

    def send_again(self):
        self.mover.expect("update")
        self.send()

    def hear_ending(self):
        self.mover.until("result")

    def clear(self):
        for client in self.clients:
            client.ask("leave", "left", code=client.code)
            client.close()


class HangmanTable(Table):
    """A native setter, who can choose the length of a turn, and a guesser on the wire."""

    def sit(self, turn, word="quizzacious"):
        parlour, name = Parlour(self.server), fresh_name()
        self.guesser = parlour.player()
        self.setter = parlour.native_room(
            name, password="open-sesame", auto_start=True, options={"move_seconds": turn}
        )
        assert self.guesser.join(name, "open-sesame") == "200 OK"
        assert self.guesser.await_round() == "guesser"
        self.match = self.setter.expect("update")["match"]
        self.setter.move(word)
        assert "|PLAY|" in self.guesser.hear()
        self.clients = self.setter, self.guesser
        self.secrets += [word, "open-sesame", self.setter.code, self.setter.token, self.guesser.id]

    def send(self):
        self.guesser.say("PLAY|LETTER: z")

    def confirm(self):
        assert "_ z z _" in self.guesser.hear()

    def hear_ending(self):
        assert self.guesser.hear().split("|")[1] in ("WIN", "LOSE")

    def clear(self):
        with suppress(ConnectionClosed):
            self.setter.ask("leave", "left", code=self.setter.code)
        self.vanish()


class MemoryTable(Table):
    """The server's own flag sets the length of a turn."""

    def sit(self, _turn):
        self.mover, self.other = [MemoryClient(SocketWire(self.server)) for _ in range(2)]
        self.clients = self.mover.wire, self.other.wire
        assert begin_turn([self.mover, self.other]) == self.mover.id
        self._look_up_match()

    def send(self):
        self.mover.wire.send(b"1 2")

    def confirm(self):
        value, place = self.other.read_flip()
        assert (int(value) in range(1, 9), place) == (True, "1 2")

    def hear_ending(self):
        self.other.read_flip()
        self.other.read_flip()
        assert self.other.begin_turn() == "-1"


class BombermanTable(Table):
    """For `host bomberman --manual -rounds 1`, whose flag sets the length of a turn."""

    def sit(self, _turn):
        arena = Arena(self.server)
        self.clients = [arena.player(), arena.player()]
        arena.begin(*self.clients)
        self._look_up_match()

    def send(self):
        for client in self.clients:
            client.send("b\n")

    def confirm(self):
        for client in self.clients:
            client.expect("b", (1, 1), (2, 1), PROMPT)

    def hear_ending(self):
        first, second = self.clients
        while (item := first.next()) != GAME_OVER:
            assert item is not None
            if item == PROMPT:
                self.send()
        second.until(GAME_OVER)

    def vanish(self):
        super().vanish()
        for client in self.clients:
            client.close()


class WerewolfTable(Table):
    """Three pages at the vote, in a room that a native host has made for them."""

    def sit(self, turn):
        self.clients = seat_pages(self.server, [1, 2, 11, 12, 13, 14], day_seconds=turn)
        for page in self.clients:
            page.expect("NIGHT_END")
        self._look_up_match(self.clients[0].code)
        self.secrets += [page.token for page in self.clients]

    def send(self):
        for seat, page in enumerate(self.clients):
            page.send("VOTE", index=(seat + 1) % 3)

    def confirm(self):
        for page in self.clients:
            assert [player["vote"] for player in page.expect("GAME_RESULT")["players"]] == [1, 2, 0]

    def hear_refusal(self):
        assert [page.expect("ERROR")["code"] for page in self.clients] == ["unavailable"] * 3

    def send_again(self):
        for page in self.clients:
            page.expect("NIGHT_END")
        self.send()

    def hear_ending(self):
        for page in self.clients:
            while (frame := page.next())["type"] != "GAME_RESULT" and frame.get("code") != "aborted":
                pass


def seat_pages(server, deck, **options):
    """Werewolf pages by seat, whose game has been started."""
    maker = server.guest()
    options = {"step_seconds": 0.01, "confirm_seconds": 0, **options}
    code = maker.ask("create", "room", game="werewolf", options=options)["code"]
    names = werewolf_pages.NAMES[: len(deck) - 3]
    pages = [werewolf_pages.SocketPage(server.port, f"?room={code}").enter(names[0])]
    maker.ask("leave", "left", code=code)
    maker.close()
    for name in names[1:]:
        pages.append(werewolf_pages.SocketPage(server.port, f"?room={code}").enter(name))
        pages[-1].get_ready(name)
    pages[0].code = code
    pages[0].select(*deck)
    return pages


def enrol(server, count):
    """The rows of new accounts."""
    roster = "\n".join(["username", *(f"student{next(_numbers)}" for _ in range(count))])
    return server.operate("POST", "/roster", csv=roster).raise_for_status().json()


def start_tournament(server, rows, **terms):
    """Returns its path below /api."""
    path = "/tournaments/" + server.operate("POST", "/tournaments", **terms).raise_for_status().json()["id"]
    server.operate(
        "POST", f"{path}/actions/enrol", names=[row["username"] for row in rows]
    ).raise_for_status()
    server.operate("POST", f"{path}/actions/start").raise_for_status()
    return path


def nope_wire(server, row):
    return nope_clients.Wire(
        server, {"user": {"id": None, "username": row["username"]}, "accessToken": row["token"]}
    )


class NopeTable(Table):
    """The one game of an organiser's tournament."""

    def sit(self, turn, rows=None):
        rows = rows or enrol(self.server, 2)
        self.clients = [nope_wire(self.server, row) for row in rows]
        self.path = start_tournament(self.server, rows, game="nope", options={"move_seconds": turn})
        state, _ = [wire.expect("game:state") for wire in self.clients]
        self.mover, self.other = sorted(
            self.clients, key=lambda wire: wire.name != state["currentPlayer"]["username"]
        )
        self.mover.expect("game:makeMove")
        self.match = state["gameId"]
        self.secrets += [row["token"] for row in rows]

    def send(self):
        self.mover.answer(nope_clients.legal_move(self.mover.last["game:state"]))

    def confirm(self):
        assert self.other.expect("game:state")["prevPlayer"]["username"] == self.mover.name

    def hear_ending(self):
        self.other.expect("game:status")

    def clear(self):
        self.server.operate("POST", f"{self.path}/actions/cancel")
        self.vanish()
