"""How many rooms and guests the hall takes: in all, for one address and for one player."""

from collections import Counter

from turnhall import limits
from turnhall.engine.errors import Code, Refused
from turnhall.hall.sessions.players import Player


class Tally:
    """Things counted by the address that they came from. The server's own have none."""

    def __init__(self, what: str, in_all: int, for_one: int | None) -> None:
        self._what = what
        self._in_all = in_all
        self._for_one = for_one
        self._origins: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def check(self, address: str, held: int) -> None:
        if held >= self._in_all:
            raise Refused(Code.OVER_LIMIT, f"the server has no room for more {self._what}; try again later")
        if self._for_one is not None and self._counts[address] >= self._for_one:
            raise Refused(Code.OVER_LIMIT, f"one address may have at most {self._for_one} {self._what}")

    def add(self, key: str, address: str) -> None:
        if address:
            self._origins[key] = address
            self._counts[address] += 1

    def origin(self, key: str) -> str:
        return self._origins.get(key, "")

    def discard(self, key: str) -> None:
        if address := self._origins.pop(key, None):
            self._counts[address] -= 1
            if not self._counts[address]:
                del self._counts[address]


class Quotas:
    """Counts rooms and guests. Without `for_each`, only the limits on the whole server apply."""

    def __init__(self, for_each: bool) -> None:
        self.rooms = Tally("rooms", limits.ROOMS, limits.ROOMS_FROM_ONE_ADDRESS if for_each else None)
        self.guests = Tally("guests", limits.PLAYERS, limits.GUESTS_FROM_ONE_ADDRESS if for_each else None)
        self._for_each = for_each

    def check_one_more_room(self, player: Player) -> None:
        if self._for_each and len(player.rooms) >= limits.ROOMS_OF_ONE_PLAYER:
            raise Refused(Code.OVER_LIMIT, f"a player may be in at most {limits.ROOMS_OF_ONE_PLAYER} rooms")
