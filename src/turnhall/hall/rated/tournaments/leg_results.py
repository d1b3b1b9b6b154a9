"""Whether a finished match counts in its tournament, and with which result and ratings."""

from collections import Counter
from dataclasses import dataclass, field

import msgspec

from turnhall.contest.contest import Contest, played_leg
from turnhall.contest.model import Fixture
from turnhall.contest.partners import team_ranks
from turnhall.engine.result import Result
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.rated.legs import Leg
from turnhall.hall.rated.tournaments.attendance import Attendance
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.store.records import Outcome

REPLAYS_AFTER_ABORT = 2


@dataclass(eq=False)
class LegResults:
    """Logs each result within the call that brings its outcome, so that both are in one commit."""

    _accounts: Accounts
    _tournament: Tournament
    _contest: Contest
    _attendance: Attendance
    _aborts: Counter[int] = field(default_factory=Counter)

    def forget_aborts(self, pairing: int) -> None:
        del self._aborts[pairing]

    def count(self, leg: Leg, outcome: Outcome) -> None:
        """A match that does not count leaves its leg due, so that is played again."""
        result, pairing, record = outcome.result, leg.fixture.pairing, self._tournament.record
        if result is None or result.ending == "aborted":
            self._aborts[pairing] += 1
            if self._aborts[pairing] <= REPLAYS_AFTER_ABORT or record.held:
                return
        if result is None:  # A match that never began says nothing of its players.
            self.forget_aborts(pairing)
            self._tournament.hold(f"the installed {record.game} cannot deal this tournament's matches")
        else:
            self._count_played(leg, outcome, result)

    def _count_played(self, leg: Leg, outcome: Outcome, result: Result) -> None:
        fixture, record, contest = leg.fixture, self._tournament.record, self._contest
        seating = self._tournament.seating_of(outcome.players)
        for player_id, seat in zip(outcome.players, outcome.conduct, strict=True):
            self._attendance.played(player_id, seat)
        vanished = outcome.deserted and not any(entrant in contest.withdrawn for entrant in seating)
        unattended = any(s.timeouts for s in outcome.conduct) and not any(s.moves for s in outcome.conduct)
        if vanished and record.for_people:
            return  # Their network has failed, so they play it again.
        if fixture.pairing in contest.voided and (vanished or unattended):
            return  # A match that nobody played must not replace one that they did.
        absent = seating if vanished and result.ending != "aborted" else tuple(fixture.absent)
        has_house = any(member.player.bot for member in leg.room.members)
        rated = record.official and result.ending != "aborted" and not (absent or has_house)
        as_seated = Fixture(fixture.pairing, fixture.leg, seating)
        played = played_leg(as_seated, result, outcome.conduct, leg.match, absent)
        if contest.plan.together:
            result = msgspec.structs.replace(result, ranks=team_ranks(seating, result.ranks))
        match = leg.room.game, leg.room.options, outcome.players, result, outcome.conduct
        self._tournament.add_result(played, self._accounts.rate(*match) if rated else [])
