"""Checksums of the files that make up a BOT, by which a resumed tournament notices that it has changed."""

import hashlib
import os
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from modulefinder import ModuleFinder
from pathlib import Path

from turnhall.runner.entrants import has_no_code, split_command

Checksums = dict[str, str]
"""The SHA-256 of each file, by its path."""


def checksums_of(spec: str, results: Collection[Path]) -> Checksums:
    """`results` are the files and folders that the tournament itself writes, which may lie among a bot's."""
    files = _files_of(spec, {path.resolve() for path in results})
    return {file.as_posix().encode(errors="backslashreplace").decode(): _checksum(file) for file in files}


def changed_files(began: Checksums, now: Checksums) -> Iterator[str]:
    for path, checksum in began.items():
        if now.get(path) != checksum:
            yield f"{path} has changed" if path in now else f"{path} is gone, or no longer used"
    # Other new files are taken for what a build or an unconfined bot has left behind.
    yield from (f"{path} is new" for path in now if path not in began and path.endswith((".py", "bot.toml")))


def _files_of(spec: str, results: Collection[Path]) -> list[Path]:
    path = Path(spec)
    if has_no_code(spec):
        return []
    if spec.startswith("exec:"):
        # The first file is the program or its script. A later one may be one that the program writes.
        words = split_command(spec)
        named = [*filter(os.path.isfile, words[:1]), *[*filter(os.path.isfile, words[1:])][:1]]
        return [Path(word) for word in named]
    if os.path.isdir(spec):  # noqa: PTH112, since a Path raises for some names and takes "" for "."
        return sorted(_files_in(path, results))
    return [path, *_imported_neighbours(path)] if path.suffix.lower() == ".py" else [path]


def _files_in(folder: Path, results: Collection[Path]) -> Iterator[Path]:
    def counts(path: Path) -> bool:
        if path.name[0] == "." or path.name == "__pycache__":
            return False
        return not os.path.islink(path) and path.resolve() not in results  # noqa: PTH114

    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if counts(Path(parent, name))]
        yield from filter(os.path.isfile, filter(counts, (Path(parent, name) for name in names)))


def _imported_neighbours(file: Path) -> list[Path]:
    """The code is compiled, and never run."""
    finder = ModuleFinder([str(file.parent)])
    # A bot that does not compile still enters, and loses.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        finder.run_script(str(file))
    found = (getattr(module, "__file__", None) for module in finder.modules.values())
    # These are named as the file is, so that bots and results can move to another place together.
    return sorted({file.parent / os.path.relpath(name, file.parent) for name in found if name} - {file})


def _checksum(file: Path) -> str:
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError:
        return "unreadable"
