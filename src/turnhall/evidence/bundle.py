"""The browser's own files as data URLs, for a page that is opened from disk.

Such a page may neither fetch a file nor import one as a module, and a data URL has no folder to which an
address could be relative. So each file keeps the path that it has on a server, and is found by that path
in the page's import map. Relative addresses in scripts and style sheets are rewritten to fit.
"""

import json
import posixpath
import re
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

from turnhall.common.media_types import MEDIA_TYPES

_IMPORT = re.compile(r"""(\b(?:from|import)\s*\(?\s*["'])(\.\.?/[^"']+)""")
_NEIGHBOUR = re.compile(r"""new URL\(\s*["']([^"']+)["']\s*,\s*import\.meta\.url\s*\)""")
_IN_STYLE = re.compile(r"""(url\(\s*["']?|@import\s+["'])([^"')]+)""")


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};charset=utf-8;base64,{b64encode(content).decode()}"


class Bundle:
    """The files that have been added, and all that those import."""

    def __init__(self, folders: Mapping[str, Path]) -> None:
        """`folders` has each folder under its path on a server."""
        self._folders = folders
        self.urls: dict[str, str] = {}
        self.symbols: dict[str, str] = {}
        """SVG files of symbols, by path. They must be in the page, since <use> takes no data URL."""

    def add(self, path: str) -> str:
        """Returns the file's data URL."""
        if path not in self.urls:
            self.urls[path] = ""  # Modules may import each other.
            file = self._file(path)
            assert file is not None, path
            content = file.read_bytes()
            if file.suffix in (".js", ".mjs", ".css"):
                rewrite = self._rewrite_style if file.suffix == ".css" else self._rewrite_script
                content = rewrite(path, content.decode(errors="replace")).encode()
            self.urls[path] = data_url(MEDIA_TYPES.guess_type(path)[0] or "application/octet-stream", content)
        return self.urls[path]

    def add_all(self, folder: str, pattern: str) -> None:
        root = self._folders[folder]
        for file in sorted(root.glob(pattern)):
            self.add(f"{folder}/{file.relative_to(root).as_posix()}")

    def _file(self, path: str) -> Path | None:
        for prefix, folder in self._folders.items():
            if path.startswith(f"{prefix}/") and (file := folder / path.removeprefix(f"{prefix}/")).is_file():
                return file
        return None

    def _beside(self, path: str, address: str) -> str | None:
        """The path of the file that a relative address names, if there is such a file."""
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), address))
        return target if ":" not in address and self._file(target) else None

    def _rewrite_style(self, path: str, text: str) -> str:
        def inline(found: re.Match[str]) -> str:
            target = self._beside(path, found[2])
            return found[1] + self.add(target) if target else found[0]

        return _IN_STYLE.sub(inline, text)

    def _rewrite_script(self, path: str, text: str) -> str:
        def by_path(found: re.Match[str]) -> str:
            if target := self._beside(path, found[2]):
                self.add(target)
            return found[1] + (target or found[2])

        def inline(found: re.Match[str]) -> str:
            if not (target := self._beside(path, found[1])):
                return found[0]
            file = self._file(target)
            if file and file.suffix == ".svg" and "<symbol" in (svg := file.read_text("utf-8")):
                self.symbols[target] = svg
                return 'new URL("", location.href)'
            return f"new URL({json.dumps(self.add(target))})"

        return _NEIGHBOUR.sub(inline, _IMPORT.sub(by_path, text))
