"""How a cooperative game ranks its entrants: by the mean score of the tables at which each has played.

Leaving must never pay, and must not cost the others. So whoever forfeits a leg gets the forfeit score,
which is as low as any, and for those who stayed that leg does not count.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from math import fsum, hypot, inf, sqrt
from statistics import NormalDist, fmean, stdev

from turnhall.contest.model import Played
from turnhall.contest.series import Pairing

_Z_95 = NormalDist().inv_cdf(0.975)
_PRIOR_LEGS = 3
"""A few scores may be alike by luck, so each entrant also gets the whole field's spread for so many legs."""


@dataclass(frozen=True, slots=True)
class MeanScore:
    """One entrant's mean score, as an estimate of strength."""

    value: float
    legs: int
    deviation: float
    """The standard error of the mean."""
    unshared: float = 1.0
    """The part of its variance that two entrants do not have in common, by playing at the same tables."""
    partner_luck: float = 0.0
    """The standard error that comes from having had some partners more often than others."""

    @property
    def interval(self) -> tuple[float, float]:
        """The true mean is within this, at 95% confidence."""
        return self.value - self._reach(_Z_95), self.value + self._reach(_Z_95)

    def _reach(self, z: float) -> float:
        """The half-width of an interval. This is Fisher's expansion of Student's t, to its first term."""
        return self.deviation * z * (1 + (z * z + 1) / (4 * (self.legs + 1)))

    def errors(self, z: float) -> tuple[float, float]:
        error = hypot(self._reach(z) * sqrt(self.unshared), z * self.partner_luck)
        return error, error


class TableScores:
    """Each entrant's scores. They are counted by value, so that no figure depends on the order of legs."""

    def __init__(self, entrants: int) -> None:
        self._scores = [Counter[float]() for _ in range(entrants)]
        self._forfeits = [0] * entrants
        self._partners = [Counter[int]() for _ in range(entrants)]
        self._seen = Counter[float]()

    def count(self, pairing: Pairing, sign: int, disqualified: Collection[int]) -> None:
        """Add the pairing's legs, or with a sign of -1 take them away."""
        for leg in pairing.legs.values():
            self.count_leg(leg, sign, disqualified)

    def count_leg(self, leg: Played, sign: int = 1, disqualified: Collection[int] = ()) -> None:
        if (score := table_score(leg)) is not None:
            self._seen[score] += sign
        for entrant, own in dict(zip(leg.seating, _counted(leg, disqualified), strict=True)).items():
            if own == -inf:
                self._forfeits[entrant] += sign
            elif own is not None:
                self._scores[entrant][own] += sign
                self._partners[entrant].update({one: sign for one in leg.seating if one != entrant})

    @property
    def forfeit_score(self) -> float:
        """This is 0, or the lowest score of any table if that is lower."""
        return min([0, *+self._seen])

    def means(self, field: Sequence[int], partners: int) -> list[MeanScore]:
        """Each has had so many `partners` from the field at a table.

        One who has no leg that counts stands at the mean of all, and nothing is claimed of them.
        """
        lowest = self.forfeit_score
        scores = [self._scores[one] + Counter({lowest: self._forfeits[one]}) for one in field]
        pooled = Counter[float]()
        for own in scores:
            pooled.update(own)
        middle, variance = _mean(pooled), _squares(pooled) / max(pooled.total() - 1, 1)
        unshared = 1 - partners / (len(field) - 1) if len(field) > partners + 1 else 1.0

        luck = self._partner_luck(field) if partners else [0.0] * len(field)

        def estimate(own: Counter[float], partner_luck: float) -> MeanScore:
            if not (legs := own.total()):
                return MeanScore(middle, 0, inf)
            own_variance = (_squares(own) + _PRIOR_LEGS * variance) / (legs - 1 + _PRIOR_LEGS)
            return MeanScore(_mean(own), legs, sqrt(own_variance / legs), unshared, partner_luck / unshared)

        return [*map(estimate, scores, luck)]

    def _partner_luck(self, field: Sequence[int]) -> list[float]:
        """More legs with the same few partners do not even out how good those are.

        This is the spread of the entrants' means, times how far one's partners are from a fair share of all.
        """
        legs = {one: self._scores[one].total() for one in field}
        means = [_mean(self._scores[one]) for one in field if legs[one]]
        spread = stdev(means) if len(means) > 1 else 0.0
        total, squares = sum(legs.values()), sum(count * count for count in legs.values())

        def unevenness(one: int) -> float:
            met = {other: times for other, times in self._partners[one].items() if other in legs}
            if not (legs[one] and total > legs[one]):
                return 0.0
            fair = sum(met.values()) / (total - legs[one])
            # The squares of `times - fair * legs[other]` are multiplied out, to skip those who were not met.
            off = sum(times * (times - 2 * fair * legs[other]) for other, times in sorted(met.items()))
            return sqrt(max(off + fair * fair * (squares - legs[one] ** 2), 0)) / legs[one]

        return [spread * unevenness(one) for one in field]


def table_score(leg: Played) -> float | None:
    return fmean(leg.scores) if leg.scores and leg.ending != "aborted" else None


def counted_scores(leg: Played, disqualified: Collection[int], forfeit_score: float) -> list[float | None]:
    """Return what the leg adds to each seat's scores, if anything."""
    return [forfeit_score if own == -inf else own for own in _counted(leg, disqualified)]


def _counted(leg: Played, disqualified: Collection[int]) -> Iterator[float | None]:
    """A forfeit is minus infinity."""
    out = {
        one for seat, one in enumerate(leg.seating) if one in disqualified or leg.conduct_at(seat).forfeits
    }
    score = None if out else table_score(leg)
    return (-inf if one in out else score for one in leg.seating)


def _mean(scores: Counter[float]) -> float:
    return fsum(score * times for score, times in scores.items()) / (scores.total() or 1)


def _squares(scores: Counter[float]) -> float:
    mean = _mean(scores)
    return fsum((score - mean) * (score - mean) * times for score, times in scores.items())
