"""What the routes of the web and of gateways share."""

import io
from collections.abc import Iterable

import msgspec

from turnhall.engine.errors import Code, Refused

NEEDS_NO_COMMIT = {"needs_no_commit": True}
"""The `opt` of a route that changes nothing, and shows only files or what it reads from the store.

It is answered at once, and even while nothing can be saved. Any other route waits (`web/durability.py`).
"""

_STATUS = {
    Code.BAD_TOKEN: 401,
    Code.WRONG_PASSWORD: 401,
    Code.NOT_ALLOWED: 403,
    Code.NO_SUCH_ACCOUNT: 404,
    Code.NO_SUCH_ASSIGNMENT: 404,
    Code.NO_SUCH_GAME: 404,
    Code.NO_SUCH_ROOM: 404,
    Code.NO_SUCH_TOURNAMENT: 404,
    Code.NAME_TAKEN: 409,
    Code.RATE_LIMITED: 429,
    Code.OVER_LIMIT: 429,
    Code.SERVER_ERROR: 500,
    Code.UNAVAILABLE: 503,
}


def status_of(refusal: Refused) -> int:
    return _STATUS.get(refusal.code, 400)


def refusal_body(refusal: Refused, status: int) -> bytes:
    body = {"status_code": status, "code": refusal.code, "detail": refusal.message}
    return msgspec.json.encode(body | {"cause": refusal.cause} if refusal.cause else body)


def json_list(items: Iterable[object]) -> bytes:
    """Encode an item at a time, since no other thread can run during one call to the encoder."""
    body = io.BytesIO()
    body.write(b"[")
    for number, item in enumerate(map(msgspec.json.encode, items)):
        body.write(b"," + item if number else item)
    body.write(b"]")
    return body.getvalue()
