"""One connection to the players' port.

The game opens a round's prompt and its minimum wait together. This wire shows the wait first, as a
pause, and the prompt after it; a line that comes in the pause is the round's move all the same.
"""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from string import ascii_lowercase

from turnhall.engine.errors import Code
from turnhall.engine.updates import Update
from turnhall.games.bomberman import Bomberman
from turnhall.games.bomberman.moves import IDLE
from turnhall.gateways.bomberman.frames import Caption, caption_of, event_types, frame, with_length
from turnhall.gateways.bomberman.lines import QUIT, RENAME, Order, read_name, read_order
from turnhall.gateways.services import Services
from turnhall.gateways.tcp import TcpLink
from turnhall.hall.sessions.players import Traits
from turnhall.protocol.replies import Error, Left, Reply, RoomState
from turnhall.protocol.requests import Delivered, Enter, Hello, Move, Rename

_GREETING = b"Successfully connected to Bomberman-Server\nEnter q to disconnect.\n"
_PROMPT = b"wfyc: waiting for your command\n"
_GAME_OVER = b"game is over\n"
_INVALID_NAME = b"E: invalid name\n"
_NAME_REFUSALS = {Code.NAME_TAKEN: b"E: name already taken\n", Code.BAD_MESSAGE: _INVALID_NAME}


@dataclass(slots=True)
class _Round:
    """How far one player has got in the round being played."""

    match: str
    prompt: int
    in_pause: bool = True
    order: Order | None = None


class PlayerLink(TcpLink):
    """Seats one client at a walk-in table, and turns its lines into moves and its updates into frames."""

    traits = Traits(cannot_reconnect=True, paced=True)
    no_room = _GREETING + b"Sorry, the player limit is reached.\n"

    def __init__(
        self, services: Services, on_seated: Callable[[], None], on_line: Callable[[str, bytes], None] | None
    ) -> None:
        super().__init__(services)
        self._on_seated = on_seated
        self._on_line = on_line
        self._id = "".join(secrets.choice(ascii_lowercase) for _ in range(8))
        self._name = ""
        self._caption = Caption((), 0)
        self._view = b""
        self._round: _Round | None = None
        self._pause: asyncio.Handle | None = None
        self._name_refusal = b""

    def on_opened(self) -> None:
        self.hall_client.ask(Hello("Player"), self._welcomed)

    def _welcomed(self, error: Error | None) -> None:
        if error:
            self._entered(error)
        else:
            self.hall_client.ask(Enter(Bomberman.name, numbered=True), self._entered)

    def _entered(self, error: Error | None) -> None:
        if error and error.code in (Code.ROOM_FULL, Code.OVER_LIMIT):
            self._part(self.no_room)
        elif error:
            self._part(_GREETING + f"Sorry, {error.message}.\n".encode())
        else:
            self.write(_GREETING + self._identity())
            self._on_seated()

    def _identity(self) -> bytes:
        return f"YourID:{self._id}\nYourName:{self._name}\n".encode()

    def on_too_long(self) -> None:
        self.write(b"E: line too long\n")

    def on_stopping(self) -> None:
        self._part(_GAME_OVER)

    def on_closed(self) -> None:
        self._cancel_pause()

    def _part(self, last_words: bytes) -> None:
        self.write(last_words)
        self.close()

    # From the client.

    def on_request(self, request: bytes) -> None:
        line = request.removesuffix(b"\r")
        if not line:  # One known bot ends each move with a blank line.
            return
        self.write(line + b"\n")
        if self._on_line:
            self._on_line(self._name, line)
        if line == QUIT:
            self._part(b"good bye\n")
        elif self._round:
            self._take_order(self._round, line)
        elif line.startswith(RENAME):
            self._rename(line, self.write)
        else:
            self.write(b"Game waiting for more players.\n")

    def _take_order(self, round_: _Round, line: bytes) -> None:
        if round_.order:
            self.write(b"You already have send a message.\n")
            return
        if line.startswith(RENAME):
            round_.order = Order(IDLE)
            self._rename(line, self._defer_name_refusal)
        else:
            round_.order = read_order(line)
        self.hall_client.tell(Move(round_.match, round_.prompt, round_.order.move))

    def _rename(self, line: bytes, refuse: Callable[[bytes], None]) -> None:
        def answered(error: Error | None) -> None:
            if error:
                refuse(_NAME_REFUSALS.get(error.code, b"E: server busy, name not changed\n"))
            else:
                self.write(self._identity())

        if name := read_name(line):
            self.hall_client.ask(Rename(name), answered)
        else:
            refuse(_INVALID_NAME)

    def _defer_name_refusal(self, refusal: bytes) -> None:
        self._name_refusal += refusal

    # From the hall. Its errors need no answer: a refused move was too late, or is asked for again.

    def on_reply(self, reply: Reply) -> None:
        match reply:
            case Update():
                self._show(reply)
            case RoomState():
                self._caption = caption_of(reply, self.hall_client.is_name_taken)
                self._name = next(member.name for member in reply.members if member.id == self.hall_client.id)
            case Left():
                self._part(_GAME_OVER)  # This is the only line at which the known bots stop.

    def _show(self, update: Update) -> None:
        if events := event_types(update):  # Without an event, only the player's own sealed move has changed.
            before, self._view = self._view, bytes(update.view)
            if self._round and "round_ended" in events:
                self._end_round(self._round, update.ack == self._round.prompt, before, events)
            if "game_began" in events:
                self.write(self._frame(self._view, round_ended=False))
        if update.result:
            self._part(_GAME_OVER)
            return
        if update.prompt and not self._round:
            self._round = _Round(update.match, update.prompt.id)
        if self._round:
            self._carry_on(self._round, update)

    def _carry_on(self, round_: _Round, update: Update) -> None:
        """Follow the hall's clocks, which the host or a failing store can stop and start."""
        if update.paused:
            self._cancel_pause()
            return
        if update.prompt and round_.order:  # The move was refused while the clocks stood still.
            self.hall_client.tell(Move(round_.match, round_.prompt, round_.order.move))
        if update.prompt or (round_.in_pause and not self._pause):
            self._cancel_pause()
            seconds = update.wait.ms / 1000 if update.wait and round_.in_pause else 0
            self._pause = self.services.loop.call_later(seconds, self._start_clock, round_)

    def _start_clock(self, round_: _Round) -> None:
        self._pause = None
        self.write(self._end_pause(round_))
        if not round_.order:
            self.hall_client.tell(Delivered(round_.match, round_.prompt))

    def _cancel_pause(self) -> None:
        if self._pause:
            self._pause.cancel()
            self._pause = None

    def _end_pause(self, round_: _Round) -> bytes:
        """End the pause, and return the prompt if it has not been sent yet."""
        was_in_pause, round_.in_pause = round_.in_pause, False
        return _PROMPT if was_in_pause else b""

    def _end_round(self, round_: _Round, moved: bool, before: bytes, events: list[str]) -> None:
        self._cancel_pause()
        order = round_.order if round_.order and moved else Order(IDLE, extra_frame=True)
        parts = [
            self._end_pause(round_),
            self._frame(before, round_ended=False) if order.extra_frame else b"",
            self._frame(self._view, round_ended=True),
            self._name_refusal,
            b"E: out of bombs\n" if "out_of_bombs" in events else order.complaint,
            b"E: field already has a bomb\n" if "cell_has_bomb" in events else b"",
        ]
        self.write(b"".join(parts))
        self._round, self._name_refusal = None, b""

    def _frame(self, view: bytes, round_ended: bool) -> bytes:
        return with_length(frame(view, round_ended, self._caption))
