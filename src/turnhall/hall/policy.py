"""What the operator decides about a hall."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from turnhall.catalog import Catalog
from turnhall.engine.game import GameType
from turnhall.engine.setup import Lists, Setup


@dataclass(frozen=True)
class WalkIn:
    """The rooms in which those who name only a game are seated."""

    seats: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    hosted: bool = False
    """An ordinary room that stays for match after match. Otherwise it is the operator's, takes
    newcomers until its first match, and counts them as ready."""
    auto_start: bool = True
    start_seconds: float = 0
    """The pause between filling up and starting."""
    only_one: bool = False
    """Turn newcomers away while the room is full or playing, and open no second one."""
    house_bots: int = 0


@dataclass(frozen=True)
class Policy:
    """The installed games, and the settings that the hall itself reads."""

    games: Mapping[str, GameType]
    lists: Mapping[str, Lists] = field(default_factory=dict)
    absence_seconds: float = 600
    rate_limits: bool = True
    registration: bool = True
    ladder_seconds: float = 10
    guest_seconds: float = 90 * 86_400
    walk_ins: Mapping[str, WalkIn] = field(default_factory=dict)
    on_deal: Callable[[str, Setup], None] | None = None
    """Shows the operator each match's secrets as it begins."""
    older_games: Mapping[str, GameType] = field(default_factory=dict)
    fingerprints: bool = True
    """Off for an author, who changes the rules in the middle of a match on purpose."""
    check_can_run_bots: Callable[[], None] = lambda: None
    """Raises Refused if hand-ins could not be played here. It blocks."""
    webhooks: bool = False
    """Whether events are stored for the operator's webhook."""
    ticket_key: str | None = field(default=None, repr=False)

    @property
    def catalog(self) -> Catalog:
        return Catalog(self.games, self.older_games)

    def walk_in(self, game: str) -> WalkIn:
        return self.walk_ins.get(game) or WalkIn()
