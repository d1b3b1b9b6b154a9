"""Who is asking over HTTP, and how a refusal looks."""

import logging
from typing import Any

from litestar import Request, Response
from litestar.exceptions import NotAuthorizedException, NotFoundException

from turnhall.engine.errors import Code, Refused
from turnhall.hall.context import store_away
from turnhall.hall.directory import StoreError
from turnhall.hall.office import Account, Office
from turnhall.protocol.nesting import TOO_DEEP, is_too_deep
from turnhall.web.callers import Caller

log = logging.getLogger(__name__)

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
    Code.SERVER_ERROR: 500,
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


def failure_response(request: AnyRequest, error: Exception) -> Response[dict[str, object]]:
    """Litestar would log nothing. The address is left out, as it can be the key to a private match."""
    if isinstance(error, StoreError):
        log.warning("The store cannot be read: %s", error)
        return refusal_response(request, store_away())
    log.error("An HTTP request failed", exc_info=error)
    return refusal_response(request, Refused(Code.SERVER_ERROR, "the server failed; see the log"))


async def screen(request: AnyRequest) -> None:
    """Refuse what no handler should meet. Neither a file's name nor PostgreSQL's text can hold a NUL."""
    parameters = (*request.path_params.values(), *request.query_params.values())
    if any("\0" in str(value) for value in parameters):
        raise Refused(Code.BAD_MESSAGE, "an address must not contain U+0000")
    if "data" in request.route_handler.parsed_fn_signature.parameters and is_too_deep(await request.body()):
        raise Refused(Code.BAD_MESSAGE, f"the body is {TOO_DEEP}")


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
