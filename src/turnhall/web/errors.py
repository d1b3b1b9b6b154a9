"""The answers to requests that are refused, or fail."""

import logging

from litestar import MediaType, Response
from litestar.exceptions import NotFoundException

from turnhall.engine.errors import Code, Refused
from turnhall.hall.api.directory import StoreError, store_away
from turnhall.protocol.http import refusal_body, status_of
from turnhall.web.access import AnyRequest

log = logging.getLogger(__name__)


def refusal_response(request: AnyRequest, refusal: Refused) -> Response[bytes]:
    status = status_of(refusal)
    return Response(refusal_body(refusal, status), status_code=status, media_type=MediaType.JSON)


def not_found_response(request: AnyRequest, missing: NotFoundException) -> Response[dict[str, str]]:
    """Answer in the form that Nope's clients know, with a detail if there is one."""
    detail = {} if missing.detail == "Not Found" else {"detail": missing.detail}
    return Response({"error": "404 Not Found", **detail}, status_code=404)


def failure_response(request: AnyRequest, error: Exception) -> Response[bytes]:
    """Log the failure, which Litestar would not. The URL is left out, as it can open a private match."""
    if isinstance(error, StoreError):
        log.warning("The store cannot be read: %s", error)
        return refusal_response(request, store_away())
    log.error("An HTTP request failed", exc_info=error)
    return refusal_response(request, Refused(Code.SERVER_ERROR, "the server failed; see the log"))
