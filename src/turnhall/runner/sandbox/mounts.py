"""Which of the machine's files a confined bot sees. Each is read-only, and at its usual path."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import gettempdir

import turnhall
from turnhall.engine.game import GameType
from turnhall.runner.interpreter import Interpreter

_SYSTEM = (
    *("usr", "bin", "sbin", "lib", "lib32", "lib64"),
    # The rest of /etc can hold passwords. These are what compilers and runtimes read.
    *("etc/alternatives", "etc/ld.so.*", "etc/localtime"),
    *("etc/java*", "etc/mono", "etc/perl", "etc/php", "etc/python3*", "etc/R"),
)
_PARTS_OF_PYTHON = ("bin", "include", "lib", "lib64", "pyvenv.cfg")
"""Its folder may hold more, as after `python -m venv .`."""


class Mounts:
    """Works out bubblewrap's arguments for each bot of one event."""

    def __init__(
        self,
        python: Interpreter,
        rules: GameType | None,
        shared: Sequence[Path],
        private: Sequence[Path],
        hand_ins: Sequence[Path],
        commands: Sequence[Path],
    ) -> None:
        """`commands` are the paths that `exec:` entrants name, which may be the system's own."""
        self._entrants = {*hand_ins, *commands}
        self._private = {path.resolve() for path in private}
        system = [path for pattern in _SYSTEM for path in Path("/").glob(pattern)]
        shown = [*system, *_python_paths(python, rules), *(path.absolute() for path in shared)]
        self._shown = _outermost({each for path in shown if path.exists() for each in _spellings(path)})
        self._links = [link for link in _links_to(Path(python.executable)) if not _within(link, self._shown)]
        # A lone file's neighbours are its author's too. A container's working folder is often in /usr.
        around = {path.parent for path in hand_ins if path.suffix.lower() == ".py"}
        around |= {path for path in (Path.cwd(), _home()) if path.is_relative_to("/usr")}
        needed = [path.resolve() for path in shown]
        secrets = {*hand_ins, *self._private, *around}
        self._secrets = {path for path in secrets if not any(each.is_relative_to(path) for each in needed)}

    def owns_folder(self, file: Path) -> bool:
        """Whether a lone file may see the folder that it lies in."""
        folder = file.parent
        rivals = (path for path in self._entrants if path != file and path.is_relative_to(folder))
        return not (_is_general(folder) or folder in self._private or any(rivals))

    def hidden_in(self, own: Path, file: str = "bot.py") -> list[Path]:
        """What lies in a bot's own folder, but is not its own."""
        inside = {path for path in self._entrants | self._private if own in path.parents and path.exists()}
        return _outermost(inside - {own / file})

    def arguments(self, own: Path | None, file: str = "bot.py") -> tuple[str, ...]:
        """`own` is the bot's file or folder, and `file` the name of the one in that folder that plays."""
        mounts: dict[Path, list[str]] = {path: ["--ro-bind", str(path)] for path in self._shown}
        mounts |= {link: ["--symlink", str(link.readlink())] for link in self._links}
        hidden = []
        for path in self._shown:
            real = path.resolve()
            inside = {secret for secret in self._secrets if real in secret.parents and secret.exists()}
            hidden += [path / secret.relative_to(real) for secret in _outermost(inside)]
        for path in (*hidden, *(self.hidden_in(own, file) if own else ())):
            mounts[path] = ["--tmpfs"] if path.is_dir() else ["--ro-bind", os.devnull]
        if own:
            mounts[own] = ["--ro-bind", str(own)]
        arguments = [word for path in sorted(mounts) for word in (*mounts[path], str(path))]
        # A blank folder stays writable until all that belongs in it has been mounted.
        blank = [str(path) for path, how in mounts.items() if how == ["--tmpfs"]]
        return (*arguments, *(word for path in blank for word in ("--remount-ro", path)))


def _python_paths(python: Interpreter, rules: GameType | None) -> Iterator[Path]:
    yield from (Path(prefix, part) for prefix in python.prefixes for part in _PARTS_OF_PYTHON)
    yield Path(python.executable).resolve()
    for entry in map(Path, (*python.path, *python.lent)):
        if entry.is_absolute() and entry.resolve() != Path.cwd() and not _is_general(entry.resolve()):
            yield entry
    # These two may have been installed from the working folder, of which nothing else is shown.
    for module in (turnhall, sys.modules[rules.__module__.partition(".")[0]] if rules else turnhall):
        yield from map(Path, getattr(module, "__path__", None) or [module.__file__ or os.devnull])


def _home() -> Path:
    return Path(os.path.expanduser("~")).resolve()  # noqa: PTH111  # `Path.home` raises if there is none.


def _is_general(folder: Path) -> bool:
    """Whether a folder holds all kinds of things, and so is no one program's."""
    return any(each.is_relative_to(folder) for each in (_home(), Path(gettempdir()).resolve(), Path("/tmp")))


def _spellings(path: Path) -> tuple[Path, Path]:
    return Path(os.path.normpath(path)), path.resolve()


def _links_to(program: Path) -> Iterator[Path]:
    while program.is_symlink():
        yield program
        program = Path(os.path.normpath(program.parent / program.readlink()))


def _within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _outermost(paths: set[Path]) -> list[Path]:
    return sorted(path for path in paths if paths.isdisjoint(path.parents))
