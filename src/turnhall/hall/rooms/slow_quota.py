"""How many slow rooms the hall holds. They last for weeks without a connection, so they are counted apart."""

from hashlib import blake2b

from turnhall import limits
from turnhall.hall.sessions.quotas import Tally
from turnhall.room.state import Room

_ORIGIN_BYTES = 3
"""This tells a server's visitors apart, and is too short to name one address."""


class SlowQuota:
    """Counts slow rooms by a hash of an address, which each room stores so that a restart resets nothing."""

    def __init__(self, secret: str, for_each: bool) -> None:
        self._key = blake2b(secret.encode(), person=b"slow rooms").digest()
        for_one = limits.SLOW_ROOMS_FROM_ONE_ADDRESS if for_each else None
        self._tally = Tally("slow rooms", limits.SLOW_ROOMS, for_one)
        self._codes: set[str] = set()

    def check(self, address: str) -> None:
        self._tally.check(self._origin(address), len(self._codes))

    def update(self, room: Room, address: str = "") -> None:
        """Call when a room has opened, closed or changed its options. Rated rooms are not counted."""
        facts = room.facts
        if not room.slow or room.closed or facts.fixture:
            self._codes.discard(facts.code)
            self._tally.discard(facts.code)
            facts.origin = ""
        elif facts.code not in self._codes:
            facts.origin = facts.origin or self._origin(address)
            self._codes.add(facts.code)
            self._tally.add(facts.code, facts.origin)

    def _origin(self, address: str) -> str:
        return address and blake2b(address.encode(), key=self._key, digest_size=_ORIGIN_BYTES).hexdigest()
