"""The files of the site and of the games' boards. Browsers ask for each on every visit, and keep their copy
if it is still right."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from litestar import Response, Router, get, head
from litestar.datastructures import ETag
from litestar.exceptions import NotFoundException
from litestar.response import File

from turnhall.common.media_types import MEDIA_TYPES
from turnhall.protocol.http import NEEDS_NO_COMMIT
from turnhall.web.access import AnyRequest

_WHOLE_BYTES = 65_536
"""A file up to this size is read at once. Streaming it takes several more trips to a thread."""


def files_router(path: str, folder: Path) -> Router:
    root = Path(os.path.normpath(folder))

    @get("/{name:path}", sync_to_thread=True)
    def send(request: AnyRequest, name: str) -> Response[Any]:
        return _answer(request, _find(root, name))

    @head("/{name:path}", sync_to_thread=True)
    def describe(request: AnyRequest, name: str) -> Response[None]:
        return _answer(request, _find(root, name))

    return Router(path, route_handlers=[send, describe], include_in_schema=False, opt=NEEDS_NO_COMMIT)


def _find(root: Path, name: str) -> Path:
    """Links are not resolved, since some installers make every file of a package a link."""
    file = Path(os.path.normpath(root / name.lstrip("/")))
    if not (file.is_relative_to(root) and os.path.isfile(file)):  # noqa: PTH113, as Path raises on a long name
        raise NotFoundException
    return file


def _answer(request: AnyRequest, file: Path) -> Response[Any]:
    status = file.stat()
    tag = _digest(file, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    headers = {"cache-control": "no-cache", "etag": f'"{tag}"'}
    # A proxy that compresses a file marks its tag as weak.
    held = ",".join(request.headers.getall("if-none-match", [])).split(",")
    if {"*", f'"{tag}"'} & {item.strip().removeprefix("W/") for item in held}:
        return Response(None, status_code=304, headers=headers)
    media_type, compression = MEDIA_TYPES.guess_type(file.name)
    media_type = media_type or "application/octet-stream"
    if compression:
        headers["content-encoding"] = compression
    if request.method == "GET" and status.st_size <= _WHOLE_BYTES:
        return Response(file.read_bytes(), headers=headers, media_type=media_type)
    return File(
        file,
        content_disposition_type="inline",
        etag=ETag(value=tag),
        filename=file.name,
        headers=headers,
        media_type=media_type,
        stat_result=status,
    )


@lru_cache(maxsize=4096)
def _digest(file: Path, _version: tuple[int, ...]) -> str:
    """The tag comes from the content, so that all nodes of a cluster agree on it."""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:32]
