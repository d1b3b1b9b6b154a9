"""The matches that are not over, by their ids."""

from collections.abc import Iterable
from heapq import nsmallest
from math import inf
from operator import attrgetter
from typing import NamedTuple

from turnhall.hall.matches.live_match import LiveMatch, MatchNews
from turnhall.room.settings import Hold
from turnhall.store.records import MatchRecord

_READINGS_AT_ONCE = 200


class HeldMatch(NamedTuple):
    """A match that cannot go on, or cannot be dealt, until its rules are back."""

    room: str
    hold: Hold


class Matches:
    """Finds a match for a move, and gives the barrier the logs with which to trim its journal."""

    def __init__(self) -> None:
        self.running: dict[str, LiveMatch] = {}
        self.held: dict[str, HeldMatch] = {}
        self.asleep: dict[str, str] = {}
        """The codes of the rooms whose matches are still to be replayed after a restart."""
        self.news = MatchNews()

    def room_of(self, match_id: str) -> str | None:
        found = self.running.get(match_id) or self.held.get(match_id)
        return found.room if found else self.asleep.get(match_id)

    def unsaved_matches(self) -> Iterable[MatchRecord]:
        return [live.record() for live in self.running.values() if live.unsaved]

    def unsaved_log_length(self) -> int:
        return sum([len(live.match.log) for live in self.running.values() if live.unsaved])

    def read_due_clocks(self, now: float) -> None:
        """The most overdue come first. The rest wait, so that matches which are due together spread out."""
        due = [live for live in self.running.values() if live.read_at <= now]
        for live in nsmallest(_READINGS_AT_ONCE, due, key=attrgetter("read_at")):
            live.read_clocks(now)

    def read_all_clocks(self, now: float) -> None:
        for live in [live for live in self.running.values() if live.read_at < inf]:
            live.read_clocks(now)

    def give_time_back(self) -> None:
        for live in list(self.running.values()):
            live.give_time_back()
