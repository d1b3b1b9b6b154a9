"""The terminal client outside a room: it asks for a name, and then for one room after another."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from turnhall.client.terminal.console import Console, Quit
from turnhall.client.terminal.keyboard import say
from turnhall.client.terminal.room_screen import RoomScreen
from turnhall.engine.errors import Code, Refused
from turnhall.engine.game import GameType
from turnhall.engine.text import TextBoard
from turnhall.protocol import requests as ask
from turnhall.protocol.replies import RoomList, RoomState


@dataclass(frozen=True)
class Presets:
    """What the command line has settled. Given a game or a code, there is no menu."""

    name: str | None = None
    game: str | None = None
    join: str | None = None
    watch: str | None = None
    resume: str | None = None
    options: dict[str, Any] = field(default_factory=dict)


class Menu:
    """Lets the person create, join or watch a room, and hands each to a `RoomScreen`."""

    def __init__(
        self, url: str, offered: list[Mapping[str, Any]], installed: Mapping[str, GameType], presets: Presets
    ) -> None:
        """`offered` is the server's list of games. One that is not installed here gets the plain board."""
        self._console = Console(url)
        self._offered = offered
        self._installed = installed
        self._presets = presets

    def run(self) -> None:
        presets = self._presets
        with suppress(Quit):
            if presets.resume:
                self._resume(presets.resume)
                return
            self._sign_in()
            if presets.game:
                self._against_bots(presets.game)
            elif code := presets.join or presets.watch:
                self._enter(ask.Join if presets.join else ask.Watch, code)
            else:
                self._menu()

    def _sign_in(self) -> None:
        name = self._presets.name
        while True:
            try:
                self._console.sign_in(ask.Hello(name or self._console.ask("Your name: ")))
                return
            except Refused as refusal:
                say(f"Refused: {refusal}.")
                name = None

    def _resume(self, token: str) -> None:
        if len(rooms := self._console.sign_in(ask.Hello(token=token)).rooms) != 1:
            why = "that player is in several rooms; use the browser" if rooms else "that room has closed"
            raise Refused(Code.NO_SUCH_ROOM, why)
        self._show_room(self._console.expect(RoomState))

    def _menu(self) -> None:
        labels = ("Play against house bots", "Create a room", "Join a room", "Watch a room")
        titles = [game["title"] for game in self._offered]
        while (choice := self._console.choose("What now?", labels)) is not None:
            try:
                if choice >= 2:
                    self._pick_room(ask.Join if choice == 2 else ask.Watch)
                elif (index := self._console.choose("Which game?", titles)) is not None:
                    (self._create if choice else self._against_bots)(self._offered[index]["name"])
            except Refused as refusal:
                say(f"Refused: {refusal}.")

    def _against_bots(self, game: str) -> None:
        create = ask.Create(game, options=self._presets.options, private=True, auto_start=True)
        room = self._console.request(create, RoomState)
        for _ in range(room.seats - 1):
            self._console.connection.send(ask.AddBot(room.code, self._best_level(game)))
        self._show_room(room)

    def _best_level(self, game: str) -> str:
        """The strongest house bot's level. The game of a room on hold is not offered, so it has no list."""
        return str(
            next((offered["bots"][-1] for offered in self._offered if offered["name"] == game), "random")
        )

    def _create(self, game: str) -> None:
        console = self._console
        name = console.ask("The room's name (Enter for none): ")
        password = console.ask("Its password (Enter for none): ")
        while True:
            seats = console.ask("How many players (Enter for the usual)? ")
            if seats and not (seats.isdecimal() and len(seats) < 4):
                say("Type a number.")
                continue
            create = ask.Create(
                game, int(seats) if seats else None, self._presets.options, name, password, auto_start=True
            )
            try:
                room = console.request(create, RoomState)
            except Refused as refusal:
                if not (seats and refusal.code == Code.BAD_OPTIONS):
                    raise
                say(f"Refused: {refusal}.")
            else:
                say("The match starts when the room is full.")
                self._show_room(room)
                return

    def _pick_room(self, how: type[ask.Join | ask.Watch]) -> None:
        rooms = self._console.request(ask.ListRooms(), RoomList).rooms
        labels = [
            f"{room.name} ({room.game}, {room.players} of {room.seats}"
            f"{', playing' * room.playing}{', password' * room.locked})"
            for room in rooms
        ]
        index = self._console.choose("Which room?", [*labels, "One whose code I have"])
        if index is not None:
            self._enter(how, rooms[index].code if index < len(rooms) else self._console.ask("Its code: "))

    def _enter(self, how: type[ask.Join | ask.Watch], code: str) -> None:
        password = None
        while password != "":
            try:
                room = self._console.request(how(code, password), RoomState)
            except Refused as refusal:
                if refusal.code != Code.WRONG_PASSWORD:
                    raise
                password = self._console.ask(f"{'Wrong. ' * bool(password)}Its password (Enter to go back): ")
            else:
                self._show_room(room)
                return

    def _show_room(self, room: RoomState) -> None:
        rules = self._installed.get(room.game)
        board = rules.text_board if rules else TextBoard
        screen = RoomScreen(self._console, room, board, self._best_level(room.game))
        try:
            screen.run()
        except (Quit, KeyboardInterrupt, ConnectionError):
            if screen.keeps_seat:
                say(f"\nYour seat is kept. Come back with:\n{self._console.way_back}")
            else:
                self._console.connection.send(ask.Leave(room.code))  # Nobody should wait for a timeout.
            raise
