"""Keeps a hand-in from losing a match because a worker lacks something that the server has.

The two are seldom alike, and mostly in things that no bot uses. So a worker plays all the same, and gives a
job back only when a hand-in fails before its first move, with words that name what is lacking. A later
failure counts, or else a bot that is losing could print such words, and have the match played again.
"""

import os
import pkgutil
import re
import shutil
from pathlib import Path

from turnhall.protocol.jobs import Equipment, MatchReport
from turnhall.runner.entrants import Settings
from turnhall.runner.interpreter import find_interpreter
from turnhall.runner.sandbox.confiner import SandboxSettings

_PROGRAMS = (
    "cc", "c++", "gcc", "g++", "clang", "clang++", "make", "cmake", "go", "rustc", "cargo", "ghc", "dotnet",
    "java", "javac", "kotlinc", "scala", "node", "npm", "ruby", "perl", "php", "lua", "julia", "Rscript",
)  # fmt: skip


def equipment_of(settings: Settings) -> Equipment:
    """What hand-ins can use on this machine. It reads the disk, so call it once."""
    python, sandbox = find_interpreter(settings.python), settings.sandbox or SandboxSettings()
    folders = [entry for entry in (*python.path, *python.lent) if Path(entry).name.endswith("-packages")]
    return Equipment(
        python.version,
        sorted({module.name for module in pkgutil.iter_modules(folders) if module.name[0] != "_"}),
        [program for program in _PROGRAMS if shutil.which(program)],
        sorted(os.fspath(path.absolute()) for path in sandbox.shared),
        sandbox.memory_mb,
        settings.load_seconds,
    )


class Shortfall:
    """What a worker lacks beside its server."""

    def __init__(self, server: Equipment, own: Equipment) -> None:
        signs = {}
        if own.python < server.python:
            signs["Python {}.{}".format(*server.python)] = r"(Syntax|Import|ModuleNotFound|Attribute)Error"
        if own.memory_mb < server.memory_mb:
            signs[f"--memory {server.memory_mb}"] = r"\(--memory\)|MemoryError"
        if own.load_seconds < server.load_seconds:
            signs[f"--load-seconds {server.load_seconds:g}"] = r"\(--load-seconds\)"
        for path in sorted({*server.shared} - {*own.shared}):
            signs[f"--share {path}"] = re.escape(path)
        for program in sorted({*server.programs} - {*own.programs}):
            signs[program] = rf"(?<![\w+.]){re.escape(program)}'?: (not found|No such file)"
        for module in sorted({*server.modules} - {*own.modules}):
            signs[module] = f"No module named '{re.escape(module)}'"
        self._signs = signs

    @property
    def names(self) -> list[str]:
        return list(self._signs)

    def blamed_for(self, match: MatchReport) -> str | None:
        said = "\n".join(f"{seat.error}\n{seat.output}" for seat in match.seats if seat.absent)
        return next((name for name, sign in self._signs.items() if said and re.search(sign, said)), None)
