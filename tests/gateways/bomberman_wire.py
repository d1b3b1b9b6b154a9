"""Clients of the Bomberman wire. Like the known bots they read by line and match each line strictly."""

import re
import socket
from typing import NamedTuple

from tests.support.server import PATIENCE, wait_until

GREETING = ["Successfully connected to Bomberman-Server", "Enter q to disconnect."]
PROMPT = "wfyc: waiting for your command"
GAME_OVER = "game is over"
RULE = "*" * 59
OPENING = re.compile(rf"(?:messageLength:(\d+))?(\x1b\[H\x1b\[2J{re.escape(RULE)})")
HEADER = re.compile(
    r"game:(\d+)/\d+,round:(\d+)/\d+,players:(\d+),mapsize:x(\d\d)y(\d\d),timeout:\d+\.\d\ds,"
)
SCORE_ROW = re.compile(r"name:([^,;]+),score:(\d+),x:(\d+),y:(\d+);")


class Frame(NamedTuple):
    game: int
    round: int
    rows: list[str]
    players: dict[str, tuple[int, int, int]]
    """Score, x and y by name, the fox first."""
    text: str

    @property
    def when(self):
        return self.game, self.round


class Wire:
    def __init__(self, port, lengths):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._file = self.socket.makefile("rb")
        self._lengths = lengths

    def send(self, text):
        self.socket.sendall(text if isinstance(text, bytes) else text.encode())

    def close(self):
        self._file.close()
        self.socket.close()

    def line(self):
        try:
            line = self._file.readline()
        except ConnectionResetError:
            return None
        return line.decode(errors="replace").removesuffix("\n") if line else None

    def next(self):
        """A frame, a line, or None once the link is closed."""
        line = self.line()
        opening = OPENING.fullmatch(line or "")
        return self._frame(opening) if opening else line

    def _frame(self, opening):
        lines = [opening[2], *self.until(RULE), RULE]
        text = "\n".join(lines) + "\n"
        assert opening[1] == (str(len(text.encode())) if self._lengths else None)
        game, round_, count, width, height = map(int, HEADER.fullmatch(lines[2]).groups())
        rows, table = lines[5 : 5 + height], lines[5 + height :]
        assert [lines[1], *lines[3:5], *table[:2], table[-2]] == [
            "",
            "",
            "map:",
            "",
            "scoretable:",
            "/scoretable",
        ]
        assert all(re.fullmatch(rf"(?:[*PfpBwWrbh_]\|){{{width}}}", row) for row in rows)
        found = [SCORE_ROW.fullmatch(row).groups() for row in table[2:-2]]
        players = {name: tuple(map(int, numbers)) for name, *numbers in found}
        assert len(players) == len(found) == count
        return Frame(game, round_, [row.replace("|", "") for row in rows], players, text)

    def until(self, last):
        """All that comes before this."""
        heard = []
        while (item := self.next()) != last:
            assert item is not None, heard
            heard.append(item)
        return heard

    def expect(self, *items):
        """Lines, with (game, round) for a frame."""
        heard = [self.next() for _ in items]
        assert outline(heard) == list(items)
        return heard

    def say(self, line, *replies):
        self.send(line + "\n")
        return self.expect(line, *replies)

    def greeted(self):
        self.expect(*GREETING)
        self.id = re.fullmatch("YourID:([a-z]{8})", self.line())[1]
        self.name = re.fullmatch("YourName:(.+)", self.line())[1]
        return self

    def rename(self, name):
        self.say(f"name:{name}", f"YourID:{self.id}", f"YourName:{name}")
        self.name = name


def outline(heard):
    return [item.when if isinstance(item, Frame) else item for item in heard]


class Arena:
    """A server, its console, and the connections that one test makes to it."""

    def __init__(self, server):
        self.server = server
        self._wires = []

    def connect(self, what="Bomberman"):
        self._wires.append(Wire(self.server.port_of(what), lengths=what == "Bomberman"))
        return self._wires[-1]

    def player(self):
        return self.connect().greeted()

    def spectator(self):
        return self.connect("Bomberman spectators")

    def type(self, command, answer):
        """Type on the console, and wait until it prints this."""
        printed = len(self.server.log)
        self.server.process.stdin.write(command.encode() + b"\n")
        self.server.process.stdin.flush()
        wait_until(lambda: answer in self.server.log[printed:], answer)

    def begin(self, *players):
        """Start by hand, and read up to the first prompt. Returns the opening frame."""
        self.type("start", "Started.")
        return [player.expect((1, 1), PROMPT) for player in players][0][0]  # noqa: RUF015

    def rooms(self):
        client = self.server.guest()
        rooms = client.ask("list_rooms", "rooms", game="bomberman")["rooms"]
        client.close()
        return rooms

    def close(self):
        while self._wires:
            self._wires.pop().close()
        assert not re.search(r"Traceback|^\S+ \S+ (ERROR|WARNING)", self.server.log, re.MULTILINE)


def host_arguments(flags):
    return {"command": ("host", "bomberman", *flags.split())}


def play_out(players, choose):
    """Answer each prompt as the Java bot does, blank line and all. Returns what each player heard."""
    heard = [[] for _ in players]
    while True:
        for player, items in zip(players, heard, strict=True):
            while (item := player.next()) not in (PROMPT, GAME_OVER):
                assert item is not None, items
                items.append(item)
            items.append(item)
            if item == PROMPT:
                latest = next(item for item in reversed(items) if isinstance(item, Frame))
                player.send(choose(player, latest) + "\r\n\r\n")
        if heard[0][-1] == GAME_OVER:
            return heard
