"""Decides when each stored event is sent, sent again, or given up.

A failure may be the event's or the receiver's, and the answer seldom says which. So both back off:

- An event that has failed waits for half as long as it has been failing.
- A lane sends a few events at a time. After some failures in a row it sends only one at a time, with a pause,
  until one of its type is accepted. So a receiver that is down never gets the whole backlog.

Each type has two lanes, one for new events and one for retries. So a receiver that always refuses one event,
or one type, still gets the others at once.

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
from turnhall.store.webhook_events import NEW, OVERDUE, WebhookEvent

log = logging.getLogger(__name__)

AT_ONCE = 8
"""A lane has so many requests under way, and slows down after so many failures in a row."""
SHORTEST_WAIT_SECONDS = 2
LONGEST_PAUSE_SECONDS = 10
"""A lane that has slowed down tries again this often, so it notices soon that the receiver is back."""
_GAP_SECONDS = 0.004
"""A request takes about 1 ms of the hall's thread. With this gap, a backlog leaves most of that to play."""
_GONE = 410
_OVERLOADED = (429, 502, 503, 504)
_POLL_SECONDS = 1
_BATCH = 100
_FRESH_SECONDS = 1
"""What was read longer ago is read again, since a name in it may have been erased."""
_GATHER_SECONDS = 0.25
"""Outcomes are stored together after this long, so that moves seldom wait for a commit of theirs."""
_REPORT_SECONDS = 600


@dataclass(eq=False)
class _Lane:
    """The sending of one type's new events, or of its retries."""

    type: str
    retries: bool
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

    def __init__(
        self, queue: EventQueue, receiver: Receiver, root: str, now: Callable[[], float] = time.time
    ) -> None:
        """`root` is this server's address. `now` gives the Unix time for what is stored."""
        self._queue = queue
        self._receiver = receiver
        self._root = root
        self._now = now
        self._loop = asyncio.get_running_loop()
        self._metrics = queue.metrics
        self._lanes = {name: (_Lane(name, False), _Lane(name, True)) for name in EVENT_TYPES}
        self._failing_types: set[str] = set()
        self._paused_until = -inf
        self._outcomes: list[tuple[_Lane, str, WebhookEvent | None]] = []
        self._reported: dict[str, float] = {}

    async def run(self) -> None:
        """Runs until it is cancelled, which abandons the requests that are under way."""
        lanes = [lane for pair in self._lanes.values() for lane in pair]
        try:
            while not self._queue.is_coordinator():  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)
            # The operator may have restarted the server to mend the URL or the secret.
            self._queue.changes().hastened += EVENT_TYPES
            await self._queue.barrier.passed()
            self._queue.stored.subscribe(lambda name: self._lanes[name][0].has_news.set())
            async with asyncio.TaskGroup() as tasks:
                for lane in lanes:
                    tasks.create_task(self._run_lane(lane))
                await self._watch_backlog()
        except Exception:
            log.exception("No more webhooks are sent until the next start")
        finally:
            requests = [request for lane in lanes for request in lane.requests]
            for request in requests:
                request.cancel()
            await asyncio.gather(*requests, return_exceptions=True)
            self._store_outcomes()
            await self._receiver.close()

    async def _watch_backlog(self) -> None:
        """Notices retries that come due and other nodes' events, and keeps the backlog within its limit."""
        while True:
            with suppress(StoreError):  # The barrier reports a store that fails.
                backlogs = await asyncio.to_thread(self._queue.store.webhook_backlog)
                self._metrics.webhook_waiting.set(sum(backlog.events for backlog in backlogs.values()))
                for name, backlog in backlogs.items():
                    for lane in self._lanes[name] if backlog.first_due <= self._now() else ():
                        lane.has_news.set()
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
                self._paused_until = self._loop.time() + _GAP_SECONDS
                lane.unsettled.add(event.id)
                lane.requests.spawn(self._deliver(lane, event))

    async def _read_due(self, lane: _Lane) -> list[WebhookEvent]:
        # It is copied first, as an event that is settled during the read may still be among the rows.
        unsettled, read = set(lane.unsettled), self._queue.store.due_webhook_events
        due = (OVERDUE, self._now()) if lane.retries else (NEW, NEW)
        try:
            events = await asyncio.to_thread(read, lane.type, due, _BATCH + len(unsettled))
        except StoreError:
            return []
        return [event for event in events if event.id not in unsettled]

    async def _wait_for_room(self, lane: _Lane) -> None:
        while True:
            # It is rounded, as uvloop would spin through a wait of less than a millisecond.
            seconds = round(max(lane.paused_until, self._paused_until) - self._loop.time(), 3)
            if len(lane.requests) >= lane.width:
                await asyncio.wait(lane.requests, return_when=asyncio.FIRST_COMPLETED)
            elif seconds > 0:
                await asyncio.sleep(min(seconds, LONGEST_PAUSE_SECONDS))
            elif not self._queue.barrier.available:  # No outcome could be stored.
                await asyncio.sleep(_POLL_SECONDS)
            else:
                return

    async def _deliver(self, lane: _Lane, event: WebhookEvent) -> None:
        answer = await self._receiver.post(event, self._root)
        if answer.accepted:
            self._note_success(event)
        else:
            self._note_failure(lane, answer)
        self._metrics.webhook_failing.set(bool(self._failing_types) or self._paused_until == inf)
        retry = None if answer.accepted else self._postponed(event, answer)
        if not self._outcomes:
            self._loop.call_later(_GATHER_SECONDS, self._store_outcomes)
        self._outcomes.append((lane, event.id, retry))

    def _store_outcomes(self) -> None:
        outcomes, self._outcomes = self._outcomes, []
        for lane, event_id, retry in outcomes:
            if retry:
                self._queue.changes().postponed.append(retry)
            else:
                self._queue.changes().deleted.append(event_id)
            self._queue.barrier.then(lane.unsettled.discard, event_id)

    def _note_success(self, event: WebhookEvent) -> None:
        self._metrics.webhook_delivered.inc()
        self._failing_types.discard(event.type)
        for lane in self._lanes[event.type]:
            lane.failures = 0

    def _note_failure(self, lane: _Lane, answer: Answer) -> None:
        self._metrics.webhook_failures.inc()
        self._failing_types.add(lane.type)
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
