"""A folder or a zip, as students really hand them in: unpacking it, and finding how it is run."""

import codecs
import errno
import os
import shutil
import tomllib
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path, PureWindowsPath
from stat import S_ISDIR, S_ISLNK, S_ISREG

import msgspec

from turnhall import limits
from turnhall.runner.errors import BotFailed, BotNotLoaded

ENTRY_FILES = ("bot.toml", "bot.py")
LARGEST_SIZE = f"{limits.HAND_IN_BYTES // 2**20} MiB"
_MAC_METADATA = "__MACOSX"
_NOT_SEARCHED = (_MAC_METADATA, "__pycache__")
_LONGEST_MANIFEST = 65_536
_MACHINE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO)


class UnsafeZip(BotNotLoaded):
    """A zip that would write outside its folder, or fill the disk."""


class NoEntryFile(BotNotLoaded):
    """A hand-in that does not say which of its files plays."""

    def __init__(self, message: str, files: Sequence[Path] = ()) -> None:
        super().__init__(message)
        python = [path for path in files if path.suffix.lower() == ".py"]
        self.only_python_file = python[0] if len(python) == 1 else None


class Manifest(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A hand-in's `bot.toml`. Without `run`, its `bot.py` plays."""

    run: str | tuple[str, ...] | None = None
    build: str | tuple[str, ...] | None = None
    out_of_turn: bool = False


def unpack(archive: Path, folder: Path) -> None:
    """Nothing is written unless the whole zip is safe. A link in it becomes a plain file."""
    try:
        if archive.stat().st_size > limits.HAND_IN_BYTES:  # Even its list of files could fill the memory.
            raise UnsafeZip(f"the zip is larger than {LARGEST_SIZE}")
        with zipfile.ZipFile(archive) as opened:
            for member, parts in safe_members(opened):
                if parts and _MAC_METADATA not in parts:
                    _extract(opened, member, folder.joinpath(*parts))
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise BotNotLoaded("the zip has a file and a folder of one name") from None
    except (BotNotLoaded, MemoryError):
        raise
    except Exception as error:  # Each method of compression raises errors of its own.
        if isinstance(error, OSError) and error.errno in _MACHINE_ERRORS:
            raise
        raise BotNotLoaded(f"the zip cannot be read: {error}") from None


def safe_members(archive: zipfile.ZipFile) -> list[tuple[zipfile.ZipInfo, tuple[str, ...]]]:
    """Each member with the parts of its path. Raises BotNotLoaded unless all of them can be unpacked."""
    members = [(member, _safe_parts(member.filename)) for member in archive.infolist()]
    _check_size(members)
    return members


def _check_size(members: list[tuple[zipfile.ZipInfo, tuple[str, ...]]]) -> None:
    if sum(member.file_size for member, _ in members) > limits.HAND_IN_BYTES:
        raise UnsafeZip(f"the zip unpacks to more than {LARGEST_SIZE}")
    paths: set[tuple[str, ...]] = set()
    for _, parts in members:
        paths.update(parts[: depth + 1] for depth in range(len(parts)))
        if max(len(paths), len(members)) > limits.HAND_IN_FILES:
            raise UnsafeZip(f"the zip has more than {limits.HAND_IN_FILES:,} files and folders")
    # Only with these two does `zipfile` unpack no more than the stated size.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member, _ in members):
        raise BotNotLoaded(
            "the zip is packed by an unusual method; make it again with the usual one, Deflate"
        )


def _safe_parts(name: str) -> tuple[str, ...]:
    path = PureWindowsPath(name)  # This takes both kinds of slash, and knows drives.
    if path.anchor or any(not part.strip(". ") or PureWindowsPath(part).drive for part in path.parts):
        raise UnsafeZip(f"the zip would write outside its folder, to {name!r:.80}")
    if len(path.parts) > limits.HAND_IN_DEPTH:
        raise UnsafeZip(f"the zip has folders more than {limits.HAND_IN_DEPTH} deep")
    return path.parts


def is_folder(member: zipfile.ZipInfo) -> bool:
    """Some zips from Windows end a folder's name with a backslash."""
    return member.filename.endswith(("/", "\\"))


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> None:
    if is_folder(member):
        path.mkdir(parents=True, exist_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(member) as source, path.open("wb") as target:
        shutil.copyfileobj(source, target)
    path.chmod(0o755)  # A zip from Windows does not say which files are programs.


def copy_folder(source: Path, target: Path, hidden: Sequence[Path] = (), owner: int | None = None) -> None:
    """Copy what a stranger has made, within a zip's limits. Links stay links. Raises BotFailed."""
    count = size = 0
    folders = [Path()]
    try:
        for folder in folders:
            for path in (source / folder).iterdir():
                if path in hidden:
                    continue
                copy, status = target / folder / path.name, path.lstat()
                count, size = count + 1, size + (status.st_size if S_ISREG(status.st_mode) else 0)
                if size > limits.HAND_IN_BYTES:
                    raise BotFailed(f"its folder holds more than {LARGEST_SIZE}")
                if count > limits.HAND_IN_FILES or len(folder.parts) >= limits.HAND_IN_DEPTH:
                    raise BotFailed("its folder has too many files, or folders too deep")
                if S_ISDIR(status.st_mode):
                    copy.mkdir()
                    folders.append(folder / path.name)
                elif S_ISLNK(status.st_mode):
                    copy.symlink_to(path.readlink())
                elif S_ISREG(status.st_mode):
                    shutil.copyfile(path, copy)
                    copy.chmod(0o755)
                    os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))  # make goes by these.
                else:
                    continue
                if owner is not None:
                    os.lchown(copy, owner, owner)
    except OSError as error:
        # A target that is a link leads into a sandbox. If that is full, the hand-in is too large.
        if error.errno in _MACHINE_ERRORS and not (error.errno == errno.ENOSPC and target.is_symlink()):
            raise
        raise BotFailed(f"its folder cannot be copied: {error.strerror}") from None


def find_root(folder: Path, unpacked: Callable[[Path], Path] | None = None) -> Path:
    """The least deep folder that holds `bot.py` or `bot.toml`.

    If there is none, but one zip, as a course's site delivers an upload, the search goes on in that.
    """
    level, files = [folder], list[Path]()
    while level and len(files) <= limits.HAND_IN_FILES:
        roots = [each for each in level if any(entry_file(each, name) for name in ENTRY_FILES)]
        if len(roots) == 1:
            return roots[0]
        if roots:
            raise BotNotLoaded(f"it holds several bots, in {_listed(roots, folder)}")
        inside = sorted(path for each in level for path in each.iterdir())
        shown = [path for path in inside if _is_searched(path)]
        level = [path for path in shown if path.is_dir()]
        files += [path for path in shown if path.is_file()]
    zips = [path for path in files if path.suffix.lower() == ".zip"]
    if unpacked and len(zips) == 1:
        return find_root(unpacked(zips[0]))
    found = _listed(files, folder) or "nothing"
    raise NoEntryFile(f"it holds neither bot.py nor bot.toml, but {found}", files)


def _is_searched(path: Path) -> bool:
    return not (path.name.startswith(".") or path.name in _NOT_SEARCHED or path.is_symlink())


def _listed(paths: list[Path], folder: Path) -> str:
    return ", ".join(path.relative_to(folder).as_posix() for path in paths[:10])


def entry_file(folder: Path, name: str) -> Path | None:
    """Case does not count, as it did not on the student's machine."""
    found = (path for path in folder.iterdir() if path.name.lower() == name and path.is_file())
    return max(found, default=None)


def read_manifest(root: Path) -> Manifest:
    path = entry_file(root, "bot.toml")
    if path is None:
        return Manifest()
    if path.is_symlink() or path.stat().st_size > _LONGEST_MANIFEST:
        raise BotNotLoaded("bot.toml must be a plain, short file")
    data = path.read_bytes()
    # PowerShell writes UTF-16, and Notepad may put a mark before UTF-8.
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        manifest = msgspec.convert(tomllib.loads(data.decode(encoding)), Manifest)
    except (ValueError, RecursionError) as error:
        raise BotNotLoaded(f'bot.toml takes run = "COMMAND" and build = "COMMAND": {error}') from None
    if any("\0" in "".join(command or "") for command in (manifest.run, manifest.build)):
        raise BotNotLoaded("a command in bot.toml has a null character")
    if not (manifest.run or entry_file(root, "bot.py")):
        raise BotNotLoaded('bot.toml needs run = "COMMAND", since there is no bot.py')
    if manifest.out_of_turn and not manifest.run:
        raise BotNotLoaded("out_of_turn in bot.toml goes with run; a bot.py defines out_of_turn(turn)")
    return manifest
