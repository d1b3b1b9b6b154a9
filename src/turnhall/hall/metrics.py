"""What an operator measures. No label is a name, a code or an id."""

from collections.abc import Callable
from functools import cache, partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

_COMMIT_BUCKETS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)


class Metrics:
    """The hall's counters and gauges, for Prometheus."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        self.commands = Counter("turnhall_commands", "Moves, timeouts and the like, saved", registry=registry)
        self.commit_seconds = Histogram(
            "turnhall_commit_seconds", "Time to commit one group", buckets=_COMMIT_BUCKETS, registry=registry
        )
        finished = Counter(
            "turnhall_finished_matches", "Matches that have ended", ["game", "ending"], registry=registry
        )
        self.finished = cache(finished.labels)
        self.refusals = Counter("turnhall_refusals", "Requests turned down", ["code"], registry=registry)
        counter, gauge = partial(Counter, registry=registry), partial(Gauge, registry=registry)
        self.webhook_delivered = counter("turnhall_webhook_delivered", "Events that the webhook has taken")
        self.webhook_failures = counter("turnhall_webhook_failures", "Attempts that it has not taken")
        self.webhook_given_up = counter("turnhall_webhook_given_up", "Events that it will never get")
        self.webhook_waiting = gauge("turnhall_webhook_waiting", "Events that wait for it")
        self.webhook_failing = gauge("turnhall_webhook_failing", "1 if a type's latest attempt has failed")

    def gauge(self, name: str, description: str, read: Callable[[], float]) -> None:
        """Add a gauge. It is read at each scrape, so that keeping it costs nothing."""
        Gauge(f"turnhall_{name}", description, registry=self.registry).set_function(read)
