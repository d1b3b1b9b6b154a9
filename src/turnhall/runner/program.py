"""What it takes to start one bot's process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class PythonFile:
    """The file of a Python bot."""

    file: str
    own_folder: bool
    """Whether the whole folder that it lies in belongs to the bot."""


@dataclass(frozen=True)
class Build:
    """A confined build, which works on a copy of its folder."""

    into: Path
    """Where the copy is kept if the build succeeds."""
    hidden: Sequence[Path]
    """What is left out of the copy."""


@dataclass(frozen=True)
class Confinement:
    """The sandbox that a program runs in."""

    bwrap: str
    mounts: tuple[str, ...]
    syscalls: bytes
    memory_mb: int
    build: Build | None = None


@dataclass(frozen=True)
class Program:
    """A bot that is ready to be started, any number of times and from any process."""

    command: tuple[str, ...] | str
    """A text is run by the system's shell."""
    environment: Mapping[str, str]
    folder: Path | None = None
    """Its working folder. Without one, it has the caller's."""
    load_seconds: float = 0.0
    exit_seconds: float = 0.0
    hosted: PythonFile | None = None
    """The bot, if the command is `python_host.py`. That says when it has loaded, and reports exceptions."""
    confinement: Confinement | None = None
    hint: str = ""
    """A likely cause, which is given if the program fails to load."""
    out_of_turn: bool = False
    """Whether its `bot.toml` asks for calls out of turn. A Python bot says so itself, as it loads."""


@dataclass(frozen=True)
class Broken:
    """A hand-in that cannot be run, as after a failed build. It forfeits each of its matches."""

    reason: str
    output: str = ""


@dataclass(frozen=True)
class House:
    """A house bot, which runs in the runner's own process."""

    level: str


@dataclass(frozen=True)
class Model:
    """A language model, by the name that its endpoint knows it by."""

    name: str


Entrant = Program | House | Broken | Model
