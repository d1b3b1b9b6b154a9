"""A POST reaches its handler only once all of it has arrived, and with its length.

Engine.IO would take a chunked body for an empty one, and one that was cut short for a whole one.
"""

import asyncio
from typing import TypeVar

import msgspec
from litestar.datastructures import MutableScopeHeaders
from litestar.exceptions.http_exceptions import RequestEntityTooLarge
from litestar.types import ASGIApp, Receive, ReceiveMessage, Scope, Send

from turnhall import limits
from turnhall.engine.errors import Code, Refused
from turnhall.web.access import AnyRequest

T = TypeVar("T")

READS_OWN_BODY = {"reads_own_body": True}
"""The `opt` of a route that takes a large body. It calls `large_body` once it knows who is asking."""


def whole_bodies(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or READS_OWN_BODY.items() <= scope["route_handler"].opt.items():
            await app(scope, receive, send)
        elif (body := await _read(receive, limits.HTTP_BODY_BYTES)) is not None:
            MutableScopeHeaders(scope)["content-length"] = str(len(body))
            await app(scope, _replaying(body, receive), send)

    return serve


async def large_body(request: AnyRequest, kind: type[T], most: int, too_large: Exception | None = None) -> T:
    if (body := await _read(request.receive, most, too_large)) is None:
        raise Refused(Code.BAD_MESSAGE, "the body was cut short")
    try:
        return await asyncio.to_thread(msgspec.json.decode, body, type=kind)
    except (ValueError, RecursionError) as error:
        raise Refused(Code.BAD_MESSAGE, f"the body cannot be read: {error}") from None


async def _read(receive: Receive, most: int, too_large: Exception | None = None) -> bytes | None:
    """Return the whole body, or None if the client has gone."""
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message["body"]
        if len(body) > most:
            raise too_large or RequestEntityTooLarge(f"a request's body has at most {most} bytes")
        if not message["more_body"]:
            return bytes(body)
    return None


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[ReceiveMessage] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> ReceiveMessage:
        return unread.pop() if unread else await receive()

    return replay
