"""Who is asking over HTTP, and how a refusal looks."""

from typing import Any

from litestar import Request, Response
from litestar.exceptions import NotAuthorizedException, NotFoundException

from turnhall.engine.errors import Code, Refused
from turnhall.hall.office import Account, Office
from turnhall.web.callers import Caller

AnyRequest = Request[Any, Any, Any]

STATUS = {
    Code.BAD_TOKEN: 401,
    Code.WRONG_PASSWORD: 401,
    Code.NOT_ALLOWED: 403,
    Code.NO_SUCH_ACCOUNT: 404,
    Code.NO_SUCH_GAME: 404,
    Code.NO_SUCH_ROOM: 404,
    Code.NO_SUCH_TOURNAMENT: 404,
    Code.NAME_TAKEN: 409,
    Code.RATE_LIMITED: 429,
    Code.OVER_LIMIT: 429,
    Code.UNAVAILABLE: 503,
}


def refusal_response(request: AnyRequest, refusal: Refused) -> Response[dict[str, object]]:
    status = STATUS.get(refusal.code, 400)
    return Response(
        {"status_code": status, "code": refusal.code, "detail": refusal.message}, status_code=status
    )


def not_found_response(request: AnyRequest, missing: NotFoundException) -> Response[dict[str, str]]:
    """The form that Nope's clients know, with a detail if there is one."""
    detail = {} if missing.detail == "Not Found" else {"detail": missing.detail}
    return Response({"error": "404 Not Found", **detail}, status_code=404)


def caller(request: AnyRequest) -> Caller:
    found: Caller = request.scope["state"]["caller"]
    return found


def bearer_token(request: AnyRequest) -> str | None:
    """There are no cookies, so no other site can ask in a player's name."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


async def provide_viewer(request: AnyRequest, office: Office) -> Account | None:
    token = bearer_token(request)
    return None if token is None else office.authenticate(token)


async def provide_asker(viewer: Account | None) -> Account:
    if viewer is None:
        raise NotAuthorizedException("send a token as `Authorization: Bearer TOKEN`")
    return viewer
