"""How each two entrants have fared against each other, leg by leg. Strengths are estimated from this."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import permutations

from turnhall.contest.series import Pairing, leg_points
from turnhall.contest.table_scores import TableScores

DUEL = 720
"""What one leg between two weighs. Weights are whole numbers, so that no sum depends on its order."""


class Meetings:
    """Two square tables, by entrant and opponent. They are arrays, which the garbage collector skips.

    A cooperative game has no opponents, and its legs go to `scores` instead.
    """

    def __init__(self, entrants: int, unit: int) -> None:
        self.met = [array("q", bytes(8 * entrants)) for _ in range(entrants)]
        self.won = [array("q", bytes(8 * entrants)) for _ in range(entrants)]
        """The part of `met` in which the entrant finished ahead, a tie being half."""
        self.scores = TableScores(entrants)
        self._unit = unit

    def count(self, pairings: Iterable[Pairing], sign: int, disqualified: Collection[int]) -> None:
        """Add the pairings' legs, or with a sign of -1 take them away."""
        met, won, unit = self.met, self.won, self._unit
        for pairing in pairings:
            if pairing.cooperative:
                self.scores.count(pairing, sign, disqualified)
            if not pairing.legs or pairing.cooperative:
                continue
            if len(next(iter(pairing.legs.values())).seating) > 2:
                for leg in pairing.legs.values():
                    points = leg_points(leg, disqualified, unit, pairing.teams)
                    self.count_leg(leg.seating, points, sign, pairing.teams)
                continue
            (one, other), (own, theirs) = pairing.entrants, pairing.tally
            own, theirs = sign * own * DUEL // unit, sign * theirs * DUEL // unit
            won[one][other] += own
            won[other][one] += theirs
            met[one][other] = met[other][one] = met[one][other] + own + theirs

    def count_leg(
        self, seating: Sequence[int], points: Sequence[int], times: int, teams: Sequence[int] = ()
    ) -> None:
        """A leg counts as a duel between every two seats, but one piece of luck decides many of those.

        Among k equals, the number that one beats varies (k + 1) / 3 times as much as in separate duels.
        """
        if teams:
            self._count_team_leg(seating, points, teams, times)
            return
        half = times * _half_a_duel(len(seating))
        for (one, own), (other, theirs) in permutations(zip(seating, points, strict=True), 2):
            self._count_duel(one, other, own, theirs, half)

    def _count_team_leg(
        self, seating: Sequence[int], points: Sequence[int], teams: Sequence[int], times: int
    ) -> None:
        """Partners do not meet. The duels between two teams end alike, so they share one duel's weight."""
        sizes = Counter(teams)
        sides = dict(zip(zip(teams, seating, strict=True), points, strict=True))
        if len(sides) == len(sizes):  # They entered together.
            self.count_leg([entrant for _, entrant in sides], [*sides.values()], times)
            return
        for ((team, one), own), ((rival, other), theirs) in permutations(sides.items(), 2):
            if team != rival:
                half = _half_a_duel(len(sizes)) // max(sizes[team], sizes[rival])
                self._count_duel(one, other, own, theirs, times * half)

    def _count_duel(self, one: int, other: int, own: int, theirs: int, half: int) -> None:
        if one != other and (own or theirs):
            self.met[one][other] += 2 * half
            self.won[one][other] += half * (1 + (own > theirs) - (own < theirs))


def _half_a_duel(sides: int) -> int:
    return 3 * DUEL // (2 * sides + 2)
