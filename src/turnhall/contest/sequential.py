"""Wald's sequential probability ratio test of whether one of two bots is the stronger.

Two tests run side by side, one for each bot. Each weighs "it scores half of the points" against "it scores
a margin more". A draw counts as half a win and half a loss, which can only make the risks smaller.
"""

from math import log
from typing import Literal

import msgspec

Verdict = Literal["first", "second", "even", "undecided"]

MARGIN = 0.05
"""A share of 55% is a lead of about 35 Elo points."""
BUDGET = 5_000
_FALSE_LEAD = 0.05
"""The risk of naming a stronger one among equals. Each of the two tests has half of it."""
_MISSED_LEAD = 0.05


class SequentialTest(msgspec.Struct):
    """The state of the test, as `simulate --json` prints it."""

    budget: int
    margin: float = MARGIN
    verdict: Verdict = "undecided"
    """Which bot is the stronger. With `even`, neither leads by the margin."""
    llr: tuple[float, float] = (0.0, 0.0)
    """For each bot, the log-likelihood ratio in favour of its lead. It stays put once it is out of bounds."""
    bounds: tuple[float, float] = (log(_MISSED_LEAD), -log(_FALSE_LEAD / 2))

    def add(self, points: float, matches: int) -> None:
        """Count the first bot's points from matches in which each bot has had each seat equally often."""
        low, high = self.bounds
        win, loss = log(1 + 2 * self.margin), log(1 - 2 * self.margin)
        first, second = (
            llr if llr <= low else llr + own * win + (matches - own) * loss
            for llr, own in zip(self.llr, (points, matches - points), strict=True)
        )
        self.llr = first, second
        if max(first, second) >= high:
            self.verdict = "first" if first > second else "second"
        elif max(first, second) <= low:
            self.verdict = "even"
