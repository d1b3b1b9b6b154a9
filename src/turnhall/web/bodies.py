"""A POST reaches its handler only once all of it has arrived, and with its length.

Engine.IO would take a chunked body for an empty one, and one that was cut short for a whole one.
"""

from litestar.datastructures import MutableScopeHeaders
from litestar.exceptions.http_exceptions import RequestEntityTooLarge
from litestar.types import ASGIApp, Receive, ReceiveMessage, Scope, Send

from turnhall import limits


def whole_bodies(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            await app(scope, receive, send)
        elif (body := await _read(receive)) is not None:
            MutableScopeHeaders(scope)["content-length"] = str(len(body))
            await app(scope, _replaying(body, receive), send)

    return serve


async def _read(receive: Receive) -> bytes | None:
    """Return the whole body, or None if the client has gone."""
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message["body"]
        if len(body) > limits.HTTP_BODY_BYTES:
            raise RequestEntityTooLarge(f"a request's body has at most {limits.HTTP_BODY_BYTES} bytes")
        if not message["more_body"]:
            return bytes(body)
    return None


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[ReceiveMessage] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> ReceiveMessage:
        return unread.pop() if unread else await receive()

    return replay
