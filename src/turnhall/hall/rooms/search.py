"""Finds the few listed rooms that a gateway is after, without going through the rest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from turnhall.hall.rooms.live_room import Room
from turnhall.protocol.requests import Sought

_Shelves = defaultdict[str, dict[str, Room]]


class Finder:
    def __init__(self, rooms: Mapping[str, Room]) -> None:
        self._rooms = rooms
        self._named: _Shelves = defaultdict(dict)
        """By name, apart from the many that are named after their code."""
        self._walk_ins: _Shelves = defaultdict(dict)
        self._resting: _Shelves = defaultdict(dict)
        """By game. Those that have begun a match are taken out by the next search."""

    def add(self, room: Room) -> None:
        """When it opens, and whenever its match ends."""
        for shelves, key in self._places(room):
            shelves[key][room.code] = room

    def remove(self, room: Room) -> None:
        for shelves, key in self._places(room):
            shelves[key].pop(room.code, None)
            if not shelves[key]:
                del shelves[key]

    def find(self, game: str, sought: Sought) -> list[Room]:
        """The oldest first."""
        rooms = (room for room in self._candidates(game, sought) if room.facts.game == game)
        found = [room for room in rooms if room.attended and not room.facts.private]
        return sorted(found, key=lambda room: room.facts.created)

    def _candidates(self, game: str, sought: Sought) -> Iterable[Room]:
        match sought:
            case "walk-in":
                return self._walk_ins[game].values()
            case "waiting":
                self._resting[game] = {code: r for code, r in self._resting[game].items() if not r.playing}
                return [room for room in self._resting[game].values() if not room.full]
            case _:
                named = {code: room for name in sought for code, room in self._named.get(name, {}).items()}
                return (named | {code: self._rooms[code] for code in sought if code in self._rooms}).values()

    def _places(self, room: Room) -> Iterable[tuple[_Shelves, str]]:
        facts = room.facts
        if facts.private:
            return
        yield self._resting, facts.game
        if facts.walk_in:
            yield self._walk_ins, facts.game
        if facts.name != room.code:
            yield self._named, facts.name
