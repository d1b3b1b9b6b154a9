"""Players whose link dropped during a match. Each keeps its session, so as to leave when the match ends."""

from collections.abc import Callable

from turnhall.gateways.visitor import Visitor
from turnhall.hall.hall import Hall
from turnhall.hall.players import Traits
from turnhall.protocol.replies import RoomState
from turnhall.protocol.requests import Hello, Kick


class Absentees:
    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._leave: dict[str, Callable[[], None]] = {}

    def add(self, player: str, leave: Callable[[], None]) -> None:
        self._leave[player] = leave

    def discard(self, player: str, leave: Callable[[], None]) -> None:
        """Only its own entry, since the player may have come back and dropped again."""
        if self._leave.get(player) == leave:
            del self._leave[player]

    def reset_if_empty(self, room: RoomState, playing: bool) -> bool:
        """Clear a room that nobody is in, for a newcomer. Until one comes, its players may return.

        Those whom the hall is waiting for, as after a restart, are cleared only between matches.
        """
        people = [member for member in room.members if not member.bot]
        others = [person for person in people if person.id not in self._leave]
        if any(person.connected or playing for person in others):
            return False
        for person in people:
            if leave := self._leave.get(person.id):
                leave()
        if others:
            operator = Visitor(self._hall, Traits(operator=True), lambda reply: None)
            operator.tell(Hello(name="Werewolf gateway"))
            for person in others:
                operator.tell(Kick(room.code, person.id))
            operator.disconnect()
        return True
