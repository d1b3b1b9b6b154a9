"""Rooms whose rules are missing, or are not those with which their match began.

Such a room is held. Its members stay, its match is stored as it is, and no clock runs. At the first start
at which the rules are back, it is restored like any other room. Until then only an organiser can end it.
"""

from dataclasses import dataclass

from turnhall.engine.errors import Code, Refused
from turnhall.store.records import MatchRecord


@dataclass
class Hold:
    """Why a room is held."""

    reason: str
    match: MatchRecord | None = None
    """None between matches."""

    def seats(self, player_id: str) -> bool:
        return self.match is not None and any(player.id == player_id for player in self.match.summary.players)

    def refusal(self, code: Code = Code.NOT_ALLOWED) -> Refused:
        return Refused(code, f"this room is on hold until its rules are back: {self.reason}")
