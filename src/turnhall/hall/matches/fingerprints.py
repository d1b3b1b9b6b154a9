"""How much time a hall spends on the fingerprints of live matches."""

import time
from math import inf

from turnhall.engine.fingerprint import Fingerprint, take_fingerprint
from turnhall.engine.match import Match

_SHARE_OF_TIME = 0.005
_SAVED_UP_SECONDS = 0.02


class FingerprintBudget:
    """A fingerprint costs about as much as a move, so a busy server cannot take one after each.

    At people's pace every move gets one. Otherwise a match catches up when there is time again, or when
    the server stops. One that ends before that is checked by its result, as every finished match is.
    """

    __slots__ = ("enabled", "spent_until")

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self.spent_until = -inf if enabled else inf
        """From this time on, another fingerprint may be taken."""

    def take(self, match: Match, now: float) -> Fingerprint | None:
        if not self.enabled:
            return None
        began = time.perf_counter()
        fingerprint = take_fingerprint(match)
        earliest = now - _SAVED_UP_SECONDS / _SHARE_OF_TIME
        self.spent_until = max(self.spent_until, earliest) + (time.perf_counter() - began) / _SHARE_OF_TIME
        return fingerprint
