"""Who is asking over HTTP, and what is checked before any handler runs."""

from contextlib import suppress
from typing import Any

from litestar import Request
from litestar.di import Provide
from litestar.exceptions import NotAuthorizedException

from turnhall.engine.errors import Code, Refused
from turnhall.hall.api.accounts import Account, AccountsApi
from turnhall.net.callers import Caller
from turnhall.protocol.nesting import TOO_DEEP, is_too_deep

AnyRequest = Request[Any, Any, Any]

_NO_TOKEN = "send a token as `Authorization: Bearer TOKEN`"


async def check_request(request: AnyRequest) -> None:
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
    """Read the Authorization header. No cookie is used, so no other site can ask in a player's name."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


async def provide_token(request: AnyRequest) -> str:
    """Provide the token itself, for the few handlers that act on it."""
    if (token := bearer_token(request)) is None:
        raise NotAuthorizedException(_NO_TOKEN)
    return token


async def provide_viewer(request: AnyRequest, accounts: AccountsApi) -> Account | None:
    token = bearer_token(request)
    return None if token is None else accounts.authenticate(token)


async def provide_asker(viewer: Account | None) -> Account:
    if viewer is None:
        raise NotAuthorizedException(_NO_TOKEN)
    return viewer


async def _viewer_if_any(request: AnyRequest, accounts: AccountsApi) -> Account | None:
    with suppress(Refused):
        return await provide_viewer(request, accounts)
    return None


lenient_viewer = {"viewer": Provide(_viewer_if_any)}
"""For a route that is open to all, and so takes a guest's token or a dead one for none."""
