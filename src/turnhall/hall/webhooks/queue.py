"""Where the announcer and the sender meet: the stored events, and the way to change them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from turnhall.common.signals import Signal
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.metrics import Metrics
from turnhall.store.interface import Store
from turnhall.store.webhook_events import WebhookChanges

MATCH_FINISHED = "match.finished"
TOURNAMENT_FINISHED = "tournament.finished"
TURN_STARTED = "turn.started"
EVENT_TYPES = (MATCH_FINISHED, TOURNAMENT_FINISHED, TURN_STARTED)


@dataclass(frozen=True, eq=False)
class EventQueue:
    """Every node adds events to it, and only the coordinator sends them."""

    store: Store
    barrier: Barrier
    metrics: Metrics
    is_coordinator: Callable[[], bool]
    stored: Signal[[str]] = field(default_factory=Signal)
    """Tells that an event of this type has been committed."""

    def changes(self) -> WebhookChanges:
        return self.barrier.changes().to_webhooks()
