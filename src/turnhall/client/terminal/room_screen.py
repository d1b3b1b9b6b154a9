"""Time in one room: waiting, playing, watching, and the question of a rematch."""

from contextlib import ExitStack

from turnhall.client.terminal.console import Console, Quit
from turnhall.client.terminal.keyboard import say
from turnhall.client.terminal.narration import tell, tell_result
from turnhall.engine.bots import BotSeat, Turn, random_bot
from turnhall.engine.errors import Code
from turnhall.engine.rng import Rng
from turnhall.engine.text import TextBoard
from turnhall.engine.updates import Update
from turnhall.protocol import requests as ask
from turnhall.protocol.replies import Error, Left, Reply, RoomState, Said, Welcome

COMMANDS = "/say TEXT, /bot [LEVEL], /start, /resign, /leave, /quit"
_HOME = "\x1b[H\x1b[2J"


class RoomScreen:
    def __init__(self, console: Console, room: RoomState, board_type: type[TextBoard], level: str) -> None:
        self._level = level
        self._console = console
        self._room = room
        self._board_type = board_type
        self._board = self._board_type([], room.options)
        self._update: Update | None = None
        self._turn: Turn | None = None
        """What is being asked, until it is answered."""
        self._asked = 0
        self._drawn = ""
        self._roll = ""
        self._held: str | None = None
        self._key = ""
        self._voting = False
        self._leaving = False
        self._keys = ExitStack()

    def run(self) -> None:
        """Returns once the person is out of the room."""
        say(f"Room {self._room.code} ({self._room.game}). At any time: {COMMANDS}")
        if self._room.invitation:
            say(f"Its invitation, which works in place of the code: {self._room.invitation}")
        self._on_room(self._room)
        with self._keys:
            while True:
                asked = (self._turn or self._voting) and not self._leaving
                match happening := self._console.next(None if asked else self._takes_unasked):
                    case str():
                        self._on_typed(happening)
                    case Left():
                        if happening.reason != "left":
                            say(
                                {"kicked": "The host has removed you."}.get(
                                    happening.reason, "The room has closed."
                                )
                            )
                        return
                    case Welcome() if self._room.code not in happening.rooms:
                        say("The connection is back, but you are not in the room any more.")
                        return
                    case _:
                        self._on_reply(happening)

    def _takes_unasked(self, text: str) -> bool:
        """In a script, a command can be meant for the lobby; in a match it waits for the next question."""
        return text.startswith("/") and self._room.match is None and not self._leaving

    def _on_reply(self, reply: Reply) -> None:
        match reply:
            case Update():
                self._on_update(reply)
            case RoomState():
                self._on_room(reply)
            case Said():
                self._interrupt(f"<{reply.player.name}> {reply.text}")
            case Welcome():
                say("The connection is back.")
                self._asked = 0
                self._voting = self._voting or bool(self._update and self._update.result and self._seated)
                self._ask()
            case Error():
                if reply.code == Code.ILLEGAL_MOVE and self._update:
                    self._turn = self._new_turn(self._update)
                elif reply.code in (Code.PAUSED, Code.UNAVAILABLE):
                    self._asked = 0
                elif reply.ref == "leave":
                    self._leaving = False
                elif reply.ref == "rematch":
                    self._leave()
                say(f"Refused: {reply.message}.")
                self._ask()

    @property
    def _seated(self) -> bool:
        return any(member.id == self._console.me for member in self._room.members)

    def _on_room(self, room: RoomState) -> None:
        if room.held and room.held != self._held:
            self._turn, self._voting = None, False
            say(f"\nThis room is on hold until its rules are back: {room.held}.")
        self._room, self._held = room, room.held
        if any(member.id == self._console.me and not member.ready for member in room.members):
            self._console.line.send(ask.Ready(room.code))
        roll = (
            f"Here ({len(room.members)} of {room.seats}): {', '.join(member.name for member in room.members)}"
        )
        if roll != self._roll and not self._console.keyboard.by_key:
            self._roll = roll
            self._interrupt(roll)
        self._leave_if_alone()

    def _leave_if_alone(self) -> None:
        room, update = self._room, self._update
        over = update and update.result and room.match and room.match.id == update.match
        if over and room.match and self._seated and len(room.members) == 1 < len(room.match.players):
            say("\nThe others have left.")
            self._leave()

    def _on_update(self, update: Update) -> None:
        earlier, self._update, seating = self._update, update, self._room.match
        if earlier and earlier.result and earlier.match == update.match:
            return  # the end, said again after a reconnect
        if seating and (earlier is None or earlier.match != update.match):
            self._board = self._board_type([player.name for player in seating.players], self._room.options)
            self._asked, self._drawn, self._voting = 0, "", False
            self._keys.enter_context(
                self._console.keyboard.single_keys(bool(self._board.keys) and update.seat is not None)
            )
        was_asking = self._turn is not None
        if update.prompt is None or update.paused:
            self._turn, self._asked = None, 0 if update.paused else self._asked
        fresh = update.prompt is not None and not update.paused and update.prompt.id != self._asked
        if fresh and update.prompt:
            self._turn, self._asked = self._new_turn(update), update.prompt.id
        if self._show(update, was_asking) or fresh:
            self._ask()
        if update.result:
            self._keys.close()
            say(tell_result(update.result, self._board.names, update.seat))
            self._voting = self._seated and not self._room.rated
            self._leave_if_alone()
            self._ask()
        elif self._turn and self._key:
            self._on_key(self._key)

    def _show(self, update: Update, was_asking: bool) -> bool:
        lines = [line for event in update.plain_events() if (line := tell(self._board, event))]
        view = update.plain_view()
        drawing = self._drawn if view is None else self._board.draw(view, update.seat)
        if self._console.keyboard.by_key:
            print(_HOME, end="")
            lines = [drawing, *lines]
        elif drawing != self._drawn and (
            update.prompt or update.result or update.seat is None or not lines or not self._drawn
        ):
            lines.append(drawing)  # others' moves are told in a line each, and drawn when it matters
        else:
            drawing = self._drawn
        self._drawn = drawing
        if lines:
            say("\n" * (was_asking and not self._console.keyboard.by_key) + "\n".join(lines))
        return bool(lines)

    def _new_turn(self, update: Update) -> Turn | None:
        if update.prompt is None:
            return None
        room = self._room
        return BotSeat(random_bot, room.game, room.options, len(self._board.names), Rng("")).turn(update)

    def _ask(self) -> None:
        if self._leaving:
            return
        if self._turn:
            say(self._board.ask(self._turn) + "q leaves." * self._console.keyboard.by_key, end="")
        elif self._voting:
            say("Play again? (y or n): ", end="")

    def _interrupt(self, line: str) -> None:
        say(f"\n{line}" if self._turn or self._voting else line)
        self._ask()

    # What the person types.

    def _on_typed(self, text: str) -> None:
        if self._console.keyboard.by_key:
            self._on_key(text)
            return
        self._console.echo(text)
        if text.startswith("/"):
            self._on_command(*text[1:].partition(" ")[::2])
        elif self._turn and text:
            try:
                self._move(self._board.read(text, self._turn))
            except ValueError as problem:
                say(f"{str(problem).capitalize()}.")
        elif self._voting and text.lower() in ("y", "yes"):
            self._voting = False
            self._console.line.send(ask.Rematch(self._room.code, ref="rematch"))
            if sum(not member.bot and not member.rematch for member in self._room.members) > 1:
                say("Waiting for the others...")
        elif self._voting and text.lower() in ("n", "no"):
            self._leave()
        elif text and not self._voting:
            say("It is not your turn.")
        self._ask()

    def _on_key(self, key: str) -> None:
        """A key pressed between prompts is kept for the next."""
        self._key = ""
        if key == "q":
            self._leave()
        elif key in self._board.keys and self._turn:
            self._move(self._board.keys[key])
        elif key in self._board.keys:
            self._key = key

    def _on_command(self, name: str, rest: str) -> None:
        code, send = self._room.code, self._console.line.send
        match name:
            case "say":
                send(ask.Chat(code, rest))
            case "bot":
                send(ask.AddBot(code, rest or self._level))
            case "start":
                send(ask.Start(code))
            case "resign" if self._update:
                self._turn = None
                send(ask.Resign(self._update.match))
            case "leave":
                self._leave()
            case "quit":
                raise Quit
            case _:
                say(f"The commands are {COMMANDS}")

    def _move(self, move: object) -> None:
        assert self._update is not None
        self._turn = None
        self._console.line.send(ask.Move(self._update.match, self._asked, move))

    def _leave(self) -> None:
        if not self._leaving:
            self._leaving = True
            self._console.line.send(ask.Leave(self._room.code, ref="leave"))
