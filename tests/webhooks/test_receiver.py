"""One attempt, against a site that answers in all sorts of ways."""

import asyncio
import socket
import time
from email.utils import formatdate

import pytest

from tests.webhooks.site import KEY
from turnhall import limits
from turnhall.hall.webhooks.receiver import Receiver, retry_after_seconds
from turnhall.store.webhook_events import WebhookEvent

EVENT = WebhookEvent("msg_1", "match.finished", 86_400.25, '{"name":"猜测","url":"/m/1"}'.encode())


def post(url, times=1):
    async def attempt():
        receiver = Receiver(url, KEY, use_proxy=False)
        answers = [await receiver.post(EVENT, "https://example.org/games") for _ in range(times)]
        await receiver.close()
        return answers[-1]

    return asyncio.run(attempt())


def test_an_old_event_is_signed_with_the_present_time_and_no_cookie_is_kept(site):
    site.answer_with(299, "Set-Cookie: a=b")
    assert post(site.url, times=2).accepted
    request = site.requests[1]
    assert request.event == {
        "type": "match.finished",
        "timestamp": "1970-01-02T00:00:00.250Z",
        "data": {"name": "猜测", "url": "https://example.org/games/m/1"},
    }
    assert (request.id, request.headers["cookie"]) == ("msg_1", None)
    assert int(request.headers["webhook-timestamp"]) == pytest.approx(time.time(), abs=60)


def test_a_redirect_is_a_failure_and_is_not_followed(site):
    site.answer_with(307, f"Location: {site.url}/elsewhere", "Retry-After: 7")
    answer = post(site.url)
    assert (answer.accepted, answer.status, answer.retry_after, len(site.requests)) == (False, 307, 7, 1)


def test_an_endless_answer_is_cut_off_and_its_status_counts(site, monkeypatch):
    monkeypatch.setattr(limits, "WEBHOOK_SECONDS", None)
    site.hang(b"HTTP/1.1 200 OK\r\n\r\n", bytes(2 * limits.WEBHOOK_ANSWER_BYTES))
    assert post(site.url).accepted


def test_a_site_that_hangs_is_left(site, monkeypatch):
    monkeypatch.setattr(limits, "WEBHOOK_SECONDS", 0.05)
    site.hang(b"HTTP/1.1 2")
    assert post(site.url) == (None, "it did not answer within 0.05 seconds", 0)


def test_no_failure_is_described_with_the_url(site):
    site.answer = [b"POST /?key=sesame HTTP/1.1\r\n\r\n"]
    assert post(f"{site.url}/?key=sesame") == (None, "the request failed with RemoteProtocolError", 0)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        refused = post(f"http://login:sesame@127.0.0.1:{deaf.getsockname()[1]}/?key=sesame")
    assert refused.description.startswith("it cannot be reached")
    assert "sesame" not in refused.description


def test_retry_after_is_seconds_or_a_date_within_a_limit():
    assert retry_after_seconds(formatdate(time.time() + 600, usegmt=True)) == pytest.approx(600, abs=60)
    assert retry_after_seconds("9" * 5_000) == limits.WEBHOOK_WAIT_SECONDS
    for header in ("", "soon", "-5", "nan", "²", formatdate(0), "Mon, 01 Jan 99999999999 00:00:00 GMT"):
        assert retry_after_seconds(header) == 0
