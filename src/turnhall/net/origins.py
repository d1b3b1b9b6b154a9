"""Lets the pages of the sites that the operator has named read the server's answers (CORS).

Litestar's own CORS does not fit. It answers every preflight itself, and so would turn away Nope's clients,
whose pages may be anywhere. It also cannot reach the refusals that are sent before the application runs.
"""

from collections.abc import Collection, Iterable
from typing import Any

from litestar.types import ASGIApp, Message, Receive, Scope, Send

Header = tuple[bytes, bytes]

_ALLOW_ORIGIN = b"access-control-allow-origin"
_PREFLIGHT = [
    (b"access-control-allow-methods", b"GET, HEAD, POST, PUT, PATCH, DELETE"),
    (b"access-control-max-age", b"600"),
]


def cors_headers(allowed: Collection[str], request: Iterable[Header]) -> list[Header]:
    """The headers to add to an answer. All have Vary, lest a cache give one site another's answer."""
    if not allowed:
        return []
    origin, headers = dict(request).get(b"origin", b""), [(b"vary", b"Origin")]
    if origin.decode("latin-1") in allowed:
        exposed = b"Content-Disposition, ETag, Retry-After"
        headers += [(_ALLOW_ORIGIN, origin), (b"access-control-expose-headers", exposed)]
    return headers


def with_cors(allowed: Collection[str], app: ASGIApp) -> ASGIApp:
    """Wrap the whole application, so that its errors can be read too."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        asked = dict(scope.get("headers", ()))  # The events of starting and stopping have none.
        added = cors_headers(allowed, asked.items())
        is_preflight = scope.get("method") == "OPTIONS" and b"access-control-request-method" in asked
        if is_preflight and _ALLOW_ORIGIN in dict(added):
            wanted = asked.get(b"access-control-request-headers", b"")
            # There are no cookies to send, but Nope's clients ask for credentials on their routes.
            added += [
                (b"access-control-allow-headers", wanted),
                (b"access-control-allow-credentials", b"true"),
            ]
            await send({"type": "http.response.start", "status": 204, "headers": added + _PREFLIGHT})
            await send({"type": "http.response.body", "body": b"", "more_body": False})
            return

        async def send_allowing(message: Message) -> None:
            if message["type"] == "http.response.start":
                own: list[Any] = list(message.get("headers", ()))
                # A route that is open to every origin has said so, and a browser refuses to hear it twice.
                if all(name.lower() != _ALLOW_ORIGIN for name, _ in own):
                    message["headers"] = own + added
            await send(message)

        await app(scope, receive, send_allowing)

    return serve if allowed else app
