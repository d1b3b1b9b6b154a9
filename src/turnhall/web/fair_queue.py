"""Costly requests take turns, so that one address can starve neither the matches nor other addresses.

There is one queue for reads and one for passwords.
"""

import asyncio
import re
from collections import Counter
from collections.abc import Callable
from weakref import WeakValueDictionary

from litestar.types import ASGIApp, Message, Receive, Scope, Send

from turnhall import limits
from turnhall.engine.errors import Code, Refused

_READS = "GET /api/(matches|tournaments?|ratings|assignments/.*/grades|player|match|game)(/.*)?|POST /api/qr"
_PASSWORDS = "POST /api/auth/(login|register|signup|password|reset)"
_LONGEST_TURN_SECONDS = 10
"""A request that takes longer is waiting for something, such as a failing store, and lets the next one by."""
_LONGEST_REST_SECONDS = 2


def fair_queues() -> list[Callable[[ASGIApp], ASGIApp]]:
    """Return the middleware. Hashing a password lets the event loop run, so that queue needs no rests."""
    return [_FairQueue(_READS, _LONGEST_REST_SECONDS).middleware, _FairQueue(_PASSWORDS, 0).middleware]


class _FairQueue:
    """Runs the requests for some routes one at a time, with addresses taking turns."""

    def __init__(self, routes: str, longest_rest: float) -> None:
        """After each turn it rests for as long as that took, up to `longest_rest` seconds."""
        self._routes = re.compile(routes)
        self._longest_rest = longest_rest
        self._turn = asyncio.Lock()
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._waiting: Counter[str] = Counter()

    def middleware(self, app: ASGIApp) -> ASGIApp:
        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            if self._routes.fullmatch(f"{scope.get('method')} {scope['path_template']}"):
                await self._serve(app, scope, receive, send)
            else:
                await app(scope, receive, send)

        return serve

    async def _serve(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        """A client may be slow, so its body is read before its turn, and the answer is sent after it."""
        answer: list[Message] = []

        async def keep(message: Message) -> None:
            answer.append(message)

        loop = asyncio.get_running_loop()
        await self._wait(scope["state"]["caller"].address)
        began = loop.time()
        work = asyncio.ensure_future(app(scope, receive, keep))
        try:
            await asyncio.wait([work], timeout=_LONGEST_TURN_SECONDS)
        finally:
            loop.call_later(min(loop.time() - began, self._longest_rest), self._turn.release)
        await work
        for message in answer:
            await send(message)

    async def _wait(self, address: str) -> None:
        if self._waiting[address] >= limits.COSTLY_REQUESTS_WAITING:
            raise Refused(Code.RATE_LIMITED, "too many requests from your address are waiting")
        self._waiting[address] += 1
        try:
            async with self._queues.setdefault(address, asyncio.Lock()):
                await self._turn.acquire()
        finally:
            self._waiting[address] -= 1
            if not self._waiting[address]:
                del self._waiting[address]
