"""Which ranks each entrant may truly have, and which entrants the results cannot tell apart.

One entrant is surely stronger than another if the gap between them exceeds their errors, added in squares
as Newcombe does. A range leaves out only the ranks of those who are surely stronger or weaker. The risk of
being wrong is shared among all the comparisons that a claim rests on, as Bonferroni does.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from math import hypot, inf, sqrt
from statistics import NormalDist
from typing import NamedTuple

from turnhall.contest.strengths import Estimate

RISK = 0.05

Estimates = Sequence[tuple[Estimate, ...]]
"""Each entrant's strength, by one or more methods. Only what all the methods show is claimed."""


class Placing(NamedTuple):
    """What can be said of an entrant's place, beyond their rank."""

    rank_low: int
    rank_high: int
    tier: int


def placings(estimates: Estimates, ranks: Sequence[int], risk: float = RISK) -> list[Placing]:
    """The estimates are in the order of `ranks`, best first. A range is widened to hold its rank."""
    starts = _tier_starts(estimates, ranks, risk)
    return [
        Placing(min(low, rank), max(high, rank), bisect_right(starts, at))
        for at, (rank, (low, high)) in enumerate(zip(ranks, rank_ranges(estimates, risk), strict=True))
    ]


def rank_ranges(estimates: Estimates, risk: float) -> list[tuple[int, int]]:
    """Return each one's best and worst rank. Each range misses the true rank with at most this risk."""
    size, z = len(estimates), _z(risk, len(estimates) - 1)
    stronger = weaker = [size] * size
    for view in zip(*estimates, strict=True):
        ends = [(estimate.value, *estimate.errors(z)) for estimate in view]
        stronger = [*map(min, stronger, _surely_above(ends))]
        weaker = [*map(min, weaker, _surely_above([(-value, up, down) for value, down, up in ends]))]
    return [(1 + above, size - below) for above, below in zip(stronger, weaker, strict=True)]


def _surely_above(ends: list[tuple[float, float, float]]) -> list[int]:
    """Each is a value, with its errors down and up. Only those near the edge are compared one by one."""
    ordered = sorted(end for end in ends if end[1] < inf)
    values, downs = [value for value, _, _ in ordered], [down for _, down, _ in ordered]
    least, most = min(downs, default=0), max(downs, default=0)
    counts = []
    for own, _, up in ends:
        first, sure = (bisect_right(values, own + hypot(up, down)) for down in (least, most))
        near = sum([value > own + hypot(up, down) for value, down, _ in ordered[first:sure]])
        counts.append(near + len(values) - sure)
    return counts


def _tier_starts(estimates: Estimates, ranks: Sequence[int], risk: float) -> list[int]:
    """Return the positions at which a tier begins.

    A group is cut in two for as long as its best is surely stronger than its worst. So a field of equals is
    cut with at most this risk. Those who share a rank are never parted.
    """
    starts, groups = [], [range(len(estimates))] if estimates else []
    while groups:
        group = groups.pop()
        z = _z(risk, (len(estimates) - 1) * (len(group) - 1))
        views = zip(*estimates[group.start : group.stop], strict=True)
        cuts = [_cut(view, ranks[group.start : group.stop], z) for view in views]
        if (cut := cuts[0]) and all(cuts):
            groups += [group[cut:], group[:cut]]
        else:
            starts.append(group.start)
    return starts


def _cut(estimates: Sequence[Estimate], ranks: Sequence[int], z: float) -> int | None:
    """Choose the cut that leaves the two parts most alike within themselves, as Scott and Knott do."""
    size, values = len(estimates), [estimate.value for estimate in estimates]
    downs, ups = zip(*(estimate.errors(z) for estimate in estimates), strict=True)
    best = max(range(size), key=lambda at: values[at] - downs[at])
    worst = min(reversed(range(size)), key=lambda at: values[at] + ups[at])
    if values[best] <= values[worst] + hypot(downs[best], ups[worst]):
        return None
    sums = [0.0, *accumulate(values)]

    def contrast(cut: int) -> float:
        return (sums[cut] - sums[size] * cut / size) / sqrt(cut * (size - cut))

    cuts = [cut for cut in range(best + 1, worst + 1) if ranks[cut - 1] != ranks[cut]]
    return max(cuts, key=contrast, default=None)


def _z(risk: float, comparisons: float) -> float:
    return -NormalDist().inv_cdf(risk / 2 / max(comparisons, 1))
