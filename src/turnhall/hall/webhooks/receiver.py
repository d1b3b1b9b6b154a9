"""One attempt to deliver an event, signed as Standard Webhooks 1.0 specifies."""

import asyncio
import hmac
import time
from base64 import b64encode
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

import httpx
import msgspec

from turnhall import limits
from turnhall.hall.webhooks.announcer import iso_time
from turnhall.store.webhook_events import WebhookEvent


class Answer(NamedTuple):
    """What came of an attempt."""

    status: int | None
    """It is None if no answer came."""
    description: str
    """Words for the log. They hold nothing of the URL, nor of what the receiver sent, which may echo it."""
    retry_after: float = 0

    @property
    def accepted(self) -> bool:
        return self.status is not None and 200 <= self.status < 300


def signature(key: bytes, event_id: str, timestamp: int, body: bytes) -> str:
    signed = f"{event_id}.{timestamp}.".encode() + body
    return "v1," + b64encode(hmac.digest(key, signed, "sha256")).decode()


def retry_after_seconds(header: str) -> float:
    """The header is a number of seconds or a date. Anything else asks for no wait."""
    seconds = 0.0
    if header.isascii() and header.isdigit():
        seconds = float(header)
    elif date := parsedate_tz(header):
        with suppress(ValueError, OverflowError):
            seconds = mktime_tz(date) - time.time()
    return min(max(seconds, 0), limits.WEBHOOK_WAIT_SECONDS)


class Receiver:
    """The operator's URL. Redirects are not followed."""

    def __init__(self, url: str, key: bytes, use_proxy: bool) -> None:
        self._url = httpx.URL(url)
        self._key = key
        self._client = httpx.AsyncClient(
            headers={"user-agent": "Turnhall", "content-type": "application/json"},
            timeout=None,  # Its timeouts are for each read, so a trickle would outlast them.
            verify=httpx.create_ssl_context(),
            trust_env=use_proxy,
        )

    async def close(self) -> None:
        await self._client.aclose()

    async def post(self, event: WebhookEvent, root: str) -> Answer:
        """`root` is this server's own address, for the event's link."""
        body, now = _body(event, root), int(time.time())
        headers = {
            "webhook-id": event.id,
            "webhook-timestamp": str(now),
            "webhook-signature": signature(self._key, event.id, now, body),
        }
        answer = None
        try:
            async with (
                asyncio.timeout(limits.WEBHOOK_SECONDS),
                self._client.stream("POST", self._url, content=body, headers=headers) as response,
            ):
                self._client.cookies.clear()
                status, wait = response.status_code, response.headers.get("retry-after", "")
                answer = Answer(status, f"it answered {status}", retry_after_seconds(wait))
                # The body means nothing, and is read only so that the connection can be used again.
                async for _ in response.aiter_raw():
                    if response.num_bytes_downloaded > limits.WEBHOOK_ANSWER_BYTES:
                        break
        except TimeoutError:
            return answer or Answer(None, f"it did not answer within {limits.WEBHOOK_SECONDS} seconds")
        except httpx.ConnectError as error:
            return Answer(None, f"it cannot be reached: {error}")
        except Exception as error:  # Some of what a receiver can cause escapes httpx's own errors.
            return answer or Answer(None, f"the request failed with {type(error).__name__}")
        return answer


def _body(event: WebhookEvent, root: str) -> bytes:
    data = msgspec.json.decode(event.data)
    data["url"] = root + data["url"]
    return msgspec.json.encode({"type": event.type, "timestamp": iso_time(event.created), "data": data})
