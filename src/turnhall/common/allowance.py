"""Rates of requests. Each connection is throttled alone, so that a noisy one costs its neighbours nothing."""

from turnhall import limits


class Allowance:
    """Spent by requests and refilled by time."""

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
        """Without overdrawing."""
        return self.left(now) >= 1 and self.spend(1, now)

    def refund_one(self) -> None:
        self._left += 1

    def is_full(self, now: float) -> bool:
        return self.left(now) >= self._full


class Allowances:
    """An address's own allowance only decides how much its next connection begins with."""

    def __init__(self) -> None:
        self._by_address: dict[str, Allowance] = {}

    def for_connection(self, address: str, now: float) -> Allowance:
        noisy = address in self._by_address and self._by_address[address].left(now) < limits.ALLOWANCE
        left = limits.SHORT_ALLOWANCE if noisy else limits.ALLOWANCE
        return Allowance(limits.ALLOWANCE, limits.ALLOWANCE_PER_SECOND, now, left)

    def spend(self, allowance: Allowance, address: str, cost: int, now: float, owed: bool) -> bool:
        if not allowance.spend(cost, now, owed):
            return False
        if address:
            if address not in self._by_address:
                full, rate = limits.ADDRESS_ALLOWANCE, limits.ADDRESS_ALLOWANCE_PER_SECOND
                self._by_address[address] = Allowance(full, rate, now)
            self._by_address[address].spend(cost, now)
        return True

    def forget_the_full(self, now: float) -> None:
        used = self._by_address.items()
        self._by_address = {key: each for key, each in used if not each.is_full(now)}
