"""Holds back every HTTP answer until all that the request did or saw is on disk.

This is so for any route, unless it opts out. While nothing can be saved, such a route answers 503.
"""

from collections.abc import Callable

from litestar.types import ASGIApp, Message, Receive, Scope, Send

from turnhall.hall.api.remote import Remote
from turnhall.protocol.http import NEEDS_NO_COMMIT


def after_commit(remote: Remote) -> Callable[[ASGIApp], ASGIApp]:
    def middleware(app: ASGIApp) -> ASGIApp:
        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            if NEEDS_NO_COMMIT.items() <= scope["route_handler"].opt.items():
                await app(scope, receive, send)
                return
            answer: list[Message] = []

            async def keep(message: Message) -> None:
                answer.append(message)

            async with remote.durably():
                await app(scope, receive, keep)
            for message in answer:
                await send(message)

        return serve

    return middleware
