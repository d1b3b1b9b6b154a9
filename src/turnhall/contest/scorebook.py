"""Each entrant's sums over a contest. Keeping them up costs only the pairings that have changed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations

from turnhall.contest.contest import Contest
from turnhall.contest.meetings import Meetings
from turnhall.contest.model import Played, Step, Voided, Withdrawn
from turnhall.contest.series import Pairing, Verdict


@dataclass(slots=True)
class Sums:
    """One entrant's totals over the whole contest."""

    drawn_in: int = 0
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    leads: dict[int, int] = field(default_factory=dict)
    """For each opponent, this is the decided series finished ahead of them, less those finished behind."""
    legs: int = 0
    legs_won: int = 0
    leg_points: int = 0
    moves: int = 0
    timeouts: int = 0
    illegal: int = 0
    thinking_ms: int = 0
    forfeits: int = 0


class Scorebook:
    """Keeps every entrant's Sums up to date as steps are applied to a contest."""

    def __init__(self, contest: Contest) -> None:
        """From now on the contest must get its steps through `apply`."""
        self.contest = contest
        self.sums = [Sums() for _ in range(contest.entrants)]
        self.meetings = Meetings(contest.entrants, contest.unit)
        self._count(contest.pairings, 1)

    def apply(self, steps: Sequence[Step]) -> None:
        """The steps must be ones that the contest takes."""
        pairings, known = self.contest.pairings, len(self.contest.pairings)
        touched = {step.pairing for step in steps if isinstance(step, Played | Voided)}
        if gone := {step.entrant for step in steps if isinstance(step, Withdrawn)}:
            touched.update(pairing.id for pairing in pairings if not gone.isdisjoint(pairing.entrants))
        changing = [pairings[number] for number in touched if number < known]
        self._count(changing, -1)
        for step in steps:
            self.contest.apply(step)
        self._count(changing + pairings[known:], 1)

    def _count(self, pairings: Sequence[Pairing], sign: int) -> None:
        self.meetings.count(pairings, sign, self.contest.disqualified)
        for pairing in pairings:
            for entrant, tally, wins in zip(pairing.entrants, pairing.tally, pairing.leg_wins, strict=True):
                own = self.sums[entrant]
                own.drawn_in += sign
                own.legs += sign * len(pairing.legs)
                own.legs_won += sign * wins
                own.leg_points += sign * tally
            for leg in pairing.legs.values():
                self._count_conduct(leg, sign)
            if pairing.decided:
                self._count_outcome(pairing, sign)

    def _count_conduct(self, leg: Played, sign: int) -> None:
        forfeited = set()
        for seat, entrant in enumerate(leg.seating):
            own, conduct = self.sums[entrant], leg.conduct_at(seat)
            own.moves += sign * conduct.moves
            own.timeouts += sign * conduct.timeouts
            own.illegal += sign * conduct.illegal
            own.thinking_ms += sign * conduct.thinking_ms
            if conduct.forfeits and entrant not in forfeited:
                forfeited.add(entrant)
                own.forfeits += sign

    def _count_outcome(self, pairing: Pairing, sign: int) -> None:
        outcome = pairing.outcome(self.contest.disqualified, self.contest.unit)
        for entrant, (verdict, _) in zip(pairing.entrants, outcome, strict=True):
            self.sums[entrant].verdicts[verdict] += sign
        for (one, own), (other, theirs) in permutations(zip(pairing.entrants, pairing.tally, strict=True), 2):
            leads = self.sums[one].leads
            leads[other] = leads.get(other, 0) + sign * ((own > theirs) - (own < theirs))
