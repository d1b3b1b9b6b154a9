"""The stored form of the events that wait for the operator's webhook."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from turnhall.store.records import PlayerRecord

NEW = 0.0
"""This is when an event is due that has never failed."""
OVERDUE = 1.0
"""No retry is due before this."""


class WebhookEvent(NamedTuple):
    """A row of `webhook_events`. Times are Unix seconds."""

    id: str
    type: str
    created: float
    data: bytes
    """A JSON object. It names people only under `player` or `players`, where an erasure finds them."""
    due: float = NEW
    failing_since: float = 0.0
    """When its first attempt failed, if one has."""


class Backlog(NamedTuple):
    """The waiting events of one type."""

    events: int
    first_due: float


class WebhookChanges(msgspec.Struct):
    """What one commit does to the waiting events. No change brings back an event that has been deleted."""

    added: list[WebhookEvent] = []
    postponed: list[WebhookEvent] = []
    """Only their `due` and `failing_since` are written."""
    rewritten: list[WebhookEvent] = []
    """Only their `data` is written."""
    deleted: list[str] = []
    hastened: list[str] = []
    """The types whose postponed events become due now."""
    deleted_before: float | None = None
    """All events that were created before this time are deleted."""


def named(player: PlayerRecord) -> dict[str, object]:
    """Returns how an event names a player."""
    return {"id": player.id, "name": player.name, "user": player.site_user or None}


def rename_in_event(event: WebhookEvent, players: Mapping[str, PlayerRecord]) -> WebhookEvent | None:
    """`players` has the new records, by id. Returns None if the event names none of them."""
    data = msgspec.json.decode(event.data)
    entries = [entry for entry in data.get("players") or [data["player"]] if entry["id"] in players]
    for entry in entries:
        entry.update(named(players[entry["id"]]))
    return event._replace(data=msgspec.json.encode(data)) if entries else None
