"""When events are sent, sent again and given up, on a loop whose time jumps."""

import asyncio
from collections import Counter
from contextlib import closing
from itertools import count, pairwise
from random import Random
from selectors import SelectSelector

import pytest

from tests.support.local import ManualCommitter
from turnhall import limits
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.matches.registry import Matches
from turnhall.hall.metrics import Metrics
from turnhall.hall.webhooks import sender
from turnhall.hall.webhooks.queue import MATCH_FINISHED, TURN_STARTED, EventQueue
from turnhall.hall.webhooks.receiver import Answer
from turnhall.store.interface import Changes, StoreError
from turnhall.store.sqlite import SqliteStore
from turnhall.store.webhook_events import WebhookChanges, WebhookEvent

HOUR = 3_600


class JumpingLoop(asyncio.SelectorEventLoop):
    """It skips every wait, and does at once what would run on a thread."""

    def __init__(self):
        self.now = 1_000.0
        selector = SelectSelector()
        selector.select = self._skip
        super().__init__(selector)

    def _skip(self, seconds):
        self.now += seconds
        return []

    def time(self):
        return self.now

    def run_in_executor(self, _executor, function, *arguments):
        future = self.create_future()
        try:
            future.set_result(function(*arguments))
        except StoreError as error:
            future.set_exception(error)
        return future


class Delivery:
    """A sender on a real store. It is its own receiver, and answers each event with `status(event)`."""

    def __init__(self, folder):
        self.loop, self.store, self.metrics = JumpingLoop(), SqliteStore(folder), Metrics()
        committer = ManualCommitter(self.store, self.loop)
        barrier = Barrier(committer, self.loop, self.loop.time, Matches(), 0, self.metrics)
        self.queue = EventQueue(self.store, barrier, self.metrics, lambda: self.is_coordinator)
        self.is_coordinator, self.status, self.retry_after = True, lambda event: 200, 0
        self.attempts, self.taken, self._numbers = [], [], count()
        self.start()

    def start(self):
        async def run():
            await sender.Sender(self.queue, self, "", self.loop.time).run()

        self._task = self.loop.create_task(run())
        self.advance(0.01)

    def stop(self):
        self._task.cancel()
        with pytest.raises(asyncio.CancelledError):
            self.loop.run_until_complete(self._task)

    def add(self, events=1, event_type=MATCH_FINISHED):
        numbers = [next(self._numbers) for _ in range(events)]
        self.queue.changes().added += [WebhookEvent(str(n), event_type, n, b"old") for n in numbers]
        self.queue.barrier.then(self.queue.stored, event_type)

    def advance(self, seconds):
        self.loop.run_until_complete(asyncio.sleep(seconds))

    def figure(self, name):
        return self.metrics.registry.get_sample_value(f"turnhall_webhook_{name}")

    async def post(self, event, _root):
        self.attempts.append((self.loop.now, event))
        status = self.status(event)
        await asyncio.sleep(0.01 if status else limits.WEBHOOK_SECONDS)
        if status == 200:
            self.taken.append(int(event.id))
        return Answer(status, f"it answered {status}", 0 if status == 200 else self.retry_after)

    async def close(self):
        pass


@pytest.fixture
def delivery(tmp_path, monkeypatch):
    monkeypatch.setattr(sender, "random", Random(1))
    made = Delivery(tmp_path)
    with closing(made.loop), closing(made.store):
        yield made
        made.stop()


def test_a_backlog_goes_out_once_the_oldest_first(delivery):
    delivery.add(350)
    delivery.advance(3)
    assert [int(event.id) for _, event in delivery.attempts] == [*range(350)]
    assert delivery.store.webhook_backlog() == {}
    assert (delivery.figure("delivered_total"), delivery.figure("waiting")) == (350, 0)


def test_a_backlog_is_paced_and_takes_few_commits(delivery):
    delivery.add(1_000)
    delivery.advance(1)
    assert 200 < len(delivery.attempts) <= 251
    assert delivery.metrics.registry.get_sample_value("turnhall_commit_seconds_count") < 8


def test_a_stop_stores_what_has_just_been_delivered(delivery):
    delivery.add()
    delivery.advance(0.05)
    delivery.stop()
    delivery.start()
    delivery.advance(2)
    assert delivery.taken == [0]


def test_a_refused_event_backs_off_for_three_days_and_is_given_up(delivery, monkeypatch, caplog):
    monkeypatch.setattr(sender, "_POLL_SECONDS", 300)
    delivery.status = lambda event: 400
    delivery.add()
    delivery.advance(80 * HOUR)
    times = [at for at, _ in delivery.attempts]
    gaps = [later - earlier for earlier, later in pairwise(times)]
    assert gaps[0] < 310
    assert 0.75 * HOUR < gaps[-1] <= max(gaps) < HOUR + 310
    assert 72 * HOUR <= times[-1] - times[0] < 74 * HOUR
    assert "The match.finished event 0 is given up: it answered 400" in caplog.text
    assert (delivery.figure("given_up_total"), delivery.figure("failures_total")) == (1, len(times))
    assert delivery.store.webhook_backlog() == {}


@pytest.mark.parametrize("status", [500, 301, None])
def test_an_event_that_always_fails_holds_up_no_other(delivery, status):
    delivery.status = lambda event: status if event.id == "0" else 200
    delivery.add(300)
    delivery.advance(1.5)
    assert sorted(delivery.taken) == [*range(1, 300)]
    delivery.advance(200)
    failures = len(delivery.attempts)
    while len(delivery.attempts) == failures:
        delivery.advance(0.5)
    delivery.add()
    delivery.advance(0.1)
    assert delivery.taken[-1] == 300


def test_a_type_that_is_refused_holds_up_no_other(delivery):
    delivery.status = lambda event: 400 if event.type == TURN_STARTED else 200
    delivery.add(200, TURN_STARTED)
    delivery.advance(60)
    delivery.add(50)
    delivery.advance(0.3)
    assert len(delivery.taken) == 50
    assert delivery.figure("failing") == 1


@pytest.mark.parametrize("status", [500, 401, 503, None])
def test_a_site_that_is_down_is_only_probed_and_then_gets_everything(delivery, status, caplog):
    delivery.status = lambda event: status
    delivery.add(300)
    delivery.advance(200)
    assert len(delivery.attempts) < 80
    assert (len(caplog.records), delivery.figure("failing"), delivery.figure("waiting")) == (1, 1, 300)
    delivery.status = lambda event: 200
    delivery.advance(30)
    assert len(delivery.taken) > 250  # Those that failed themselves may wait for half of the outage.
    delivery.advance(80)
    assert sorted(delivery.taken) == [*range(300)]
    assert delivery.figure("failing") == 0


@pytest.mark.parametrize(("status", "others"), [(429, []), (503, []), (500, [1])])
def test_retry_after_delays_the_event_and_under_load_all_others(delivery, status, others):
    delivery.status, delivery.retry_after = lambda event: status, 90
    delivery.add()
    delivery.advance(1)
    delivery.status = lambda event: 200
    delivery.add(1, TURN_STARTED)
    delivery.advance(88)
    assert delivery.taken == others
    delivery.advance(3)
    assert sorted(delivery.taken) == [0, 1]


def test_after_410_nothing_is_sent_or_lost_until_the_next_start(delivery, caplog):
    delivery.status, delivery.retry_after = lambda event: 410, HOUR
    delivery.add()
    delivery.advance(1)
    delivery.status = lambda event: 200
    delivery.add(1, TURN_STARTED)
    delivery.advance(100)
    assert (len(delivery.attempts), delivery.figure("failing")) == (1, 1)
    assert "410 Gone" in caplog.text
    delivery.stop()
    delivery.start()
    delivery.advance(0.1)
    assert sorted(delivery.taken) == [0, 1]


def test_past_the_limit_the_oldest_of_that_type_are_given_up(delivery, monkeypatch, caplog):
    monkeypatch.setattr(limits, "WEBHOOK_BACKLOG", 20)
    delivery.status = lambda event: 500
    delivery.add(5)
    delivery.add(50, TURN_STARTED)
    delivery.advance(30)
    assert delivery.figure("given_up_total") == 30
    assert "Too many turn.started events" in caplog.text
    delivery.status = lambda event: 200
    delivery.advance(30)
    assert sorted(delivery.taken) == [*range(5), *range(35, 55)]


def test_an_event_that_is_rewritten_while_it_queues_goes_out_as_rewritten(delivery):
    delivery.status = lambda event: None
    delivery.add(20)
    delivery.advance(1)
    delivery.queue.changes().rewritten += [WebhookEvent(str(n), "", 0, b"new") for n in range(20)]
    delivery.status = lambda event: 200
    delivery.advance(30)
    assert Counter(event.data for _, event in delivery.attempts) == {b"old": sender.AT_ONCE, b"new": 20}


def test_only_the_coordinator_sends(delivery):
    delivery.stop()
    delivery.is_coordinator = False
    delivery.start()
    delivery.add()
    delivery.advance(10)
    assert delivery.attempts == []
    delivery.is_coordinator = True
    delivery.advance(2)
    assert delivery.taken == [0]


def test_a_failing_store_makes_no_event_go_out_again_and_again(delivery, monkeypatch):
    def fail(_changes):
        raise StoreError("the disk is full")

    delivery.add(200)
    delivery.advance(0.05)
    with monkeypatch.context() as patch:
        patch.setattr(delivery.store, "commit", fail)
        delivery.advance(30)
    delivery.advance(5)
    assert sorted(delivery.taken) == [*range(200)]


def test_both_stores_keep_events_alike_and_no_change_revives_one(open_store):
    first, second, third = (WebhookEvent(f"msg_{n}", MATCH_FINISHED, 10.5 + n, b"{}") for n in range(3))
    failed, store = first._replace(due=50.5, failing_since=20.5), open_store()
    store.commit(Changes(webhooks=WebhookChanges(added=[third, first, second])))
    store.commit(Changes(webhooks=WebhookChanges(postponed=[failed], deleted=[third.id])))
    second = second._replace(data=b"[]")
    store.commit(Changes(webhooks=WebhookChanges(postponed=[third], rewritten=[second, third])))
    store = open_store()
    assert store.webhook_backlog() == {MATCH_FINISHED: (2, 0)}
    assert store.due_webhook_events(MATCH_FINISHED, (0, 50), 9) == [second]
    assert store.webhook_events(first.id, 9) == [second]
    assert store.due_webhook_events(MATCH_FINISHED, (1, 51), 9) == [failed]
    assert store.oldest_webhook_events(MATCH_FINISHED, 1) == [first.id]
    store.commit(Changes(webhooks=WebhookChanges(hastened=[MATCH_FINISHED])))
    assert store.due_webhook_events(MATCH_FINISHED, (1, 1), 9) == [failed._replace(due=1)]
    store.commit(Changes(webhooks=WebhookChanges(deleted_before=11)))
    assert store.webhook_events("", 9) == [second]
