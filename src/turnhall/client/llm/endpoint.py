"""Requests to a chat API, from any thread, with a cap on those in flight.

They run on one thread of their own, where each can be given up at once. A request has only `model` and
`messages`, since reasoning models refuse `temperature` and `max_tokens`, and some endpoints refuse
`max_completion_tokens`.
"""

import asyncio
import itertools
import logging
import random
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace

import httpx

from turnhall import limits
from turnhall.client.llm.responses import Completion, Failure, read_response
from turnhall.client.proxy import bypasses_proxy
from turnhall.runner.errors import BotNotLoaded, EndpointFailed
from turnhall.runner.output import harmless

log = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 30.0
_CONNECT_SECONDS = 15.0
_HANGS = 2
_SHOWN_CHARACTERS = 400
_SHORTEST_SECRET = 6
"""A shorter key is a placeholder, and to hide it would garble ordinary words."""
_WARNING_SECONDS = 60.0


class Endpoint:
    """The endpoint that `OPENAI_BASE_URL` names. Once a request has failed for good, so do all others."""

    def __init__(self, environment: Mapping[str, str], requests: int, seconds: float) -> None:
        """Raises BotNotLoaded if the variables will not do."""
        self._url = _chat_url(environment.get("OPENAI_BASE_URL", "").strip())
        self.address = str(self._url.copy_with(userinfo=b"", query=None))
        """The URL without the parts that may hold a secret."""
        self._key = environment.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise BotNotLoaded("OPENAI_API_KEY has a line break, or another character that no key has")
        self._seconds = seconds
        self._slots = asyncio.Semaphore(requests)
        try:
            self._tls = httpx.create_ssl_context()
        except OSError as error:
            raise BotNotLoaded(f"the certificates that SSL_CERT_FILE names cannot be read: {error}") from None
        # Each request in flight has its own client, since a shared pool takes quadratic time.
        self._idle = [self._client()]
        self._failure: str | None = None
        self._has_responded = False
        self._limited_since: float | None = None
        self._warn_at = 0.0
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def ask(self, model: str, prompt: str) -> Future[Completion]:
        """The result raises EndpointFailed."""
        return asyncio.run_coroutine_threadsafe(self._ask(model, prompt), self._loop)

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._give_up_all(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _give_up_all(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for client in self._idle:
            await client.aclose()
        await self._loop.shutdown_asyncgens()

    def _client(self) -> httpx.AsyncClient:
        try:
            return httpx.AsyncClient(
                headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
                verify=self._tls,
                trust_env=not bypasses_proxy(str(self._url)),
            )
        except (ImportError, ValueError, httpx.InvalidURL) as error:
            raise BotNotLoaded(f"the system's proxy cannot be used: {error}") from None

    async def _ask(self, model: str, prompt: str) -> Completion:
        # A request keeps its slot while it waits to be tried again, so a rate limit slows the whole run.
        async with self._slots:
            client = self._idle.pop() if self._idle else self._client()
            try:
                return await self._persist(client, model, prompt)
            finally:
                self._idle.append(client)

    async def _persist(self, client: httpx.AsyncClient, model: str, prompt: str) -> Completion:
        failures, hangs, pause = 0, 0, FIRST_PAUSE_SECONDS
        for tries in itertools.count(1):
            if self._failure:
                break
            try:
                outcome = await self._post(client, model, prompt)
            except TimeoutError:
                hangs += 1
                advice = "If it is only slow, raise --llm-seconds or lower --llm-requests."
                outcome = Failure(f"gave no answer within {self._seconds:g} s", "", advice, hangs < _HANGS)
            if isinstance(outcome, Completion):
                self._limited_since = None
                return replace(outcome, text=self._hide(outcome.text), thoughts=self._hide(outcome.thoughts))
            failures += not outcome.is_rate_limit
            # Requests that have failed together should not all come back together.
            wait = max(outcome.retry_after, pause) + random.uniform(0, pause / 4)
            if (
                not outcome.may_pass
                or failures == limits.LLM_REQUEST_TRIES
                or self._is_too_long(outcome, wait)
            ):
                self._failure = self._failure or self._explain(model, outcome, tries)
                break
            self._warn(outcome, wait)
            await asyncio.sleep(wait)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
        raise EndpointFailed(self._failure)

    async def _post(self, client: httpx.AsyncClient, model: str, prompt: str) -> Completion | Failure:
        began, content = time.monotonic(), bytearray()
        messages = [{"role": "user", "content": prompt}]  # Some models refuse a system message.
        request = client.stream("POST", self._url, json={"model": model, "messages": messages})
        try:
            async with asyncio.timeout(self._seconds), request as response:
                self._has_responded = True
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > limits.LLM_RESPONSE_BYTES:
                        return Failure(f"sent more than {limits.LLM_RESPONSE_BYTES:,} bytes")
        except httpx.HTTPError as error:
            said = str(error) or type(error).__name__
            if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                # An address that has never responded is more likely wrong than down for a moment.
                advice = "Check OPENAI_BASE_URL, and that the endpoint runs."
                return Failure("cannot be reached", said, advice, self._has_responded)
            return Failure("broke off the connection", said, may_pass=True)
        outcome = read_response(response.status_code, response.headers, bytes(content))
        if isinstance(outcome, Completion):
            return replace(outcome, seconds=time.monotonic() - began)
        if response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN) and not self._key:
            return replace(outcome, advice="OPENAI_API_KEY is not set.")
        return outcome

    def _is_too_long(self, failure: Failure, wait: float) -> bool:
        now = since = time.monotonic()
        if failure.is_rate_limit:
            self._limited_since = since = self._limited_since or now
        return now + wait - since > limits.LLM_RATE_LIMIT_SECONDS

    def _warn(self, failure: Failure, wait: float) -> None:
        if time.monotonic() >= self._warn_at:
            self._warn_at = time.monotonic() + _WARNING_SECONDS
            log.warning("%s %s; trying again in %.0f s", self.address, failure.what, wait)

    def _explain(self, model: str, failure: Failure, tries: int) -> str:
        said = harmless(" ".join(self._hide(failure.said).split()))[:_SHOWN_CHARACTERS]
        again = f" (tried {tries} times)" if tries > 1 else ""
        asked = f"It asks for a wait of {failure.retry_after:.0f} s." if failure.retry_after >= 1 else ""
        gist = f"llm:{model} cannot play: {self.address} {failure.what}{again}{': ' if said else '.'}{said}"
        return "\n".join(filter(None, [gist, asked, failure.advice]))

    def _hide(self, text: str) -> str:
        return text.replace(self._key, "[OPENAI_API_KEY]") if len(self._key) >= _SHORTEST_SECRET else text


def _chat_url(base: str) -> httpx.URL:
    example = "such as http://127.0.0.1:8080/v1"
    if not base:
        raise BotNotLoaded(
            f"llm: needs OPENAI_BASE_URL, the address of a chat API, {example}. "
            "If that asks for a key, set OPENAI_API_KEY too"
        )
    try:
        url = httpx.URL(base)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url.copy_with(path=f"{url.path.rstrip('/')}/chat/completions")
    except (httpx.InvalidURL, UnicodeError):
        pass
    # The value is not shown, since it may be the key in the wrong variable.
    raise BotNotLoaded(f"OPENAI_BASE_URL is not an address, {example}")
