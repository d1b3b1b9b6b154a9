"""Requests that read the store or compute take turns, so that they cannot take the server from play.

One runs at a time, addresses alternate, and after each the lane rests for as long as it took.
"""

import asyncio
import re
from collections import Counter
from weakref import WeakValueDictionary

from litestar.types import ASGIApp, Message, Receive, Scope, Send

from turnhall import limits
from turnhall.engine.errors import Code, Refused

_COSTLY = re.compile(r"GET /api/(matches|tournaments?|ratings|player|match|game)(/.*)?|POST /api/qr")
_LONGEST_TURN_SECONDS = 10
"""One that takes longer is waiting for something, such as a failing store, and lets the next one by."""
_LONGEST_REST_SECONDS = 2


class Lane:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._waiting: Counter[str] = Counter()

    def middleware(self, app: ASGIApp) -> ASGIApp:
        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            if _COSTLY.fullmatch(f"{scope.get('method')} {scope['path_template']}"):
                await self._serve(app, scope, receive, send)
            else:
                await app(scope, receive, send)

        return serve

    async def _serve(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        """The body is here already, and the answer goes out after the turn: a client may be slow."""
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
            loop.call_later(min(loop.time() - began, _LONGEST_REST_SECONDS), self._turn.release)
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
