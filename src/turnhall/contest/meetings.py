"""How each two entrants have fared against each other, leg by leg. Strengths are estimated from this."""

from array import array
from collections.abc import Collection, Iterable, Sequence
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
                for leg in pairing.legs.values():
                    self.count_leg(leg.seating, leg_points(leg, disqualified, unit), sign)
                continue
            (one, other), (own, theirs) = pairing.entrants, pairing.tally
            own, theirs = sign * own * DUEL // unit, sign * theirs * DUEL // unit
            won[one][other] += own
            won[other][one] += theirs
            met[one][other] = met[other][one] = met[one][other] + own + theirs

    def count_leg(self, seating: Sequence[int], points: Sequence[int], times: int) -> None:
        """A leg counts as a duel between every two seats, but one piece of luck decides many of those.

        Among k equals, the number that one beats varies (k + 1) / 3 times as much as in separate duels.
        """
        half = times * (3 * DUEL // (2 * len(seating) + 2))
        for (one, own), (other, theirs) in permutations(zip(seating, points, strict=True), 2):
            if one != other and (own or theirs):
                self.met[one][other] += 2 * half
                self.won[one][other] += half * (1 + (own > theirs) - (own < theirs))
