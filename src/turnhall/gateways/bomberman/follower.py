"""Watches one walk-in table after another, for clients that have no way to name a room."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from turnhall.engine.updates import Update
from turnhall.games.bomberman import Bomberman
from turnhall.gateways.hall_client import HallClient
from turnhall.gateways.services import Services
from turnhall.hall.sessions.players import Traits
from turnhall.protocol.replies import Error, Left, Reply, RoomInfo, RoomList, RoomState
from turnhall.protocol.requests import FindRooms, Hello, Leave, Ping, Watch

_LOOK_SECONDS = 0.4
"""The hall does not announce new rooms. This is often enough to find one before its match begins."""


@dataclass(eq=False)
class RoomFollower:
    """A spectator in the hall that keeps moving to the walk-in room most worth watching."""

    _services: Services
    _traits: Traits
    _on_room: Callable[[RoomState], None]
    _on_update: Callable[[Update], None]

    def __post_init__(self) -> None:
        self.hall_client = HallClient(self._services.hall, self._traits, self._hear)
        self.room: RoomState | None = None
        self.playing = False
        self._code: str | None = None
        self._played: set[str] = set()
        """The rooms that have had their match and are still open, which the hall's list does not show."""
        self._timer: asyncio.TimerHandle | None = None
        self.hall_client.tell(Hello("Gallery"))

    def start(self) -> None:
        self._timer = self._services.loop.call_later(_LOOK_SECONDS, self.start)
        if self.hall_client.idle:
            self.look()

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
        self._watch(None)

    def look(self) -> None:
        """Between matches, move to the table that is most worth watching."""
        if self._timer and not self.playing:
            self.hall_client.ask(FindRooms(Bomberman.name, "walk-in"))

    def when_up_to_date(self, then: Callable[[], None]) -> None:
        self.look()
        # It takes one round trip for the list of rooms, and one for the room chosen from it.
        self.hall_client.ask(Ping(), lambda _: self.hall_client.ask(Ping(), lambda _: then()))

    def _hear(self, reply: Reply) -> None:
        match reply:
            case Update() if self.room:
                self.playing = reply.result is None
                self._on_update(reply)
            case RoomState() if reply.code == self._code:
                self.room = reply
                self._on_room(reply)
            case Left() if reply.code == self._code and reply.reason != "left":
                self._forget()
            case RoomList() if self._timer and not self.playing:
                self._watch(self._choose(reply.rooms))

    def _choose(self, rooms: list[RoomInfo]) -> str | None:
        """Choose the oldest running match, or else the oldest table that is still to play."""
        if running := [room.code for room in rooms if room.playing]:
            return self._code if self._code in running else running[0]
        if self.room and self.room.match:
            self._played.add(self.room.code)
        self._played &= {room.code for room in rooms}
        return next((room.code for room in rooms if room.code not in self._played), self._code)

    def _watch(self, code: str | None) -> None:
        def answered(error: Error | None) -> None:
            if error and self._code == code:
                self._forget()

        if code == self._code:
            return
        if self._code:
            self.hall_client.tell(Leave(self._code))
        self._forget()
        self._code = code
        if code:
            self.hall_client.ask(Watch(code), answered)

    def _forget(self) -> None:
        self._code, self.room, self.playing = None, None, False
