"""The operator's console: it prints what happens at the table, and takes commands."""

from collections.abc import Callable

from turnhall.engine.result import Result
from turnhall.engine.updates import Update
from turnhall.gateways.bomberman.follower import RoomFollower
from turnhall.gateways.bomberman.frames import Picture, caption_of, event_types, moments, picture, wire_names
from turnhall.gateways.services import Services
from turnhall.gateways.terminal import Printer, read_commands
from turnhall.hall.sessions.players import Traits
from turnhall.protocol.replies import Error, RoomState
from turnhall.protocol.requests import Abort, HostRequest, Kick, Pause, Resume, Start

_HELP = """\
start      begin the match with those present
pause      stop the clocks
resume     let them run again
players    list those at the table
kick NAME  remove a player
stop       end the match without a winner, or close the table before it
help       show this list"""

_CONTROLS: dict[str, tuple[Callable[[str], HostRequest], str]] = {
    "start": (Start, "Started."),
    "pause": (Pause, "Paused."),
    "resume": (Resume, "Resumed."),
    "stop": (Abort, "Stopped."),
}
_PLAYER_COLOURS = (*range(101, 107), *range(41, 47))
_BLAST_COLOUR = 31


class Console:
    """Watches the table as the operator. With `once`, it stops the server after one match."""

    def __init__(self, services: Services, once: bool) -> None:
        """This starts reading commands from standard input."""
        self.follower = RoomFollower(
            services, Traits(cannot_reconnect=True, operator=True), self._note_room, self._show
        )
        self._services = services
        self._once = once
        self._code = ""
        self._names: dict[str, str] = {}
        self._seat_names: tuple[str, ...] = ()
        self._printer = Printer(services)
        self._print = self._printer.print
        read_commands(services, self._take_command)
        self.follower.start()

    def note_line(self, name: str, line: bytes) -> None:
        self._print(f"{name} sent {line.decode(errors='replace')!r:.80}")

    def _note_room(self, room: RoomState) -> None:
        if room.code != self._code:
            self._code, self._names = room.code, {}
            self._print(f"The table is room {room.code}.")
        is_taken = self._services.hall.api.accounts.is_name_taken
        before, self._names = self._names, wire_names(room, is_taken)
        self._seat_names = caption_of(room, is_taken).names
        for player in before | self._names:
            old, new = before.get(player), self._names.get(player)
            if old != new:
                self._print(
                    f"{old} is now {new}." if old and new else f"{old or new} {'left' if old else 'joined'}."
                )
        if self.follower.playing and all(member.bot for member in room.members) and room.members:
            # House bots alone would keep the only table busy.
            self.follower.hall_client.tell(Abort(room.code))

    def _show(self, update: Update) -> None:
        for round_ended in moments(event_types(update)):
            self._print(self._paint(picture(bytes(update.view), round_ended)))
        if update.result:
            self._print(self._describe(update.result))
            if self._once:
                self._services.stop()

    def _paint(self, shown: Picture) -> str:
        rows = [list(row.decode()) for row in shown.rows]
        scores = {seat: f"{self._seat_names[seat]}: {player.score}" for seat, player in shown.players.items()}
        if self._printer.coloured:
            rows = [[_tint(cell, _BLAST_COLOUR) if cell == "*" else cell for cell in row] for row in rows]
            for seat, player in shown.players.items():
                colour = _PLAYER_COLOURS[seat % len(_PLAYER_COLOURS)]
                rows[player.y][player.x] = _tint(rows[player.y][player.x], colour)
                scores[seat] = _tint(scores[seat], colour)
        return "\n".join([shown.heading, *map(" ".join, rows), ", ".join(scores.values())])

    def _describe(self, result: Result) -> str:
        if result.reason:
            return f"The match is over: {result.reason}."
        standings = sorted(zip(result.ranks, self._seat_names, result.scores, strict=True))
        return "\n".join(
            ["The match is over.", *(f"{rank}. {name}: {score}" for rank, name, score in standings)]
        )

    # Commands.

    def _take_command(self, line: str, done: Callable[[], None]) -> None:
        def obey() -> None:
            word, _, argument = line.strip().partition(" ")
            self._obey(word, argument.strip())
            done()

        self.follower.when_up_to_date(obey)

    def _obey(self, word: str, argument: str) -> None:
        room = self.follower.room
        if not word:
            return
        if word not in (*_CONTROLS, "players", "kick", "help"):
            self._print(f"There is no command {word!r:.40}; try help.")
        elif bool(argument) != (word == "kick"):
            self._print("kick needs a name." if word == "kick" else f"{word} takes nothing after it.")
        elif word == "help":
            self._print(_HELP)
        elif word == "stop" and not self.follower.playing:
            self._close_table(room)
        elif room is None:
            self._print("Nobody is at the table.")
        elif word == "players":
            self._print(f"{len(room.members)} of {room.seats} seats: {', '.join(self._names.values())}")
        elif word != "kick":
            request, success = _CONTROLS[word]
            self._ask(word, request(room.code), success)
        elif player := {name: player for player, name in self._names.items()}.get(argument):
            self._ask(word, Kick(room.code, player), "Kicked.")
        else:
            self._print(f"Nobody at the table is called {argument!r:.40}.")

    def _close_table(self, room: RoomState | None) -> None:
        """Kick each person in turn, since a room closes when its last person leaves."""
        people = [member for member in room.members if not member.bot] if room else []

        def remove_next(error: Error | None = None) -> None:
            if error:
                self._print(f"Cannot stop: {error.message}.")
            elif room and people:
                self.follower.hall_client.ask(Kick(room.code, people.pop().id), remove_next)
            else:
                self._print("Stopped.")
                if self._once:
                    self._services.stop()

        remove_next()

    def _ask(self, word: str, request: HostRequest, success: str) -> None:
        self.follower.hall_client.ask(
            request, lambda error: self._print(f"Cannot {word}: {error.message}." if error else success)
        )


def _tint(text: str, colour: int) -> str:
    return f"\x1b[{colour}m{text}\x1b[0m"
