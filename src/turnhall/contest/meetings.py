"""How each two entrants have fared against each other, leg by leg. Strengths are estimated from this."""

from array import array
from collections.abc import Collection, Iterable
from itertools import permutations

from turnhall.contest.series import Pairing, leg_points

DUEL = 720
"""What one leg between two weighs. Weights are whole numbers, so that no sum depends on its order."""


class Meetings:
    """Two square tables, by entrant and opponent. They are arrays, which the garbage collector skips."""

    def __init__(self, entrants: int, unit: int) -> None:
        self.met = [array("q", bytes(8 * entrants)) for _ in range(entrants)]
        self.won = [array("q", bytes(8 * entrants)) for _ in range(entrants)]
        """The part of `met` in which the entrant finished ahead, a tie being half."""
        self._unit = unit

    def count(self, pairings: Iterable[Pairing], sign: int, disqualified: Collection[int]) -> None:
        """Add the pairings' legs, or with a sign of -1 take them away."""
        met, won, unit = self.met, self.won, self._unit
        for pairing in pairings:
            if not pairing.legs:
                continue
            if len(next(iter(pairing.legs.values())).seating) > 2:
                self._count_table(pairing, sign, disqualified)
                continue
            (one, other), (own, theirs) = pairing.entrants, pairing.tally
            own, theirs = sign * own * DUEL // unit, sign * theirs * DUEL // unit
            won[one][other] += own
            won[other][one] += theirs
            met[one][other] = met[other][one] = met[one][other] + own + theirs

    def _count_table(self, pairing: Pairing, sign: int, disqualified: Collection[int]) -> None:
        """A leg counts as a duel between every two seats, but one piece of luck decides many of those.

        Among k equals, the number that one beats varies (k + 1) / 3 times as much as in separate duels.
        """
        met, won = self.met, self.won
        for leg in pairing.legs.values():
            half = sign * (3 * DUEL // (2 * len(leg.seating) + 2))
            seats = zip(leg.seating, leg_points(leg, disqualified, self._unit), strict=True)
            for (one, own), (other, theirs) in permutations(seats, 2):
                if one != other and (own or theirs):
                    met[one][other] += 2 * half
                    won[one][other] += half * (1 + (own > theirs) - (own < theirs))
