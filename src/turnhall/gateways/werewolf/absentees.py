"""Players whose link dropped during a match. Each keeps its session, so as to leave when the match ends."""

from collections.abc import Callable

from turnhall.protocol.replies import RoomState


class Absentees:
    """Keeps, for each player who has dropped out of a match, the function that makes them leave."""

    def __init__(self) -> None:
        self._leave: dict[str, Callable[[], None]] = {}

    def add(self, player: str, leave: Callable[[], None]) -> None:
        self._leave[player] = leave

    def discard(self, player: str, leave: Callable[[], None]) -> None:
        """Remove only the caller's own entry, since the player may have come back and dropped again."""
        if self._leave.get(player) == leave:
            del self._leave[player]

    def reset_if_empty(self, room: RoomState) -> bool:
        """Clear a room that everyone has dropped from, for a newcomer. Until one comes, they may return."""
        people = [member.id for member in room.members if not member.bot]
        if any(person not in self._leave for person in people):
            return False
        for person in people:
            self._leave[person]()
        return True
