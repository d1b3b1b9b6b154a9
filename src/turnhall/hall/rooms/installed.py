"""Fits a stored room to the games that are installed now."""

import logging

from turnhall.catalog import Catalog
from turnhall.engine.errors import GameFault, Refused, RulesChanged
from turnhall.room.settings import Hold, RoomSettings
from turnhall.store.records import RoomRecord

log = logging.getLogger(__name__)


def installed_settings(catalog: Catalog, record: RoomRecord) -> RoomSettings | Hold:
    """A rated room must keep all its options. Any other keeps those that still fit."""
    if (rules := catalog.games.get(record.game)) is None:
        return Hold(str(RulesChanged.missing(record.game)))
    try:
        return (RoomSettings.parse if record.fixture else RoomSettings.carry_over)(rules, record.options)
    except Refused as refusal:
        return Hold(f"{record.game} no longer takes this room's options: {refusal}")
    except GameFault:
        log.exception("The options of a room of %s cannot be read", record.game)
        return Hold(f"the code of {record.game} fails on this room's options")
