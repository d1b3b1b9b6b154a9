"""Keeps strangers from guessing their way into a room.

A room's code is short, so that people can type it. Each address may therefore get only so many codes wrong.
Past that, its right codes are refused too, or a guesser would still learn which they are. An invitation is
a code with a long secret, and is always heard, so a guesser cannot shut out a class at the same address.
A room's password is guarded in the same way, for each room and address.
"""

import logging
from collections.abc import Callable

from turnhall import limits
from turnhall.common.allowance import Allowance
from turnhall.engine.errors import Code, Refused

log = logging.getLogger(__name__)


class Guesses:
    """The wrong guesses that each address has left, at all codes or at one room's password."""

    def __init__(self, clock: Callable[[], float], limited: bool) -> None:
        self._clock = clock
        self._limited = limited
        self._left: dict[tuple[str, str | None], Allowance] = {}
        self._reported: set[str] = set()

    def check(self, address: str, password_of: str | None = None) -> None:
        allowance = self._left.get((address, password_of))
        if allowance is None or allowance.left(self._clock()) >= 1:
            return
        what = "passwords" if password_of else "room codes"
        if address not in self._reported:
            self._reported.add(address)
            log.warning("%s has tried too many wrong %s, and is slowed down", address, what)
        raise Refused(
            Code.RATE_LIMITED,
            f"too many wrong {what} have come from your address; use the room's invitation, or wait a little",
        )

    def count_wrong(self, address: str, password_of: str | None = None) -> None:
        """The server's own sessions have no address."""
        if address and self._limited:
            now = self._clock()
            fresh = Allowance(limits.WRONG_GUESSES, limits.WRONG_GUESSES_PER_MINUTE / 60, now)
            self._left.setdefault((address, password_of), fresh).spend_one(now)

    def forget_the_full(self) -> None:
        now = self._clock()
        self._left = {key: each for key, each in self._left.items() if not each.is_full(now)}
        self._reported &= {address for address, _ in self._left}
