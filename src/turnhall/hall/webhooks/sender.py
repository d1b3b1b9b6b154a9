"""Decides when each stored event is sent, sent again, or given up.

A failure may be the event's or the receiver's, and the answer seldom says which. So both back off:

- An event that has failed waits for half as long as it has been failing. Those that are new go first.
- Each type of event has a lane, which sends a few at a time. After some failures in a row it sends only one
  at a time, with a pause, until one is accepted. So a receiver that is down never gets the whole backlog, and
  one that refuses a whole type still gets the others at once.

Outcomes are stored through the barrier. One that a crash loses only makes an event arrive twice.
"""

import asyncio
import logging
import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf

from turnhall import limits
from turnhall.common.tasks import Tasks
from turnhall.hall.webhooks.queue import EVENT_TYPES, EventQueue
from turnhall.hall.webhooks.receiver import Answer, Receiver
from turnhall.store.interface import StoreError
from turnhall.store.webhook_events import WebhookEvent

log = logging.getLogger(__name__)

AT_ONCE = 8
"""A lane has so many requests under way, and slows down after so many failures in a row."""
SHORTEST_WAIT_SECONDS = 2
LONGEST_PAUSE_SECONDS = 10
"""A lane that has slowed down tries again this often, so it notices soon that the receiver is back."""
_GONE = 410
_OVERLOADED = (429, 502, 503, 504)
_POLL_SECONDS = 1
_BATCH = 100
_FRESH_SECONDS = 1
"""What was read longer ago is read again, since a name in it may have been erased."""
_LINGER_SECONDS = 0.25
"""An outcome waits this long for a commit that is made anyway, so that moves do not wait for its own."""
_REPORT_SECONDS = 600


@dataclass(eq=False)
class _Lane:
    """The sending of one type of event."""

    type: str
    has_news: asyncio.Event = field(default_factory=asyncio.Event)
    requests: Tasks = field(default_factory=Tasks)
    unsettled: set[str] = field(default_factory=set)
    """The events that have been sent, and whose outcome is not stored yet."""
    failures: int = 0
    failed_at: float = -inf

    @property
    def width(self) -> int:
        return AT_ONCE if self.failures < AT_ONCE else 1

    @property
    def paused_until(self) -> float:
        if self.failures < AT_ONCE:
            return -inf
        return self.failed_at + min(self.failures - AT_ONCE + 1, LONGEST_PAUSE_SECONDS)


class Sender:
    """Delivers the queue's events to the receiver, while this node is the coordinator."""

    def __init__(self, queue: EventQueue, receiver: Receiver, now: Callable[[], float] = time.time) -> None:
        """`now` gives the Unix time for what is stored. Pauses are timed by the loop."""
        self._queue = queue
        self._receiver = receiver
        self._now = now
        self._loop = asyncio.get_running_loop()
        self._metrics = queue.metrics
        self._lanes = {name: _Lane(name) for name in EVENT_TYPES}
        self._paused_until = -inf
        self._reported: dict[str, float] = {}

    async def run(self) -> None:
        """Runs until it is cancelled, which abandons the requests that are under way."""
        try:
            while not self._queue.is_coordinator():  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)
            # The operator may have restarted the server to mend the URL or the secret.
            self._queue.changes().hastened += EVENT_TYPES
            await self._queue.barrier.passed()
            self._queue.stored.subscribe(lambda name: self._lanes[name].has_news.set())
            async with asyncio.TaskGroup() as tasks:
                for lane in self._lanes.values():
                    tasks.create_task(self._run_lane(lane))
                await self._watch_backlog()
        finally:
            requests = [request for lane in self._lanes.values() for request in lane.requests]
            for request in requests:
                request.cancel()
            await asyncio.gather(*requests, return_exceptions=True)
            await self._receiver.close()

    async def _watch_backlog(self) -> None:
        """Notices retries that come due and other nodes' events, and keeps the backlog within its limit."""
        while True:
            with suppress(StoreError):  # The barrier reports a store that fails.
                backlogs = await asyncio.to_thread(self._queue.store.webhook_backlog)
                self._metrics.webhook_waiting.set(sum(backlog.events for backlog in backlogs.values()))
                for name, backlog in backlogs.items():
                    if backlog.first_due <= self._now():
                        self._lanes[name].has_news.set()
                    if backlog.events > limits.WEBHOOK_BACKLOG:
                        await self._drop_oldest(name, backlog.events - limits.WEBHOOK_BACKLOG)
            await asyncio.sleep(_POLL_SECONDS)

    async def _drop_oldest(self, event_type: str, count: int) -> None:
        oldest = await asyncio.to_thread(self._queue.store.oldest_webhook_events, event_type, count)
        self._queue.changes().deleted += oldest
        self._metrics.webhook_given_up.inc(len(oldest))
        self._report(logging.ERROR, f"Too many {event_type} events wait, so the oldest are given up")
        await self._queue.barrier.passed()

    async def _run_lane(self, lane: _Lane) -> None:
        while await lane.has_news.wait():
            await self._wait_for_room(lane)
            lane.has_news.clear()
            events, read_at = await self._read_due(lane), self._loop.time()
            for event in events:
                lane.has_news.set()  # There may be more than were read.
                await self._wait_for_room(lane)
                if self._loop.time() - read_at > _FRESH_SECONDS:
                    break
                lane.unsettled.add(event.id)
                lane.requests.spawn(self._deliver(lane, event))

    async def _read_due(self, lane: _Lane) -> list[WebhookEvent]:
        # It is copied first, as an event that is settled during the read may still be among the rows.
        unsettled, read = set(lane.unsettled), self._queue.store.due_webhook_events
        try:
            events = await asyncio.to_thread(read, lane.type, self._now(), _BATCH + len(unsettled))
        except StoreError:
            return []
        return [event for event in events if event.id not in unsettled]

    async def _wait_for_room(self, lane: _Lane) -> None:
        while True:
            if len(lane.requests) >= lane.width:
                await asyncio.wait(lane.requests, return_when=asyncio.FIRST_COMPLETED)
            elif (seconds := max(lane.paused_until, self._paused_until) - self._loop.time()) > 0:
                await asyncio.sleep(min(seconds, LONGEST_PAUSE_SECONDS))
            elif not self._queue.barrier.available:  # No outcome could be stored.
                await asyncio.sleep(_POLL_SECONDS)
            else:
                return

    async def _deliver(self, lane: _Lane, event: WebhookEvent) -> None:
        answer = await self._receiver.post(event)
        if answer.accepted:
            self._metrics.webhook_delivered.inc()
            lane.failures, retry = 0, None
        else:
            self._note_failure(lane, answer)
            retry = self._postponed(event, answer)
        is_failing = self._paused_until == inf or any(one.failures for one in self._lanes.values())
        self._metrics.webhook_failing.set(is_failing)

        def settle() -> None:
            if retry:
                self._queue.changes().postponed.append(retry)
            else:
                self._queue.changes().deleted.append(event.id)
            self._queue.barrier.then(lane.unsettled.discard, event.id)

        self._queue.barrier.unhurried(_LINGER_SECONDS, settle)

    def _note_failure(self, lane: _Lane, answer: Answer) -> None:
        self._metrics.webhook_failures.inc()
        lane.failures, lane.failed_at = lane.failures + 1, self._loop.time()
        if answer.status == _GONE:
            self._paused_until = inf
            self._report(logging.ERROR, "The webhook answered 410 Gone, so events wait until the next start")
            return
        if answer.status in _OVERLOADED:
            pause = answer.retry_after or _POLL_SECONDS
            self._paused_until = max(self._paused_until, self._loop.time() + pause)
        self._report(logging.WARNING, f"The webhook has not taken a {lane.type} event: {answer.description}")

    def _postponed(self, event: WebhookEvent, answer: Answer) -> WebhookEvent | None:
        """Returns None if it is given up."""
        now = self._now()
        since = event.failing_since or now
        if now - since >= limits.WEBHOOK_RETRY_SECONDS:
            self._metrics.webhook_given_up.inc()
            log.error("The %s event %s is given up: %s", event.type, event.id, answer.description)
            return None
        wait = min(max((now - since) / 2, SHORTEST_WAIT_SECONDS), limits.WEBHOOK_WAIT_SECONDS)
        due = now + max(wait * random.uniform(0.8, 1), answer.retry_after)
        return event._replace(due=due, failing_since=since)

    def _report(self, level: int, message: str) -> None:
        """The same line is logged only now and then."""
        now = self._loop.time()
        self._reported = {line: at for line, at in self._reported.items() if now - at < _REPORT_SECONDS}
        if message not in self._reported:
            self._reported[message] = now
            log.log(level, message)
