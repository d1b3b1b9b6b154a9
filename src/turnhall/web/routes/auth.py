"""Register, log in and verify a token.

Nope's clients parse these answers strictly, one of them by cutting the text, so the keys, their order
and the plain-text errors are fixed, and differ from the rest of the API.
"""

from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl

import msgspec
from litestar import MediaType, Response, Router, post
from litestar.datastructures import Headers, MutableScopeHeaders
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from turnhall import limits
from turnhall.common.user_text import clean_name
from turnhall.engine.errors import Code, Refused
from turnhall.hall.api.accounts import AccountsApi
from turnhall.hall.api.logins import Logins
from turnhall.protocol.http import status_of
from turnhall.web.access import AnyRequest, caller

_NEW_ACCOUNT = {
    "password": (limits.SHORTEST_PASSWORD, limits.PASSWORD_CHARACTERS),
    "username": (2, limits.NAME_CHARACTERS),
    "firstname": (2, limits.REAL_NAME_CHARACTERS),
    "lastname": (2, limits.REAL_NAME_CHARACTERS),
}
BODIES = {
    "/api/auth/register": tuple(_NEW_ACCOUNT),
    "/api/auth/login": ("username", "password"),
    "/api/verify-token": ("token",),
}
"""These are the fields of each route's body, which are all text."""
_FIXED_REFUSALS = {
    Code.WRONG_PASSWORD: (401, "Unauthorized"),
    Code.BAD_TOKEN: (403, "Forbidden"),
    Code.NAME_TAKEN: (409, "Conflict"),
}


class _Malformed(Exception):
    """The body is not JSON."""


class _BadFields(Exception):
    """Some fields are missing or wrong. `problems` says what is wrong with each."""

    def __init__(self, problems: dict[str, str]) -> None:
        self.problems = problems


@post("/auth/register", summary="Make an account from username, password, firstname and lastname")
async def register(request: AnyRequest, logins: Logins) -> dict[str, str]:
    given = await _fields(request, _NEW_ACCOUNT, new_account=True)
    await logins.register(**given, address=caller(request).address)
    return {"message": "New player created"}


@post("/auth/login", summary="Exchange username and password for a day's token", status_code=200)
async def log_in(request: AnyRequest, logins: Logins, accounts: AccountsApi) -> dict[str, Any]:
    given = await _fields(request, BODIES["/api/auth/login"])
    account = await logins.log_in(**given, address=caller(request).address)
    user = {name: getattr(account, name) for name in ("id", "username", "firstname", "lastname")}
    return {"accessToken": accounts.login_token(account), "user": user}


@post("/verify-token", summary="The account that `token` belongs to", status_code=200)
async def verify_token(request: AnyRequest, accounts: AccountsApi) -> dict[str, Any]:
    account = accounts.authenticate(**await _fields(request, BODIES["/api/verify-token"]))
    return {"user": {"id": account.id, "username": account.username}}


async def _fields(request: AnyRequest, names: Iterable[str], new_account: bool = False) -> dict[str, str]:
    body = _parse(await request.body(), request.content_type[0])
    problems = {}
    for name in names:
        if problem := _text_problem(body, name) or (new_account and _limit_problem(name, body[name])):
            problems[name] = problem
    if problems:
        raise _BadFields(problems)
    return {name: body[name] for name in names}


def _parse(body: bytes, content_type: str) -> dict[str, Any]:
    # curl labels JSON as a form, unless it is told otherwise.
    if content_type == "application/x-www-form-urlencoded" and not body.lstrip().startswith(b"{"):
        return dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
    try:
        parsed = msgspec.json.decode(body or b"{}")
    except (ValueError, RecursionError):
        raise _Malformed from None
    return parsed if isinstance(parsed, dict) else {}


def _text_problem(body: dict[str, Any], name: str) -> str | None:
    if name not in body:
        return "is required"
    if not isinstance(body[name], str):
        return "must be a string"
    return None if body[name] else "is not allowed to be empty"


def _limit_problem(name: str, text: str) -> str | None:
    shortest, longest = _NEW_ACCOUNT[name]
    is_name = name != "password"
    if len(text.strip() if is_name else text) < shortest:
        return f"length must be at least {shortest} characters long"
    if not is_name:
        return f"length must be at most {longest} characters long" if len(text) > longest else None
    try:
        clean_name(text, "", longest)
    except Refused as refusal:
        return refusal.message.strip()
    return None


def _bad_fields_response(_request: AnyRequest, error: _BadFields) -> Response[object]:
    errors = [
        {"field": f"body, {name}", "message": f'"body.{name}" {problem}'}
        for name, problem in error.problems.items()
    ]
    return Response({"errors": errors}, status_code=400)


def _malformed_response(_request: AnyRequest, _error: _Malformed) -> Response[str]:
    page = "<!DOCTYPE html>\n<title>Bad Request</title>\n<p>The body is not valid JSON.</p>\n"
    return Response(page, status_code=400, media_type=MediaType.HTML)


def _refusal_response(_request: AnyRequest, refusal: Refused) -> Response[str]:
    status, text = _FIXED_REFUSALS.get(refusal.code, (status_of(refusal), refusal.message))
    return Response(text, status_code=status, media_type=MediaType.TEXT)


def _for_any_origin(app: ASGIApp) -> ASGIApp:
    """A client may be a page on another site. Litestar's own CORS would open the whole API to it."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        asked = Headers.from_scope(scope)

        async def send_allowing(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableScopeHeaders.from_message(message)
                headers["access-control-allow-origin"] = asked["origin"]
                headers["access-control-allow-credentials"] = "true"
                headers["access-control-allow-headers"] = asked.get("access-control-request-headers", "")
            await send(message)

        await app(scope, receive, send_allowing if "origin" in asked else send)

    return serve


router = Router(
    "/api",
    route_handlers=[register, log_in, verify_token],
    tags=["accounts"],
    middleware=[_for_any_origin],
    exception_handlers={
        _BadFields: _bad_fields_response,
        _Malformed: _malformed_response,
        Refused: _refusal_response,
    },
)
