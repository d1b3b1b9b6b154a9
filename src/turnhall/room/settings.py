"""The rules and options with which a room deals its next match, or the reason why it has none."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from turnhall import limits
from turnhall.engine.errors import Code, GameFault, Refused
from turnhall.engine.game import GameType
from turnhall.engine.options import Options, parse_options
from turnhall.engine.setup import allowed_count, check_length, check_seats, seat_counts
from turnhall.engine.teams import teams_of


@dataclass(frozen=True, slots=True)
class Hold:
    """A room is held while its rules are missing, or are not those with which its match began.

    Its members stay, its match is stored as it is, and no clock runs. At the first start at which the rules
    are back, it is restored like any other room. Until then only an organiser can end it.
    """

    reason: str

    def refusal(self, code: Code = Code.NOT_ALLOWED) -> Refused:
        return Refused(code, f"this room is on hold until its rules are back: {self.reason}")


@dataclass(slots=True)
class RoomSettings:
    """A game with options that it accepts, and the sizes of table that those allow."""

    rules: GameType
    options: Options
    counts: range
    _approved_seats: int | None = field(default=None, init=False)
    _teams: dict[int, list[int] | None] = field(default_factory=dict, init=False)

    @classmethod
    def parse(cls, rules: GameType, given: Mapping[str, Any]) -> "RoomSettings":
        options = parse_options(rules.options_type, given)
        return cls(rules, options, seat_counts(rules, options))

    @classmethod
    def carry_over(cls, rules: GameType, stored: Mapping[str, Any]) -> "RoomSettings":
        """For options that another version may have written. Those that no longer fit get their defaults."""
        try:
            return cls.parse(rules, stored)
        except Refused:
            kept: dict[str, Any] = {}
            for name, value in stored.items():
                if _accepts(rules, {**kept, name: value}):
                    kept[name] = value
            return cls.parse(rules, kept)

    def check_room(self, members: int, seats: int | None) -> None:
        """Refuse unless they suit a room that has these members, and is to have these seats."""
        most = self.counts[-1]
        if members > most:
            raise Refused(
                Code.BAD_OPTIONS, f"these options seat {most}, and {members} are here", "too_few_seats"
            )
        table = allowed_count(self.counts, max(members, seats or 0))
        check_length(self.rules, self.options, table, limits.MATCH_STEPS)

    def table_problem(self, seats: int) -> Refused | None:
        """Why a match of so many may not begin. A yes is remembered, since asking runs the game's code."""
        if seats != self._approved_seats:
            try:
                if seats not in self.counts:
                    check_seats(self.rules, self.options, seats, Code.NOT_ALLOWED)
                check_length(self.rules, self.options, seats, limits.MATCH_STEPS)
            except Refused as refusal:
                return refusal
            self._approved_seats = seats
        return None

    def teams(self, seats: int) -> list[int] | None:
        """Each seat's team. If the game's code fails here, it does so again in the match, which logs that."""
        if seats not in self._teams:
            self._teams[seats] = None
            with suppress(GameFault):
                self._teams[seats] = teams_of(self.rules, self.options, seats)
        return self._teams[seats]


def _accepts(rules: GameType, given: Mapping[str, Any]) -> bool:
    try:
        parse_options(rules.options_type, given)
    except Refused:
        return False
    return True
