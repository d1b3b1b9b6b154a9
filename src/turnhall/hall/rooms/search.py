"""Lists the rooms that are not private, and finds the few that a gateway is after."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from turnhall.hall.rooms.live_room import LiveRoom
from turnhall.protocol.requests import Sought

_Index = defaultdict[str, dict[str, LiveRoom]]


class RoomSearch:
    """Indexes of the open rooms, so that a search costs what it finds."""

    def __init__(self, rooms: Mapping[str, LiveRoom]) -> None:
        self.taking_walk_ins: _Index = defaultdict(dict)
        """The walk-in rooms by game, less those that `enter` has found to be of no more use."""
        self._rooms = rooms
        self._named: _Index = defaultdict(dict)
        """The rooms by name, apart from the many that are named after their code."""
        self._walk_ins: _Index = defaultdict(dict)
        self._resting: _Index = defaultdict(dict)
        """The rooms between matches, by game. Those that have begun one are taken out by the next search."""

    def add(self, live: LiveRoom) -> None:
        """Call this when a room opens, and whenever its match ends."""
        for index, key in self._places(live):
            index[key][live.code] = live

    def remove(self, live: LiveRoom) -> None:
        for index, key in self._places(live):
            index[key].pop(live.code, None)
            if not index[key]:
                del index[key]

    def listed(self, game: str | None, attended: bool, sought: Sought | None = None) -> Iterable[LiveRoom]:
        """Returns the oldest first. With `attended`, only rooms in which somebody is connected or playing."""
        if game and sought is not None:
            found = [live for live in self._candidates(game, sought) if _is_listed(live, game, attended)]
            return sorted(found, key=lambda live: live.room.facts.created)
        return (live for live in self._rooms.values() if _is_listed(live, game, attended))

    def _candidates(self, game: str, sought: Sought) -> Iterable[LiveRoom]:
        match sought:
            case "walk-in":
                return self._walk_ins[game].values()
            case "waiting":
                resting = {code: live for code, live in self._resting[game].items() if not live.room.running}
                self._resting[game] = resting
                return [live for live in resting.values() if not live.room.full]
            case _:
                named = {code: live for name in sought for code, live in self._named.get(name, {}).items()}
                return (named | {code: self._rooms[code] for code in sought if code in self._rooms}).values()

    def _places(self, live: LiveRoom) -> Iterable[tuple[_Index, str]]:
        facts = live.room.facts
        if facts.private:
            return
        yield self._resting, facts.game
        if facts.walk_in:
            yield self._walk_ins, facts.game
            yield self.taking_walk_ins, facts.game
        if facts.name != live.code:
            yield self._named, facts.name


def _is_listed(live: LiveRoom, game: str | None, attended: bool) -> bool:
    facts = live.room.facts
    return not facts.private and game in (None, facts.game) and (not attended or live.room.attended)
