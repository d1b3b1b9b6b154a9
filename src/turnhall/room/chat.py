"""The latest lines of a room's chat. They outlast a page's reload, but are never stored."""

from collections import deque
from collections.abc import Collection, Mapping

from turnhall import limits
from turnhall.protocol.replies import Said

KEPT_LINES = 100


class Chat:
    """Shows nobody what was said before they first came, or to a team that they were not in."""

    def __init__(self) -> None:
        self._lines: deque[tuple[int, Said, Collection[str]]] = deque(maxlen=KEPT_LINES)
        self._count = 0
        self._first_heard: dict[str, int] = {}

    def add(self, line: Said, hearers: Collection[str]) -> None:
        if len(self._first_heard) > 2 * limits.WATCHERS and not line.team:  # Most of them have gone by now.
            self._first_heard = {one: self._first_heard.get(one, self._count) for one in hearers}
        for hearer in hearers:
            self._first_heard.setdefault(hearer, self._count)
        self._lines.append((self._count, line, hearers if line.team else ()))
        self._count += 1

    def lines_for(self, player_id: str) -> list[Said]:
        first = self._first_heard.get(player_id, self._count)
        return [
            line for number, line, team in self._lines if number >= first and (not team or player_id in team)
        ]

    def misnamed(self, names: Mapping[str, str]) -> set[str]:
        """The ids of those who have a line here under another name than the one in `names`."""
        speakers = (line.player for _, line, _ in self._lines)
        return {one.id for one in speakers if names.get(one.id, one.name) != one.name}

    def erase(self, player_id: str) -> None:
        kept = [kept for kept in self._lines if kept[1].player.id != player_id]
        self._lines = deque(kept, maxlen=KEPT_LINES)
