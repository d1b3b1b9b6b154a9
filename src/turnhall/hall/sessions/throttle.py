"""Limits the rate of requests. Each connection is throttled alone, so its neighbours lose nothing."""

from collections.abc import Callable

from turnhall import limits
from turnhall.common.allowance import Allowance
from turnhall.hall.sessions.players import Session


class Throttle:
    """Charges sessions for requests. An address's own allowance decides what its next session begins with."""

    def __init__(self, clock: Callable[[], float], enabled: bool) -> None:
        self._clock = clock
        self._enabled = enabled
        self._by_address: dict[str, Allowance] = {}

    def new_allowance(self, address: str) -> Allowance | None:
        if not self._enabled:
            return None
        now = self._clock()
        noisy = address in self._by_address and self._by_address[address].left(now) < limits.ALLOWANCE
        left = limits.SHORT_ALLOWANCE if noisy else limits.ALLOWANCE
        return Allowance(limits.ALLOWANCE, limits.ALLOWANCE_PER_SECOND, now, left)

    def spend(self, session: Session, cost: int, owed: bool = False) -> bool:
        """A cost that shows only in the answer is `owed`, even if the request took all that was left."""
        if session.allowance is None:
            return True
        now = self._clock()
        if not session.allowance.spend(cost, now, owed):
            return False
        if address := session.address:
            if address not in self._by_address:
                full, rate = limits.ADDRESS_ALLOWANCE, limits.ADDRESS_ALLOWANCE_PER_SECOND
                self._by_address[address] = Allowance(full, rate, now)
            self._by_address[address].spend(cost, now)
        return True

    def forget_the_full(self) -> None:
        now = self._clock()
        self._by_address = {key: each for key, each in self._by_address.items() if not each.is_full(now)}
