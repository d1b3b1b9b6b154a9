"""One connection: it takes a seat, and sends its dialogue's items a pause apart."""

import asyncio
from collections.abc import Callable

from turnhall import limits
from turnhall.engine.updates import Update
from turnhall.games.memory import Memory
from turnhall.gateways.memory.dialogue import Dialogue
from turnhall.gateways.memory.numbering import numbers_by_seat
from turnhall.gateways.services import Services
from turnhall.gateways.tcp import TcpLink
from turnhall.hall.sessions.players import Traits
from turnhall.protocol.replies import Error, Left, Reply, RoomState
from turnhall.protocol.requests import Enter, Hello

LAST_TURN_SECONDS = 300
"""How long the ending is kept for a client that is still waiting for its keyboard."""

_TIMER_SLACK = 0.001  # The loop counts whole milliseconds, so a timer can be this early.


class MemoryLink(TcpLink):
    """One client of Memory's own protocol."""

    traits = Traits(cannot_reconnect=True, paced=True, timeout_leaves=True)
    terminator = None

    def __init__(
        self, services: Services, pause: float, told: dict[str, int], on_gone: Callable[["MemoryLink"], None]
    ) -> None:
        """`told` is shared by all links, and holds the ID that each connected player has been sent."""
        super().__init__(services)
        self.saw_result = False
        self._pause = pause + _TIMER_SLACK
        self._told = told
        self._on_gone = on_gone
        self._dialogue: Dialogue | None = None
        self._pausing = False
        self._stopping = False
        self._last_turn: asyncio.TimerHandle | None = None

    @property
    def playing(self) -> bool:
        return self._dialogue is not None and self._dialogue.started

    def on_opened(self) -> None:
        self.hall_client.tell(Hello("Player"))
        self.hall_client.tell(Enter(Memory.name, numbered=True))

    def on_request(self, request: bytes) -> None:
        if dialogue := self._dialogue:
            dialogue.receive(request)
            if dialogue.unanswered > limits.WIRE_REQUEST_BYTES:
                self.close()
            self._advance(dialogue)

    def on_reply(self, reply: Reply) -> None:
        dialogue = self._dialogue
        if dialogue is None:
            if isinstance(reply, RoomState):
                self._sit_down(reply)
            elif isinstance(reply, Error):
                self.close()
            return
        match reply:
            case Update():
                self.saw_result = reply.result is not None
                dialogue.on_update(reply)
            case RoomState() if not dialogue.started:
                dialogue.numbers = self._numbers(reply)
            case Error():
                dialogue.on_error(reply)
            case Left():
                dialogue.end()
        if dialogue.over:  # The others may play on, or play again, while this client catches up.
            self.hall_client.disconnect()
        self._advance(dialogue)

    def on_stopping(self) -> None:
        self._stopping = True
        if self._dialogue is None:
            self.close()
        else:
            self.hall_client.disconnect()
            self._dialogue.end()
            self._advance(self._dialogue)

    def on_closed(self) -> None:
        self._told.pop(self.hall_client.id, None)
        if self._last_turn:
            self._last_turn.cancel()
        self._on_gone(self)

    def _sit_down(self, room: RoomState) -> None:
        numbers = self._numbers(room)
        place = [member.id for member in room.members].index(self.hall_client.id)
        self._told[self.hall_client.id] = numbers[place]
        self._dialogue = Dialogue(numbers[place], numbers, room.options["side"])
        self._advance(self._dialogue)

    def _numbers(self, room: RoomState) -> list[int]:
        players = room.match.players if room.match else room.members
        return numbers_by_seat([player.id for player in players], self._told)

    def _advance(self, dialogue: Dialogue) -> None:
        if self.closed:
            return
        if move := dialogue.next_move():
            self.hall_client.tell(move)
        if not self._pausing and (item := dialogue.next_item()):
            self.write(item)
            self._pausing = True
            self.services.loop.call_later(self._pause, self._after_pause, dialogue)
            if delivery := dialogue.delivery:
                self.hall_client.tell(delivery)
        if dialogue.finished or (dialogue.asking and self._stopping):
            self.close()
        elif dialogue.over and dialogue.asking and self._last_turn is None:
            self._last_turn = self.services.loop.call_later(LAST_TURN_SECONDS, self.close)

    def _after_pause(self, dialogue: Dialogue) -> None:
        self._pausing = False
        self._advance(dialogue)
