"""Reads a request to upgrade as RFC 6455 allows it to be written, which is in more ways than picows,
uvicorn and Engine.IO each accept."""

from turnhall.net.callers import Headers

VERSION = b"13"

_PASSED_ON = (b"host", b"origin", b"sec-websocket-key", b"sec-websocket-version", b"transfer-encoding")


def wanted_upgrade(headers: Headers) -> bytes | None:
    """Return the protocol that the client asks for, preferring WebSocket if it offers several."""
    offered = _tokens(headers, b"upgrade")
    if not offered or b"upgrade" not in _tokens(headers, b"connection"):
        return None
    return b"websocket" if b"websocket" in offered else offered[0]


def has_our_version(headers: Headers) -> bool:
    return _tokens(headers, b"sec-websocket-version") == [VERSION]


def plain_handshake(headers: Headers) -> Headers:
    """Rewrite the handshake in the one form that all three libraries accept.

    Cookies and the like are left out, since nothing here reads them and they could break the libraries'
    limits on size.
    """
    kept = [
        (name, value)
        for name, value in headers
        if name in _PASSED_ON or (name == b"content-length" and value.strip(b"0 \t"))
    ]
    return [(b"connection", b"upgrade"), (b"upgrade", b"websocket"), *kept]


def _tokens(headers: Headers, name: bytes) -> list[bytes]:
    """Return the items of a list, which may be in one header or spread over several."""
    return [item.strip().lower() for key, value in headers if key == name for item in value.split(b",")]
