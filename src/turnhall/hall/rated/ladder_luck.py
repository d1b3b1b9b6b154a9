"""The rank ranges and tiers of a ladder, from the uncertainty of its ratings."""

from collections.abc import Sequence
from typing import NamedTuple

from turnhall.contest.rank_ranges import Placing, placings
from turnhall.contest.ratings import Rating

_WIDENING = 1.2
"""The ratings' own deviations are too small at first: they would part a field of equals one time in five."""


class _Normal(NamedTuple):
    """A rating as an estimate of strength."""

    value: float
    deviation: float

    def errors(self, z: float) -> tuple[float, float]:
        error = z * self.deviation * _WIDENING
        return error, error


def ladder_luck(listed: Sequence[Rating], rated: int) -> list[Placing]:
    """`listed` are the first of so many rated players, by their ordinals.

    The rest are not compared, which could take seconds. A range that reaches them goes to the very end.
    """
    estimates, ordinals = [_Normal(one.mu, one.sigma) for one in listed], [one.ordinal for one in listed]
    ranks = [ordinals.index(ordinal) + 1 for ordinal in ordinals]
    placed = placings([(one,) for one in estimates], ranks)
    return [one._replace(rank_high=rated) if one.rank_high == len(listed) else one for one in placed]
