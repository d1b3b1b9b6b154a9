"""One client from its first message to its leaving. It has no socket, so that it can outlive one.

Its messages are handled one at a time, each after the hall has answered the last. The end of the link waits
its turn like a message. During a match the seat is kept after that, until the result.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from turnhall import limits
from turnhall.engine.errors import Code, Refused
from turnhall.engine.updates import Update
from turnhall.gateways.hall_client import HallClient
from turnhall.gateways.werewolf import frames
from turnhall.gateways.werewolf.absentees import Absentees
from turnhall.gateways.werewolf.joiner import RoomJoiner
from turnhall.gateways.werewolf.messages import DoEnter, Message
from turnhall.gateways.werewolf.questions import Question
from turnhall.gateways.werewolf.seat import Seat
from turnhall.hall.hall import AnyHall
from turnhall.hall.ids import as_code
from turnhall.hall.sessions.players import Traits
from turnhall.protocol.replies import Error, Left, Reply, RoomState
from turnhall.protocol.requests import Leave

_FLOODED = frames.error(Code.RATE_LIMITED, f"a message was dropped, as {limits.WAITING_MESSAGES} are waiting")


@dataclass(eq=False)
class Client:
    """Queues one client's messages, and passes them first to a RoomJoiner and then to its Seat.

    `_seated` is shared by all clients, and holds the room in which each token has a seat on this wire.
    """

    _hall: AnyHall
    _loop: asyncio.AbstractEventLoop
    _absentees: Absentees
    _seated: dict[str, str]
    _code: str | None
    _write: Callable[[bytes], None]
    _close: Callable[[str], None]
    _address: str = ""

    def __post_init__(self) -> None:
        self._token = ""
        self._waiting: deque[tuple[Message | Refused, Question | None]] = deque()
        self._hall_client: HallClient | None = None
        self._joiner: RoomJoiner | None = None
        self._seat: Seat | None = None
        self._linked = True
        self._leaving = False

    @property
    def entered(self) -> bool:
        return self._hall_client is not None

    def receive(self, message: Message | Refused) -> None:
        if len(self._waiting) >= limits.WAITING_MESSAGES:
            self._send(_FLOODED)
        elif self._linked:
            self._waiting.append((message, self._seat.narrator.questions.open if self._seat else None))
            self._go_on()

    def link_lost(self) -> None:
        self._linked = False
        self._go_on()

    def _send(self, frame: bytes) -> None:
        if self._linked:
            self._write(frame)

    def _go_on(self) -> None:
        while self._hall_client is None or self._hall_client.idle:
            if not self._waiting:
                self._part_if_unlinked()
                return
            message, shown = self._waiting.popleft()
            if isinstance(message, Refused):
                self._send(frames.error(message.code, message.message))
                continue
            try:
                self._handle(message, shown)
            except Refused as refusal:
                self._send(frames.error(refusal.code, refusal.message))

    def _handle(self, message: Message, shown: Question | None) -> None:
        if self._seat:
            self._seat.handle(message, shown)
        elif not isinstance(message, DoEnter):
            raise Refused(Code.NOT_ALLOWED, "send DO_ENTER first")
        elif message.name is None and not message.token:
            raise Refused(Code.BAD_MESSAGE, "DO_ENTER needs a name or a token")
        elif self._code and (held := self._seated.get(message.token or "")) and held != as_code(self._code):
            # This is checked first, as a hello would take that seat from its link even if entering failed.
            raise Refused(Code.NOT_ALLOWED, f"that token has a seat in room {held}, and cannot enter another")
        elif self._linked:
            self._hall_client = HallClient(
                self._hall, Traits(), self._hear, self._go_on, address=self._address
            )
            self._joiner = RoomJoiner(
                self._hall_client, self._absentees, self._code or "", self._sit, self._turn_away
            )
            self._joiner.begin(message)

    def _sit(self, room: RoomState, token: str) -> None:
        assert self._hall_client is not None
        self._token, self._seated[token] = token, room.code
        self._joiner, self._seat = None, Seat(self._hall_client, room, token, self._send)

    def _turn_away(self, error: Error) -> None:
        self._end_visit()
        self._send(frames.error(error.code, error.message))
        self._go_on()

    def _hear(self, reply: Reply) -> None:
        """Pass on the hall's replies about this room. A token's holder may be in other rooms too."""
        seat = self._seat
        match reply:
            case Error(code=Code.REPLACED | Code.BAD_TOKEN):
                self._dismiss(reply.code, reply.message)
            case _ if self._joiner:
                self._joiner.hear(reply)
            case Update() if seat:
                seat.hear_update(reply)
                if reply.result:
                    self._go_on()
            case RoomState() if seat and reply.code == seat.room.code:
                seat.hear_room(reply)
            case Left() if seat and reply.code == seat.room.code:
                self._dismiss(reply.reason, f"you are no longer in room {reply.code}")

    def _part_if_unlinked(self) -> None:
        if self._linked or self._leaving or not (self._seat and self._hall_client):
            return
        if self._seat.narrator.playing:
            self._absentees.add(self._hall_client.id, self._leave)
        else:
            self._leave()

    def _leave(self) -> None:
        if self._seat and self._hall_client:
            self._leaving = True
            self._hall_client.ask_with_retries(
                self._loop, Leave(self._seat.room.code), lambda _error: self._end_visit()
            )

    def _dismiss(self, code: str, why: str) -> None:
        self._end_visit()
        self._waiting.clear()
        if self._linked:
            self._linked = False
            self._write(frames.error(code, why))
            self._close(code)

    def _end_visit(self) -> None:
        if self._seat:
            self._seated.pop(self._token, None)
        if self._hall_client:
            self._absentees.discard(self._hall_client.id, self._leave)
            self._hall_client.disconnect()
        self._hall_client = self._joiner = self._seat = None
