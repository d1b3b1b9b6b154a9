"""A token bucket, with which every limit on a rate is kept."""


class Allowance:
    """A budget that requests spend and time refills."""

    __slots__ = ("_full", "_left", "_per_second", "_refilled")

    def __init__(self, full: int, per_second: float, now: float, left: int | None = None) -> None:
        self._full = full
        self._per_second = per_second
        self._left = float(full if left is None else left)
        self._refilled = now

    def left(self, now: float) -> float:
        earned = (now - self._refilled) * self._per_second
        self._left, self._refilled = min(self._left + earned, self._full), now
        return self._left

    def spend(self, cost: int, now: float, owed: bool = False) -> bool:
        """Take from it, unless it is used up. The last request may overdraw, and so may what is `owed`."""
        if self.left(now) <= 0 and not owed:
            return False
        self._left -= cost
        return True

    def spend_one(self, now: float) -> bool:
        """Take one, but never overdraw."""
        return self.left(now) >= 1 and self.spend(1, now)

    def refund_one(self) -> None:
        self._left += 1

    def is_full(self, now: float) -> bool:
        return self.left(now) >= self._full
