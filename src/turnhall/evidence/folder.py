"""The folder of `tournament run --out`, which is written as the matches end.

A leg counts once its line in `results.jsonl` is whole, and its other files are written before that line. So
the command may be killed at any moment: a leg without a line is played again, and its files are replaced.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from math import inf
from pathlib import Path
from time import monotonic

import filelock
import msgspec

from turnhall.contest.model import Played
from turnhall.engine.export import ExportedMatch
from turnhall.evidence.terms import Terms, differences
from turnhall.runner.match import MatchRecord, SeatRecord
from turnhall.runner.output import harmless

REPORT, REPLAYS = "report.html", "replays"
_TERMS, _RESULTS, _LOCK, _PARTIAL = "tournament.json", "results.jsonl", ".lock", ".partial"
_SYNC_SECONDS = 1.0
"""Matches that end closer together than this do not each wait for the disk."""
_DIFFERENCES_SHOWN = 10
_CAUSE_CHARACTERS = 300
_FRAME = re.compile(r'^ +File ".*", line \d', re.MULTILINE)


class FolderError(Exception):
    """The folder cannot be used, and the message says why."""


class KeptLeg(msgspec.Struct):
    """One line of `results.jsonl`."""

    played: Played
    causes: list[str]
    """Why each seat forfeited, in one line. It is empty for a seat that did not."""

    @property
    def match(self) -> str:
        return self.played.match or ""


def match_file(match: str) -> str:
    return f"matches/{match}.json"


@contextmanager
def open_folder(path: Path, terms: Terms, any_seed: bool) -> Iterator["ResultsFolder"]:
    """Make or resume the folder, and lock it. With `any_seed`, a seed that it has is taken over."""
    with ExitStack() as held:
        with _writing(path):
            is_new = not path.exists()
            path.mkdir(parents=True, exist_ok=True)
            if not (path / _TERMS).exists() and any(file.name[0] != "." for file in path.iterdir()):
                raise FolderError(f"{path} has other files, and no {_TERMS}; give --out a new folder")
            try:
                held.enter_context(filelock.FileLock(path / _LOCK, timeout=0))
            except filelock.Timeout:
                raise FolderError(f"{path} is in use by another tournament") from None
            folder = ResultsFolder(path, terms, any_seed)
        try:
            yield folder
        except Exception:
            if is_new and not folder.legs:  # A command that was refused leaves nothing behind.
                held.close()
                shutil.rmtree(path, ignore_errors=True)
            raise


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FolderError(f"cannot write {error.filename or path}: {error.strerror}") from None


class ResultsFolder:
    """A tournament's terms, and the legs that have been played on them. A failed write raises FolderError."""

    def __init__(self, path: Path, terms: Terms, any_seed: bool) -> None:
        self.path = path
        self.names = list(terms.bots)
        self._synced = -inf
        self.legs, length = self._read_legs()
        self.terms = self._agree(terms, any_seed)
        if (path / _RESULTS).exists():
            os.truncate(path / _RESULTS, length)

    def add(self, played: Played, record: MatchRecord) -> None:
        leg = KeptLeg(played, [_cause(seat) for seat in record.seats])
        exported = msgspec.structs.replace(record.exported(self.names), id=leg.match)
        if sync := monotonic() - self._synced >= _SYNC_SECONDS:
            self._synced = monotonic()
        with _writing(self.path):
            self._write(match_file(leg.match), msgspec.json.encode(exported) + b"\n", "wb", sync)
            for number, seat in enumerate(record.seats):
                name = self._output_file(number, leg)
                if text := _transcript(seat):
                    self._write(name, text.encode(errors="replace"), "wb", sync)
                else:
                    (self.path / name).unlink(missing_ok=True)
            self._write(_RESULTS, msgspec.json.encode(leg) + b"\n", "ab", sync)
        self.legs.append(leg)

    def replace(self, name: str, content: bytes, sync: bool = False) -> None:
        """Nobody sees the file half written."""
        with _writing(self.path):
            self._write(_PARTIAL, content, "wb", sync)
            (self.path / name).parent.mkdir(exist_ok=True)
            (self.path / _PARTIAL).replace(self.path / name)

    def read_match(self, leg: KeptLeg) -> ExportedMatch:
        """Raises OSError or ValueError if its file has been removed or damaged."""
        return msgspec.json.decode((self.path / match_file(leg.match)).read_bytes(), type=ExportedMatch)

    def read_outputs(self, leg: KeptLeg) -> list[str]:
        """By seat."""
        files = (self.path / self._output_file(seat, leg) for seat in range(len(leg.played.seating)))
        return [file.read_text("utf-8", "replace") if file.is_file() else "" for file in files]

    def _output_file(self, seat: int, leg: KeptLeg) -> str:
        entrant = leg.played.seating[seat]
        further = f"-seat{seat}" if entrant in leg.played.seating[:seat] else ""
        # The number keeps apart names that differ only in what a file's name cannot have.
        name = re.sub(r"[^\w.]+", "-", self.names[entrant])[-50:].strip("-.")
        return f"output/{entrant + 1:0{len(str(len(self.names)))}}-{name}/{leg.match}{further}.txt"

    def _write(self, name: str, content: bytes, mode: str, sync: bool) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.path / name).open(mode) as file:
            file.write(content)
            if sync:
                file.flush()
                os.fsync(file.fileno())

    def _read_legs(self) -> tuple[list[KeptLeg], int]:
        """Also returns the length of the whole lines. A crash may have cut the last one short."""
        file = self.path / _RESULTS
        content = file.read_bytes() if file.exists() else b""
        length, legs = content.rfind(b"\n") + 1, []
        for number, line in enumerate(content[:length].splitlines(), 1):
            try:
                leg = msgspec.json.decode(line, type=KeptLeg)
                if not re.fullmatch(r"[\w-]+", leg.match):
                    raise ValueError("it names no match")
            except ValueError as error:
                advice = "remove it and the lines after it, and those matches are played again"
                raise FolderError(f"line {number} of {file} is damaged ({error}); {advice}") from None
            legs.append(leg)
        return legs, length

    def _agree(self, terms: Terms, any_seed: bool) -> Terms:
        """The terms to play on. Until a leg has been played, they may still change."""
        if (began := self._read_terms()) is not None:
            now = msgspec.structs.replace(terms, seed=began.seed) if any_seed else terms
            if not (changes := list(differences(began, now))):
                return began
            if self.legs:
                raise FolderError(_refusal(self.path, changes))
        self.replace(_TERMS, msgspec.json.format(msgspec.json.encode(terms)) + b"\n", sync=True)
        return terms

    def _read_terms(self) -> Terms | None:
        file = self.path / _TERMS
        try:
            return msgspec.json.decode(file.read_text("utf-8-sig"), type=Terms) if file.exists() else None
        except ValueError as error:
            raise FolderError(f"{file} is damaged, or not Turnhall's ({error})") from None


def _refusal(path: Path, changes: list[str]) -> str:
    if (more := len(changes) - _DIFFERENCES_SHOWN) > 1:
        changes = [*changes[:_DIFFERENCES_SHOWN], f"and {more} more"]
    listed = "".join(f"\n  {harmless(change)}" for change in changes)
    return (
        f"{path} holds a tournament with other bots or settings:{listed}\n"
        "Undo that to go on with it, or give --out a new folder."
    )


def _cause(seat: SeatRecord) -> str:
    """A traceback ends with its gist, and any other explanation begins with it."""
    if not seat.fault:
        return ""
    lines = seat.error.strip().splitlines() or [seat.fault]
    return lines[-1 if _FRAME.search(seat.error) else 0].strip()[:_CAUSE_CHARACTERS]


def _transcript(seat: SeatRecord) -> str:
    """What the bot printed, and then why it forfeited. It is safe to show in a terminal."""
    parts = [seat.output.rstrip("\n"), seat.fault and f"--- forfeit ({seat.fault}) ---\n{seat.error.strip()}"]
    return harmless("".join(f"{part}\n" for part in parts if part))
