"""Splits a lecturer's download of all hand-ins into one zip for each student or group.

| From | A file is called |
|---|---|
| Moodle | `First Last_12345_assignsubmission_file/bot.py`, with or without `_` before the slash |
| Moodle, without folders | `First Last_12345_assignsubmission_file_bot.py` |
| Moodle, for groups | `Team 1_7_assignsubmission_file/bot.py`, or for each, `Team 1-First Last_...` |
| Canvas | `lastfirst_501_9876_bot.py`, with `LATE_` after the name if late, and `bot-1.py` if sent again |
| Anywhere | `username/bot.py`, `username.zip` or `username.py` |

Canvas's first number is the `ID` of its grade book. Moodle's number is its own for this assignment, the
`Identifier` of its grading worksheet, and no student number.
"""

import io
import re
import unicodedata
import zipfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from turnhall.runner.errors import BotNotLoaded
from turnhall.runner.hand_ins import ENTRY_FILES, is_folder, safe_members
from turnhall.runner.packing import is_litter, pack_files

Site = Literal["moodle", "canvas", "plain"]

_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)")
_CANVAS = re.compile(
    r"(?P<name>[^\W_][\w-]*?)(?P<late>_LATE|_late)?_(?P<number>\d+)_(?:\d+_(?P<file>.+)|(?:text|link)\.html)"
)
_SENT_AGAIN = re.compile(r"(?:-\d{1,3})+(?=\.\w+$)|(?<=^Makefile)-\d{1,3}$")
_DOCUMENTS = (".csv", ".xlsx", ".html", ".txt", ".md", ".pdf")
"""Outside any student's folder these are the lecturer's own, such as a grading worksheet."""
_UTF_8_FLAG = 0x800
_LONGEST_NAME = 500
"""No site writes a longer one, and the patterns would be slow on it."""


@dataclass(frozen=True)
class Download:
    """What one student or group has handed in."""

    label: str
    """How the download calls them, for a person to read."""
    names: list[str]
    """What may be their name, username or group, the likeliest first. Canvas gives `lastfirst`."""
    numbers: list[str]
    code: bytes
    late: bool = False
    site: Site = "plain"


class _Owner(NamedTuple):
    """Whose a file is, as its name says."""

    site: Site
    name: str
    number: str = ""
    late: bool = False


def split_download(archive: bytes) -> list[Download]:
    """Raises BotNotLoaded if the zip is damaged, is past a hand-in's limits, or holds no hand-in."""
    files = _without_wrapping(_read(archive))
    by_owner: dict[_Owner, dict[str, bytes]] = defaultdict(dict)
    for path, data in files.items():
        owner, name = _from_site(path) or _plain(path)
        if name and not is_litter(name):
            by_owner[owner][name] = data
    if not by_owner:
        raise BotNotLoaded("the zip holds no hand-in")
    return [_download(owner, by_owner[owner]) for owner in sorted(by_owner)]


def _read(archive: bytes) -> dict[tuple[str, ...], bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            return {
                tuple(_as_written(part, member) for part in parts): opened.read(member)
                for member, parts in safe_members(opened)
                if parts and not is_folder(member) and not is_litter("/".join(parts))
            }
    except (BotNotLoaded, MemoryError):
        raise
    except Exception as error:  # Each method of compression raises errors of its own.
        raise BotNotLoaded(f"the zip cannot be read: {error}") from None


def _as_written(name: str, member: zipfile.ZipInfo) -> str:
    """Canvas and macOS write UTF-8 without saying so, and macOS writes an accent apart from its letter."""
    if not member.flag_bits & _UTF_8_FLAG:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


def _without_wrapping(files: dict[tuple[str, ...], bytes]) -> dict[tuple[str, ...], bytes]:
    """Take off the folders that hold everything, as when the download was unpacked and zipped again."""
    while len({path[0] for path in files}) == 1 and all(len(path) > 1 for path in files):
        is_one_student = any(len(path) == 2 and path[1].lower() in ENTRY_FILES for path in files)
        if is_one_student or _MOODLE.fullmatch(next(iter(files))[0]):
            break
        files = {path[1:]: data for path, data in files.items()}
    return files


def _from_site(path: tuple[str, ...]) -> tuple[_Owner, str] | None:
    """The owner and the file's own path, which is empty for a text that was typed into the site."""
    first, rest = path[0], path[1:]
    if len(first) > _LONGEST_NAME:
        return None
    if found := _MOODLE.fullmatch(first):
        own = "/".join(filter(None, (found["file"], *rest))) if found["kind"] == "file" else ""
        return _Owner("moodle", found["name"], found["number"] or ""), own
    if found := _CANVAS.fullmatch(first):
        owner = _Owner("canvas", found["name"], found["number"], bool(found["late"]))
        return owner, "/".join((found["file"] or "", *rest))
    return None


def _plain(path: tuple[str, ...]) -> tuple[_Owner, str]:
    if len(path) > 1:
        return _Owner("plain", path[0]), "/".join(path[1:])
    file = PurePosixPath(path[0])
    return _Owner("plain", file.stem), "" if file.suffix.lower() in _DOCUMENTS else file.name


def _download(owner: _Owner, files: dict[str, bytes]) -> Download:
    names = [owner.name]
    if owner.site == "canvas":
        # Canvas numbers a name that the student has used before, which would break their imports.
        for name in sorted(files, reverse=True):
            if (original := _SENT_AGAIN.sub("", name)) not in files:
                files[original] = files.pop(name)
    elif owner.site == "moodle":
        # A group's name may come first, and both it and a surname can have a hyphen of their own.
        for hyphen in re.finditer("-", owner.name):
            names.append(owner.name[hyphen.end() :].strip())
    numbers = [owner.number] if owner.number else [owner.name] if owner.name.isdecimal() else []
    label = f"{owner.name}_{owner.number}" if owner.number else owner.name
    return Download(label, names, numbers, pack_files(files), owner.late, owner.site)
