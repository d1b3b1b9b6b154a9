"""The rules and options with which a room deals its next match."""

import logging
from collections.abc import Mapping
from typing import Any, NamedTuple

from turnhall import limits
from turnhall.catalog import Catalog
from turnhall.engine.errors import Code, GameFault, Refused, RulesChanged
from turnhall.engine.game import NO_RULES, GameType
from turnhall.engine.options import Options, parse_options
from turnhall.engine.setup import check_length, check_seats, seat_counts
from turnhall.hall.hold import Hold
from turnhall.store.records import RoomRecord

log = logging.getLogger(__name__)


class RoomSettings(NamedTuple):
    """A game with options that it accepts, and the sizes of table that those allow."""

    rules: GameType
    options: Options
    counts: range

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

    @classmethod
    def while_held(cls, record: RoomRecord) -> "RoomSettings":
        """Without its rules, a room seats those who are in it."""
        seats = record.seats or max(len(record.members), 1)
        return cls(NO_RULES, Options(), range(seats, seats + 1))

    def check_room(self, members: int, seats: int | None) -> None:
        """Refuse unless they suit a room that has these members, and is to have these seats."""
        most = self.counts[-1]
        if members > most:
            raise Refused(Code.BAD_OPTIONS, f"these options seat {most}, and {members} are here")
        table = min(max(members, seats or 0, self.counts[0]), most)
        check_length(self.rules, self.options, table, limits.MATCH_STEPS)

    def check_table(self, seats: int, code: Code = Code.BAD_OPTIONS) -> None:
        """Refuse unless a match of so many may begin."""
        check_seats(self.rules, self.options, seats, code)
        check_length(self.rules, self.options, seats, limits.MATCH_STEPS)


def installed_settings(catalog: Catalog, record: RoomRecord) -> RoomSettings | Hold:
    """For a room that was stored under other rules, perhaps. A rated one must keep all its options."""
    if (rules := catalog.games.get(record.game)) is None:
        return Hold(str(RulesChanged.missing(record.game)))
    try:
        return (RoomSettings.parse if record.fixture else RoomSettings.carry_over)(rules, record.options)
    except Refused as refusal:
        return Hold(f"{record.game} no longer takes this room's options: {refusal}")
    except GameFault:
        log.exception("The options of a room of %s cannot be read", record.game)
        return Hold(f"the code of {record.game} fails on this room's options")


def _accepts(rules: GameType, given: Mapping[str, Any]) -> bool:
    try:
        parse_options(rules.options_type, given)
    except Refused:
        return False
    return True
