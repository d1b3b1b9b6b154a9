"""The terminal client inside a room: waiting, playing, watching, and the question of a rematch."""

from contextlib import ExitStack

from turnhall.catalog import RulesLoader
from turnhall.client.terminal.console import Console, Quit
from turnhall.client.terminal.form_filling import FormFilling
from turnhall.client.terminal.keyboard import say
from turnhall.client.terminal.narration import (
    tell,
    tell_clocks,
    tell_result,
    tell_teams,
    tell_time,
    tell_wait,
)
from turnhall.client.terminal.optional_menu import OptionalMenu
from turnhall.engine.bots import BotSeat, Turn, random_bot
from turnhall.engine.errors import Code
from turnhall.engine.rng import Rng
from turnhall.engine.text import FillIn, TextBoard
from turnhall.engine.text_forms import is_one_value
from turnhall.engine.updates import Update
from turnhall.protocol import requests as ask
from turnhall.protocol.autoplay import teams_at
from turnhall.protocol.replies import Error, Left, Member, Reply, RoomState, Said, Welcome

_COMMANDS = "/say TEXT, /team TEXT, /bot [LEVEL], /start, /resign, /leave, /quit"
_CLEAR_SCREEN = "\x1b[H\x1b[2J"
_PARTINGS = {"kicked": "The host has removed you.", "absent": "You were away too long."}


class RoomScreen:
    """Prints what happens in one room, and turns what the person types into requests."""

    def __init__(self, console: Console, room: RoomState, board_type: type[TextBoard], level: str) -> None:
        """`level` is that of the house bot which a plain /bot adds."""
        self._level = level
        self._send = console.connection.send
        self._console = console
        self._room = room
        self._board_type = board_type
        self._board = self._board_type([], room.options)
        self._update: Update | None = None
        self._turn: Turn | None = None
        """What is being asked, until it is answered."""
        self._filling: FormFilling | None = None
        """The answer to it, while that is asked for field by field."""
        self._optional = OptionalMenu()
        self._asked = 0
        """The id of the last prompt that was put to the person."""
        self._drawn = ""
        self._told = ["", ""]
        """The last lines that were printed about who is here and whom the room is waiting for."""
        self._key = ""
        """A key that was pressed between prompts, and is kept for the next."""
        self._agreed = False
        """Whether a yes to a rematch is on its way to the server."""
        self._leaving = False
        self._keys = ExitStack()

    def run(self) -> None:
        """Returns once the person is out of the room."""
        say(f"Room {self._room.code} ({self._room.game}). At any time: {_COMMANDS}")
        if self._room.invitation:
            say(f"Its invitation, which works in place of the code: {self._room.invitation}")
        self._on_room(self._room)
        with self._keys:
            while True:
                match arrival := self._console.next(None if self._asking else self._takes_unasked):
                    case str():
                        self._on_typed(arrival)
                    case Left():
                        if arrival.reason != "left":
                            say(_PARTINGS.get(arrival.reason, "The room has closed."))
                        return
                    case Welcome() if self._room.code not in arrival.rooms:
                        say("The connection is back, but you are not in the room any more.")
                        return
                    case _:
                        self._on_reply(arrival)

    def _takes_unasked(self, text: str) -> bool:
        """A script's commands are obeyed in the lobby. In a match they wait for the next question."""
        in_lobby = self._room.match is None or self._room.status == "needs_players"
        return text.startswith("/") and in_lobby and not self._leaving

    def _on_reply(self, reply: Reply) -> None:
        match reply:
            case Update():
                self._on_update(reply)
            case RoomState():
                self._on_room(reply)
            case Said():
                say(
                    "\n" * self._asking + f"<{reply.player.name}>{' (to the team)' * reply.team} {reply.text}"
                )
                self._ask()
            case Welcome():
                say("The connection is back.")
                self._asked, self._agreed, self._optional.moves = 0, False, {}
                if self._leaving:  # The request was lost with the connection.
                    self._leaving = False
                    self._leave()
                # A member without a seat watches the match, and a restarted server has forgotten that.
                if self._update and self._update.seat is None and self._result_is_due:
                    self._send(ask.Watch(self._room.code, match=self._update.match))
                self._ask()
            case Error():
                if reply.ref == "optional":
                    say("\n" * self._asking, end="")  # The seat's own question is as it was.
                elif reply.code == Code.ILLEGAL_MOVE and self._update and self._update.prompt:
                    self._begin_turn(self._update)
                elif reply.ref == "leave":
                    self._leaving = False
                elif reply.ref == "rematch":
                    self._agreed = False
                elif reply.code in (Code.PAUSED, Code.UNAVAILABLE) and self._turn is None:
                    self._asked = 0  # The update that follows when play goes on asks again.
                say(f"Refused: {reply.message}.")
                self._ask()

    @property
    def keeps_seat(self) -> bool:
        """In a slow room, people are expected to go away between their moves."""
        return self._room.slow and self._member is not None

    @property
    def _member(self) -> Member | None:
        return next((member for member in self._room.members if member.id == self._console.me), None)

    @property
    def _result_is_due(self) -> bool:
        """A room reports the end of a match just before its result, which has to be printed first."""
        update, match = self._update, self._room.match
        return bool(update and match and update.match == match.id and update.result is None)

    @property
    def _offered_rematch(self) -> bool:
        me = self._member
        return me is not None and "rematch" in me.can and not (self._agreed or self._result_is_due)

    @property
    def _asking(self) -> bool:
        return not self._leaving and (self._turn is not None or self._offered_rematch)

    def _on_room(self, room: RoomState) -> None:
        was_offered, was_asking = self._offered_rematch, self._asking
        self._room, self._turn = room, None if room.held else self._turn
        if me := self._member:
            self._agreed = self._agreed and "rematch" in me.can
            if not me.ready:
                self._send(ask.Ready(room.code))
        if self._show_room(was_asking) or (self._offered_rematch and not was_offered):
            self._ask()

    def _show_room(self, was_asking: bool) -> bool:
        """Print what has changed about who is here and who is waited for. Returns whether anything has."""
        room = self._room
        if self._update and self._update.result and room.missing and room.members == [self._member]:
            say("\nThe others have left.")
            self._leave()
            return False
        names = ", ".join(member.name for member in room.members)
        roll = "" if self._console.keyboard.by_key else f"Here ({len(room.members)} of {room.seats}): {names}"
        wait = tell_wait(room, self._console.me) if room.held or not self._result_is_due else ""
        told, self._told = self._told, [roll, wait]
        if lines := [line for line in self._told if line and line not in told]:
            say("\n" * was_asking + "\n".join(lines))
        return bool(lines)

    def _on_update(self, update: Update) -> None:
        earlier, self._update, seating = self._update, update, self._room.match
        if earlier and earlier.result and earlier.match == update.match:
            return  # The end is repeated after a reconnection.
        if seating and (earlier is None or earlier.match != update.match):
            self._board = self._board_type([player.name for player in seating.players], self._room.options)
            self._asked, self._drawn, self._optional = 0, "", OptionalMenu()
            if teams := tell_teams(teams_at(seating), self._board.names):
                say(teams)
            by_key = bool(self._board.keys) and update.seat is not None
            self._keys.enter_context(self._console.keyboard.single_keys(by_key))
        was_asking, asked = self._turn is not None, self._asked
        if update.prompt is None or update.paused:
            self._turn, self._asked = None, 0 if update.paused else asked
        elif update.prompt.id != asked:
            self._asked = update.prompt.id
            self._begin_turn(update)
        elif self._turn and update.clocks:
            self._turn = self._new_turn(update)
        shown = self._show_update(update, was_asking)
        if update.result:
            self._keys.close()
            say(tell_result(update.result, self._board.names, update.seat))
            self._show_room(was_asking=False)
        if shown or update.result or self._asked != asked:
            self._ask()
        if self._turn and self._key:
            self._on_key(self._key)

    def _show_update(self, update: Update, was_asking: bool) -> bool:
        """Other players' moves get a line each, and the board is drawn only when it matters."""
        lines = [line for event in update.plain_events() if (line := tell(self._board, event))]
        view = update.plain_view()
        drawing = self._drawn if view is None else self._board.draw(view, update.seat)
        by_key = self._console.keyboard.by_key
        if by_key:
            print(_CLEAR_SCREEN, end="")
            lines, self._optional.moves = [drawing, *lines], {}
        elif drawing != self._drawn and (
            update.prompt or update.result or update.seat is None or not lines or not self._drawn
        ):
            lines.append(drawing)
        else:
            drawing = self._drawn
        self._drawn = drawing
        if update.clocks and (lines or self._turn) and not update.result:
            lines.append(tell_clocks(update.clocks, self._board.names))
        turn = self._new_turn(update) if update.optional else None
        if optional := self._optional.show(self._board, turn, "" if by_key else "/"):
            lines.append(optional)
        if lines:
            say("\n" * (was_asking and not by_key) + "\n".join(lines))
        return bool(lines)

    def _begin_turn(self, update: Update) -> None:
        """A form is begun at once if there is no other move, and the game's board does not read it itself."""
        self._turn, self._filling = (turn := self._new_turn(update)), None
        is_only_form = not turn.moves and len(turn.forms) == 1 and not is_one_value(turn.forms[0]["schema"])
        if is_only_form and type(self._board).read is TextBoard.read:
            filling = FormFilling(turn.forms[0]["schema"])
            if filling.question:
                self._filling = filling
                filling.question = (
                    f"Your {turn.kind or 'move'}, field by field or all as JSON.\n{filling.question}"
                )

    def _new_turn(self, update: Update) -> Turn:
        room = self._room
        seats, rules = len(self._board.names), RulesLoader(room.game)
        teams = teams_at(room.match) if room.match else None
        return BotSeat(random_bot, room.game, room.options, seats, Rng(""), rules, teams).turn(update)

    def _ask(self) -> None:
        if self._asking and self._turn and self._filling:
            say(self._filling.question or "", end="")
        elif self._asking:
            question = self._board.ask(self._turn) if self._turn else "Play again? (y or n): "
            if self._turn and (time := tell_time(self._turn)):
                say(time)
            say(question + "q leaves." * self._console.keyboard.by_key, end="")

    # What the person types.

    def _on_typed(self, text: str) -> None:
        if self._console.keyboard.by_key:
            self._on_key(text)
            return
        self._console.echo(text)
        if text.startswith("/"):
            self._on_command(*text[1:].partition(" ")[::2])
        elif not (self._turn and (self._filling or text in self._turn.moves)) and (
            number := self._optional.number_of(text)
        ):
            self._move_optionally(number)
        elif self._turn and (text or self._filling):
            try:
                self._answer(text, self._turn)
            except ValueError as problem:
                say(f"{str(problem)[:1].upper()}{str(problem)[1:]}.")
        elif self._offered_rematch and text.lower() in ("y", "yes"):
            self._agreed = True
            self._send(ask.Rematch(self._room.code, ref="rematch"))
        elif self._offered_rematch and text.lower() in ("n", "no"):
            self._leave()
        elif text and not self._offered_rematch:
            say("It is not your turn.")
        self._ask()

    def _answer(self, text: str, turn: Turn) -> None:
        if self._filling:
            self._filling.answer(text)
        elif isinstance(move := self._board.read(text, turn), FillIn):
            self._filling = FormFilling(move.schema)
        else:
            self._move(move)
        if self._filling and self._filling.question is None:
            self._move(self._filling.move)

    def _on_key(self, key: str) -> None:
        self._key = ""
        if key == "q":
            self._leave()
        elif key in self._board.keys and self._turn:
            self._move(self._board.keys[key])
        elif key in self._board.keys:
            self._key = key
        elif key in self._optional.moves:
            self._move_optionally(key)

    def _on_command(self, name: str, rest: str) -> None:
        code, send = self._room.code, self._send
        match name:
            case "say":
                send(ask.Chat(code, rest))
            case "team":
                send(ask.Chat(code, rest, team=True))
            case "back" if self._turn and self._update:
                self._begin_turn(self._update)
            case _ if name.isdecimal():
                self._move_optionally(name)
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
                say(f"The commands are {_COMMANDS}")

    def _move(self, move: object) -> None:
        assert self._update is not None
        self._turn = self._filling = None
        self._send(ask.Move(self._update.match, self._asked, move))

    def _move_optionally(self, number: str) -> None:
        update = self._update
        if update and update.optional and number in self._optional.moves:
            self._send(
                ask.Move(update.match, update.optional.id, self._optional.moves[number], ref="optional")
            )
        else:
            say("That is not one of your optional moves now.")

    def _leave(self) -> None:
        if not self._leaving:
            self._leaving = True
            self._send(ask.Leave(self._room.code, ref="leave"))
