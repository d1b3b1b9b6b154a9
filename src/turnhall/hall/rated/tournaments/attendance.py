"""Who a tournament can count on, and who it has given up.

Absence never decides a voided match against somebody who played it: they did their part, and may have
gone home since. Such a pairing waits for them until an organiser says otherwise.

People are never given up between matches. A connection says nothing of whether somebody is looking at their
phone, so each match waits until its players say that they are ready.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from turnhall.contest.contest import Contest
from turnhall.contest.model import Conduct
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.hall.sessions.players import Player

SILENT_MATCHES = 5
"""An entrant who times out of this many matches running, without a move, counts as absent."""


class Attendance:
    """By entrant's number. No absence is stored, so after a restart everybody is waited for afresh."""

    def __init__(self, tournament: Tournament, contest: Contest, teams: Sequence[Sequence[Player]]) -> None:
        self.said_ready: set[str] = set(tournament.record.ready)
        """The ids of those who have agreed to their next match."""
        self.absent: set[int] = set()
        """The entrants who have been given up. Their pairings are awarded without waiting."""
        self._tournament = tournament
        self._contest = contest
        self._teams = teams
        self._silences = Counter[str]()
        self._given_up: dict[int, set[int]] = {}

    def arrived(self, entrant: int, player_id: str) -> None:
        self.absent.discard(entrant)
        del self._silences[player_id]
        for given_up in self._given_up.values():
            given_up.discard(entrant)

    def set_ready(self, player_ids: Iterable[str], ready: bool) -> None:
        """A slow tournament stores it, since its people say it once and then close the page."""
        (self.said_ready.update if ready else self.said_ready.difference_update)(player_ids)
        if self._tournament.slow and self.said_ready != set(self._tournament.record.ready):
            self._tournament.change("ready", ready=sorted(self.said_ready))

    def played(self, player_id: str, conduct: Conduct) -> None:
        self._silences[player_id] = 0 if conduct.moves else self._silences[player_id] + bool(conduct.timeouts)

    def is_silent(self, entrant: int) -> bool:
        return any(self._silences[one.id] >= SILENT_MATCHES and not one.bot for one in self._teams[entrant])

    def is_connected(self, entrant: int) -> bool:
        return all(one.session for one in self._teams[entrant])

    def is_here(self, entrant: int) -> bool:
        return self.is_connected(entrant) and not self.is_silent(entrant)

    def is_ready(self, entrant: int) -> bool:
        return not self._tournament.record.for_people or all(map(self.has_said_ready, self._teams[entrant]))

    def has_said_ready(self, player: Player) -> bool:
        record = self._tournament.record
        return (
            not record.for_people
            or player.id in self.said_ready
            or player.bot is not None
            or player.id in record.always_ready
        )

    def can_begin(self, entrant: int) -> bool:
        is_at_hand = not self.is_silent(entrant) if self._tournament.slow else self.is_here(entrant)
        return is_at_hand and self.is_ready(entrant)

    def needs_only(self, pairing: int, entrant: int) -> bool:
        return all(self.can_begin(other) for other in self.expected(pairing) if other != entrant)

    def expected(self, pairing: int) -> list[int]:
        """The pairing's entrants who have not been given up."""
        given_up = self._given_up.get(pairing, ())
        return [
            entrant
            for entrant in self._contest.pairings[pairing].entrants
            if entrant not in self._contest.withdrawn
            and entrant not in given_up
            and (entrant not in self.absent or self.played_before_void(pairing, entrant))
        ]

    def played_before_void(self, pairing: int, entrant: int) -> bool:
        if pairing not in self._contest.voided:
            return False
        legs = *self._contest.voided[pairing].values(), *self._contest.pairings[pairing].legs.values()
        return any(entrant not in leg.absent for leg in legs)

    def awaited(self, pairing: int) -> list[int]:
        """The entrants for whom a voided pairing waits, however long it takes."""
        expected = self.expected(pairing) if pairing in self._contest.voided else []
        return [one for one in expected if not self.is_here(one) and self.played_before_void(pairing, one)]

    @property
    def only_awaits(self) -> bool:
        """Whether nothing can be played until somebody comes back for a voided match."""
        return self._contest.only_voided_are_open and all(map(self.awaited, self._contest.voided))

    def wait_again(self, pairing: int) -> None:
        self._given_up.pop(pairing, None)
        self.absent.difference_update(self._contest.pairings[pairing].entrants)

    def give_up(self, pairing: int) -> None:
        """Stop waiting for those who are not here, in this pairing alone."""
        entrants = self._contest.pairings[pairing].entrants
        self._given_up[pairing] = {entrant for entrant in entrants if not self.is_here(entrant)}
