"""A player is who someone is. A session is one connection, which speaks for a player after `hello`."""

from collections.abc import Callable
from dataclasses import dataclass

from turnhall.common.allowance import Allowance
from turnhall.engine.errors import Code, Refused
from turnhall.store.records import PlayerRecord

Deliver = Callable[[bytes], None]
"""How a gateway takes an encoded reply. It is never called from inside a call that the gateway made."""

_NO_LADDERS = frozenset[str]()


@dataclass(frozen=True)
class Traits:
    """What a gateway says about its connections."""

    cannot_reconnect: bool = False
    """The wire cannot reconnect: a dropped link is a departure, and a restart abandons the match."""
    paced: bool = False
    """A prompt's clock starts when the gateway reports it `Delivered`."""
    timeout_leaves: bool = False
    """The client blocks on its keyboard and cannot be told of a default, so a timeout is leaving."""
    operator: bool = False
    """The server's own console, which may do in any room what its host may."""


class Session:
    """One connection, as the hall knows it."""

    __slots__ = (
        "address",
        "allowance",
        "concurrency",
        "deliver",
        "device",
        "has_watched",
        "history",
        "ladders",
        "on_replaced",
        "player",
        "replaced",
        "token",
        "traits",
        "turns_only",
    )

    def __init__(
        self,
        deliver: Deliver,
        on_replaced: Callable[[], None] | None,
        traits: Traits,
        address: str = "",
        allowance: Allowance | None = None,
    ) -> None:
        self.address = address
        self.allowance = allowance
        """None if it is never throttled."""
        self.traits = traits
        self.on_replaced = on_replaced
        """None if the connection is another node's to end."""
        self.deliver = deliver
        self.player: Player | None = None
        self.replaced = False
        self.has_watched = False
        """Whether the queue of a room's audience may hold something for it."""
        self.history = False
        self.turns_only = False
        self.concurrency = 1
        self.ladders: frozenset[str] = _NO_LADDERS
        self.token = ""
        self.device = ""

    def require_player(self) -> "Player":
        if self.player is None:
            why = "a newer connection has taken your seats" if self.replaced else "say hello first"
            raise Refused(Code.NOT_ALLOWED, why)
        return self.player


class Player:
    """Somebody whom the hall has in memory, with or without a connection."""

    __slots__ = (
        "away_since",
        "bot",
        "cannot_reconnect",
        "held",
        "id",
        "load",
        "name",
        "rooms",
        "session",
        "site_user",
        "timeout_leaves",
        "tournaments",
    )

    def __init__(self, record: PlayerRecord, now: float) -> None:
        self.id = record.id
        self.name = record.name
        self.bot = record.bot
        self.cannot_reconnect = record.cannot_reconnect
        self.site_user = record.site_user
        self.session: Session | None = None
        self.away_since = now
        self.rooms: dict[str, None] = {}
        """The codes of the rooms that the player is in or watches, in the order of arrival."""
        self.timeout_leaves = False
        """This is the trait of the player's latest connection, even once that has dropped."""
        self.load = 0
        """The rated series and matches that the player is in."""
        self.held = 0
        """How many of those are held, and so need no attention."""
        self.tournaments: tuple[str, ...] = ()
        """The ids of the started tournaments that the player is in."""

    @property
    def free(self) -> bool:
        return self.session is not None and self.load - self.held < self.session.concurrency

    @property
    def operator(self) -> bool:
        return self.session is not None and self.session.traits.operator

    @property
    def address(self) -> str:
        return self.session.address if self.session else ""

    def away_for(self, now: float) -> float:
        return 0.0 if self.session else now - self.away_since

    def record(self) -> PlayerRecord:
        return PlayerRecord(self.id, self.name, self.bot, self.cannot_reconnect, self.site_user)
