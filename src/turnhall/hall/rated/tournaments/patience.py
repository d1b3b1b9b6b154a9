"""How long a tournament has waited for those who are offline."""

from collections.abc import Callable, Iterable
from math import inf

from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.hall.sessions.players import Player


class Patience:
    """Times absence. In a slow tournament only a match's own clocks do that, so there it never runs out."""

    def __init__(self, clock: Callable[[], float], tournament: Tournament) -> None:
        self._clock = clock
        self._seconds = inf if tournament.slow else tournament.record.no_show_seconds
        self._since = self._swept = clock()
        self._awaited: dict[int, float] = {}
        """By entrant, the seconds for which nothing could be played without them."""

    def restart(self) -> None:
        """Call after a time in which nobody could have played, so that it counts against nobody."""
        self._since = self._swept = self._clock()

    def lap(self) -> float:
        """Returns the seconds since the last call or restart."""
        before, self._swept = self._swept, self._clock()
        return self._swept - before

    def has_been_away(self, player: Player) -> bool:
        return player.away_for(self._clock()) >= self._seconds

    def gone(self, players: Iterable[Player]) -> set[str]:
        """The ids of those who have been away for too long since the last restart."""
        has_waited = self._clock() - self._since >= self._seconds
        return {player.id for player in players if self.has_been_away(player)} if has_waited else set()

    def wait_for(self, entrant: int, seconds: float) -> bool:
        """Returns whether the wait is over. Waits add up, or a bot could crash and return for ever."""
        self._awaited[entrant] = self._awaited.get(entrant, 0) + seconds
        return self._awaited[entrant] >= self._seconds

    def forgive(self, entrants: Iterable[int]) -> None:
        for entrant in entrants:
            self._awaited.pop(entrant, None)
