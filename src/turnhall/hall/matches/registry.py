"""The matches that are not over, by their ids."""

from collections.abc import Iterable
from typing import NamedTuple

from turnhall.hall.matches.live_match import LiveMatch
from turnhall.room.settings import Hold
from turnhall.store.records import MatchRecord


class HeldMatch(NamedTuple):
    """One that cannot go on, or cannot be dealt, until its rules are back."""

    room: str
    hold: Hold


class Matches:
    """Finds a match for a move, and gives the barrier the logs with which to trim its journal."""

    def __init__(self) -> None:
        self.running: dict[str, LiveMatch] = {}
        self.held: dict[str, HeldMatch] = {}

    def room_of(self, match_id: str) -> str | None:
        found = self.running.get(match_id) or self.held.get(match_id)
        return found.room if found else None

    def unsaved_matches(self) -> Iterable[MatchRecord]:
        return [live.record() for live in self.running.values() if live.unsaved]

    def unsaved_log_length(self) -> int:
        return sum([len(live.match.log) for live in self.running.values() if live.unsaved])

    def give_time_back(self) -> None:
        for live in list(self.running.values()):
            live.give_time_back()
