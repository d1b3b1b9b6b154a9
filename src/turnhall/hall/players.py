"""A player is who someone is. A session is one connection, which speaks for a player after `hello`."""

from collections.abc import Callable

from turnhall import limits
from turnhall.protocol.replies import Identity
from turnhall.store.records import PlayerRecord

Deliver = Callable[[bytes], None]
"""How a gateway takes an encoded reply. It is never called from inside a call that the gateway made."""


class Session:
    __slots__ = ("_allowance", "_refilled", "deliver", "history", "on_replaced", "player", "replaced")

    def __init__(self, deliver: Deliver, on_replaced: Callable[[], None], now: float) -> None:
        self.on_replaced = on_replaced
        self.deliver = deliver
        self.player: Player | None = None
        self.replaced = False
        self.history = False
        self._allowance = float(limits.ALLOWANCE)
        self._refilled = now

    def spend(self, cost: int, now: float) -> bool:
        """Take from the connection's allowance, unless it is used up. The last request may overdraw."""
        earned = (now - self._refilled) * limits.ALLOWANCE_PER_SECOND
        self._allowance, self._refilled = min(self._allowance + earned, limits.ALLOWANCE), now
        if self._allowance <= 0:
            return False
        self._allowance -= cost
        return True


class Player:
    __slots__ = ("away_since", "bot", "id", "name", "rooms", "session")

    def __init__(self, record: PlayerRecord, now: float) -> None:
        self.id = record.id
        self.name = record.name
        self.bot = record.bot
        self.session: Session | None = None
        self.away_since = now
        self.rooms: dict[str, None] = {}
        """The codes of the rooms that the player is in or watches, in the order of arrival."""

    def away_for(self, now: float) -> float:
        return 0.0 if self.session else now - self.away_since

    def record(self) -> PlayerRecord:
        return PlayerRecord(self.id, self.name, self.bot)

    def identity(self) -> Identity:
        return Identity(self.id, self.name, self.bot)
