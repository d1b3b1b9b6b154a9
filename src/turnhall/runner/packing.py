"""Makes the zip that is handed in. The same files always give the same bytes, and so the same hash."""

import io
import os
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from turnhall import limits
from turnhall.runner.errors import BotNotLoaded
from turnhall.runner.hand_ins import LARGEST_SIZE

_LITTER = frozenset(
    (
        *(".git", ".hg", ".svn", ".idea", ".vscode", ".vs", ".ipynb_checkpoints", ".env", ".venv", ".tox"),
        *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"),
        *("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"),
    )
)
_SIGNS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")


def pack(path: Path) -> bytes:
    """Zip a file, or what is in a folder. Raises BotNotLoaded."""
    files, size = dict[str, bytes](), 0
    try:
        if not (path.is_dir() or path.is_file()):
            raise BotNotLoaded(f"{path} is not a file or a folder")
        for name, file in _files_in(path) if path.is_dir() else [(path.name, path)]:
            size += file.stat().st_size
            if size > limits.HAND_IN_BYTES or len(files) == limits.HAND_IN_FILES:
                most = f"{LARGEST_SIZE} or {limits.HAND_IN_FILES:,} files"
                raise BotNotLoaded(f"{path} holds more than {most}")
            files[name] = file.read_bytes()
    except OSError as error:
        raise BotNotLoaded(f"{error.filename or path} cannot be read: {error.strerror}") from None
    return pack_files(files)


def _files_in(folder: Path, prefix: str = "") -> Iterator[tuple[str, Path]]:
    """A link to a file counts as that file. A link to a folder could lead in a circle, and is left out."""
    for path in folder.iterdir():
        if path.name in _LITTER:
            continue
        name = prefix + os.fsencode(path.name).decode(errors="replace")
        if path.is_file():
            yield name, path
        elif path.is_dir() and not path.is_symlink() and not _is_environment(path):
            yield from _files_in(path, f"{name}/")


def _is_environment(folder: Path) -> bool:
    return any((folder / sign).exists() for sign in _SIGNS_OF_AN_ENVIRONMENT)


def is_litter(name: str) -> bool:
    """Whether a tool has left this file. Such files can be large, and can hold secrets."""
    return not _LITTER.isdisjoint(name.split("/"))


def pack_files(files: Mapping[str, bytes]) -> bytes:
    """Zip files by their paths, without litter. A lone zip is passed as it is. Raises BotNotLoaded."""
    environments = tuple(name.removesuffix("pyvenv.cfg") for name in files if name.endswith("/pyvenv.cfg"))
    names = sorted(name for name in files if name and not (is_litter(name) or name.startswith(environments)))
    if not names:
        raise BotNotLoaded("there is no file to hand in")
    if len(names) == 1 and names[0].lower().endswith(".zip"):
        return files[names[0]]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in names:
            member = zipfile.ZipInfo(name)  # Its date is the first that a zip can have.
            member.create_system, member.external_attr = 3, 0o100644 << 16  # These would differ on Windows.
            archive.writestr(member, files[name], zipfile.ZIP_DEFLATED)
    return packed.getvalue()
