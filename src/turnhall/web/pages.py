"""The browser's pages and files. Every address in them is relative, so they work under any sub-path."""

import errno
from pathlib import Path
from typing import Annotated, Any

import msgspec
import segno
from litestar import MediaType, Response, Router, get, post
from litestar.datastructures import CacheControlHeader
from litestar.exceptions import NotFoundException
from litestar.static_files import create_static_files_router

from turnhall import limits
from turnhall.hall.directory import Directory
from turnhall.web.access import AnyRequest
from turnhall.web.errors import failure_response, not_found_response

STATIC = Path(__file__).parent / "static"

_PAGES = [
    "/",
    "/r/{name:str}",
    "/m/{name:str}",
    "/t/{name:str}",
    "/tournaments",
    "/ladder/{name:str}",
    "/dev/{name:str}",
    "/account",
]
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'self'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",  # an address can be the key to a private room or replay
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class QrText(msgspec.Struct):
    text: Annotated[str, msgspec.Meta(min_length=1, max_length=limits.QR_CHARACTERS, pattern="^[ -~]*$")]


@post(
    "/api/qr",
    summary="A QR code of a link, as a data URL. It is a POST since a link can be a secret",
    status_code=200,
    sync_to_thread=True,
)
def qr_code(data: QrText) -> dict[str, str]:
    return {"image": segno.make(data.text, micro=False).svg_data_uri(scale=6, border=3, light="white")}


def _unreadable_file(request: AnyRequest, error: Exception) -> Response[Any]:
    """Litestar takes an impossible name for a failure of the server."""
    if getattr(error.__cause__, "errno", None) in (errno.ENAMETOOLONG, errno.ENOTDIR):
        return not_found_response(request, NotFoundException())
    return failure_response(request, error)


def routes(directory: Directory) -> list[Router]:
    shell = (STATIC / "index.html").read_text("utf-8")

    @get(_PAGES, include_in_schema=False)
    async def page(request: AnyRequest) -> Response[str]:
        depth = request.scope["raw_path"].partition(b"?")[0].count(b"/") - 1
        return Response(
            shell.replace("{base}", "../" * depth or "./"), media_type=MediaType.HTML, headers=_HEADERS
        )

    @get("/api/site", summary="The address by which others reach this server")
    async def site(root: str) -> dict[str, str]:
        return {"url": root}

    folders = {"/static": STATIC} | {
        f"/boards/{name}": path for name, path in directory.board_folders().items()
    }
    files = [
        create_static_files_router(
            path,
            [folder],
            name=path,
            cache_control=CacheControlHeader(no_cache=True),
            exception_handlers={500: _unreadable_file},
        )
        for path, folder in folders.items()
    ]
    return [Router("/", route_handlers=[page, site, qr_code]), *files]
