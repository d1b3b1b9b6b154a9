"""Turns the programs of one event into confined ones."""

import shutil
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from turnhall import limits
from turnhall.runner.errors import CannotConfine
from turnhall.runner.output import Output, harmless
from turnhall.runner.process import Process
from turnhall.runner.program import Build, Confinement, Program
from turnhall.runner.sandbox.mounts import Mounts
from turnhall.runner.sandbox.syscalls import compile_filter

_INHERITED = (
    *("PATH", "LD_LIBRARY_PATH", "JAVA_HOME", "LANG", "LC_*", "TZ"),
    *("PYTHONHASHSEED", "PYTHONUTF8", "OMP_*", "OPENBLAS_*"),
)
"""Any other variable may hold one of the user's secrets."""
_TRIAL_SECONDS = 60
_ALONE = "This file shares its folder, and so sees no other file there. A bot of several files needs its own."


@dataclass(frozen=True)
class SandboxSettings:
    """What confined bots may use."""

    memory_mb: int = limits.BOT_MEMORY_MB
    shared: Sequence[Path] = ()
    """More files and folders that every bot may read, such as a compiler outside /usr."""
    private: Sequence[Path] = ()
    """What no bot may see, even if it lies in the bot's own folder."""


class Confiner:
    """Making one raises CannotConfine unless a sandbox works on this machine."""

    def __init__(self, mounts: Mounts, memory_mb: int) -> None:
        self._mounts = mounts
        bwrap = shutil.which("bwrap")
        if sys.platform != "linux":
            raise CannotConfine("bubblewrap needs Linux")
        if bwrap is None:
            raise CannotConfine("bubblewrap is not installed (apt install bubblewrap)")
        self._plain = Confinement(bwrap, (), compile_filter(), memory_mb)
        self._try_out()

    def _try_out(self) -> None:
        # Before Linux 5.14 all the user's processes count against a sandbox's limit, and this fork fails.
        trial = Program("(:) && :", {}, confinement=replace(self._plain, mounts=self._mounts.arguments(None)))
        output = Output("none")
        with closing(Process(trial, output, None)) as process:
            status = process.await_exit(_TRIAL_SECONDS)
        if status != 0:
            raise CannotConfine(f"a program does not run in a sandbox ({harmless(output.take()).strip()})")

    def lone_file(self, program: Program, file: Path) -> Program:
        own = file.parent if self._mounts.owns_folder(file) else file
        program = replace(program, folder=file.parent, hint=_ALONE if own == file else "")
        return self._confine(program, self._mounts.arguments(own, file.name))

    def folder(self, program: Program) -> Program:
        return self._confine(program, self._mounts.arguments(program.folder))

    def build(self, program: Program, into: Path) -> Program:
        """It works on a copy of its folder, which is then kept in `into`."""
        assert program.folder is not None
        build = Build(into, self._mounts.hidden_in(program.folder))
        return self._confine(program, self._mounts.arguments(program.folder), build)

    def _confine(self, program: Program, mounts: tuple[str, ...], build: Build | None = None) -> Program:
        environment = {
            name: value
            for name, value in program.environment.items()
            if any(fnmatchcase(name, pattern) for pattern in _INHERITED)
        }
        environment |= {"HOME": "/tmp", "TMPDIR": "/tmp", "USER": "bot"}
        # Java would fit its heap to the whole machine, and fill that before it collected any garbage.
        environment["JAVA_TOOL_OPTIONS"] = f"-XX:MaxRAM={self._plain.memory_mb}m -XX:MaxRAMPercentage=70"
        confinement = replace(self._plain, mounts=mounts, build=build)
        return replace(program, environment=environment, confinement=confinement)
