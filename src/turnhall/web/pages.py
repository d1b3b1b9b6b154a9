"""The browser's pages and files. Every address in them is relative, so they work under any sub-path."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import segno
from litestar import MediaType, Response, Router, get, post

from turnhall import limits
from turnhall.hall.api.directory import Directory
from turnhall.hall.api.logins import Logins
from turnhall.protocol.http import NEEDS_NO_COMMIT
from turnhall.web.access import AnyRequest
from turnhall.web.files import files_router

STATIC = Path(__file__).parent / "static"

_PAGES = [
    "/",
    "/r/{name:str}",
    "/m/{name:str}",
    "/t/{name:str}",
    "/tournaments",
    "/ladder",
    "/ladder/{name:str}",
    "/dev/{name:str}",
    "/account",
    "/a/{name:str}",
    "/assignments",
]
_FRAMED = ("/r/", "/m/", "/t/")
"""An allowed site may frame these. In a frame they know nothing of the browser's own player or log-in, and
the page for logging in cannot be framed, so no click there acts for an organiser."""
_NOBODY = "'none'"
_POLICY = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'self'; form-action 'self'"
_HEADERS = {
    "Referrer-Policy": "no-referrer",  # A URL can be the key to a private room or replay.
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class QrText(msgspec.Struct):
    """The text to put in a QR code."""

    text: Annotated[str, msgspec.Meta(min_length=1, max_length=limits.QR_CHARACTERS, pattern="^[ -~]*$")]


@post(
    "/api/qr",
    summary="A QR code of a link, as a data URL. It is a POST since a link can be a secret",
    status_code=200,
    sync_to_thread=True,
)
def qr_code(data: QrText) -> dict[str, str]:
    return {"image": segno.make(data.text, micro=False).svg_data_uri(scale=6, border=3, light="white")}


def routes(directory: Directory, allowed_origins: Sequence[str]) -> list[Router]:
    shell = (STATIC / "index.html").read_text("utf-8")

    @get(_PAGES, include_in_schema=False)
    async def page(request: AnyRequest) -> Response[str]:
        depth = request.scope["raw_path"].partition(b"?")[0].count(b"/") - 1
        framers = allowed_origins if request.scope["path"].startswith(_FRAMED) else ()
        policy = f"{_POLICY}; frame-ancestors {' '.join(framers) or _NOBODY}"
        return Response(
            shell.replace("{base}", "../" * depth or "./"),
            media_type=MediaType.HTML,
            headers={"Content-Security-Policy": policy} | _HEADERS,
        )

    @get("/api/site", summary="The address by which others reach this server, and whether they may register")
    async def site(root: str, root_is_public: bool, logins: Logins) -> dict[str, str | bool]:
        flags = {"public": root_is_public, "registration_closed": logins.registration_closed}
        return {"url": root, **{name: True for name, holds in flags.items() if holds}}

    folders = {"/static": STATIC} | {
        f"/boards/{name}": path for name, path in directory.board_folders().items()
    }
    files = [files_router(path, folder) for path, folder in folders.items()]
    return [Router("/", route_handlers=[page, site, qr_code], opt=NEEDS_NO_COMMIT), *files]
