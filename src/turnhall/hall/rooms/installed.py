"""Fits a stored room to the games that are installed now."""

import logging

from turnhall.catalog import Catalog
from turnhall.engine.errors import GameFault, Refused, RulesChanged
from turnhall.room.settings import Hold, RoomSettings
from turnhall.store.records import RoomRecord

log = logging.getLogger(__name__)


def installed_settings(catalog: Catalog, record: RoomRecord) -> RoomSettings | Hold:
    """A rated room must keep all its options. Any other keeps those that still fit."""
    try:
        rules = catalog.rules_for(record.game, record.fixture.game_version if record.fixture else None)
        return (RoomSettings.parse if record.fixture else RoomSettings.carry_over)(rules, record.options)
    except RulesChanged as change:
        return Hold(str(change))
    except Refused as refusal:
        return Hold(f"{record.game} no longer takes this room's options: {refusal}")
    except GameFault:
        log.exception("The options of a room of %s cannot be read", record.game)
        return Hold(f"the code of {record.game} fails on this room's options")
