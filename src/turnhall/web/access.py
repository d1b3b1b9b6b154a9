"""Who is asking over HTTP, and how a refusal looks."""

from typing import Any

from litestar import Request, Response
from litestar.exceptions import NotAuthorizedException

from turnhall.engine.errors import Code, Refused
from turnhall.hall.office import Account, Office

AnyRequest = Request[Any, Any, Any]

_STATUS = {
    Code.BAD_TOKEN: 401,
    Code.WRONG_PASSWORD: 401,
    Code.NOT_ALLOWED: 403,
    Code.NO_SUCH_ACCOUNT: 404,
    Code.NO_SUCH_GAME: 404,
    Code.NO_SUCH_ROOM: 404,
    Code.NO_SUCH_TOURNAMENT: 404,
    Code.NAME_TAKEN: 409,
    Code.RATE_LIMITED: 429,
    Code.UNAVAILABLE: 503,
}


def refusal_response(request: AnyRequest, refusal: Refused) -> Response[dict[str, object]]:
    status = _STATUS.get(refusal.code, 400)
    return Response(
        {"status_code": status, "code": refusal.code, "detail": refusal.message}, status_code=status
    )


async def provide_viewer(request: AnyRequest, office: Office) -> Account | None:
    """The account of the request's bearer token. There are no cookies, so no other site can ask."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return office.authenticate(token.strip()) if scheme.lower() == "bearer" else None


async def provide_asker(viewer: Account | None) -> Account:
    if viewer is None:
        raise NotAuthorizedException("send a token as `Authorization: Bearer TOKEN`")
    return viewer
