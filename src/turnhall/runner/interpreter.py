"""The Python that runs hand-ins."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from turnhall.engine.game import GameType
from turnhall.runner.errors import BotNotLoaded

_HOST = Path(__file__).with_name("python_host.py")
_PROBE = """
import json, sys
assert sys.version_info >= (3, 11), "Turnhall's bots need Python 3.11 or later"
own = list(sys.path)
sys.path += sys.argv[1:]
import msgspec
print(json.dumps([sys.executable, [sys.prefix, sys.base_prefix], own, sys.version_info[:2]]))
"""


@dataclass(frozen=True)
class Interpreter:
    """A Python, with the folders that it needs. It borrows from ours the packages that it lacks."""

    executable: str
    prefixes: list[str]
    path: list[str]
    lent: list[str]
    version: tuple[int, int]

    def host_command(self, file: str, own_folder: bool, rules: GameType | None) -> tuple[str, ...]:
        settings = {
            "file": file,
            "own_folder": own_folder,
            "rules": rules and f"{rules.__module__}:{rules.__qualname__}",
            "lent": self.lent,
        }
        # Without -P, the modules beside the host would come before the bot's.
        return self.executable, "-P", str(_HOST), json.dumps(settings)


def find_interpreter(name: str | None) -> Interpreter:
    """`name` is a program or a virtual environment. Without it, hand-ins use the runner's Python."""
    # `python -m turnhall` puts the working folder on the path, and somebody's random.py may lie there.
    ours = [entry for entry in sys.path if Path(entry).resolve() != Path.cwd()]
    if name is None:
        return Interpreter(sys.executable, [sys.prefix, sys.base_prefix], ours, ours, sys.version_info[:2])
    inside = os.pathsep.join(str(Path(name, folder)) for folder in ("bin", "Scripts"))
    program = shutil.which("python", path=inside) if Path(name).is_dir() else shutil.which(name)
    if program is None:
        raise BotNotLoaded(f"--python: {name} is neither a program nor a virtual environment")
    lent = [entry for entry in ours if not _is_standard_library(entry)]
    probe = subprocess.run([program, "-I", "-c", _PROBE, *lent], capture_output=True, text=True)
    try:
        executable, prefixes, path, (major, minor) = json.loads(probe.stdout)
    except (ValueError, TypeError):
        said = probe.stderr.strip().rpartition("\n")[2]
        remedy = f"; run {program} -m pip install msgspec" if "msgspec" in said else ""
        raise BotNotLoaded(
            f"--python: {name} cannot run bots: {said or 'it is not Python'}{remedy}"
        ) from None
    return Interpreter(executable, prefixes, path, lent, (major, minor))


def _is_standard_library(entry: str) -> bool:
    packages = Path(entry).name in ("site-packages", "dist-packages")
    return not packages and (entry.endswith(".zip") or Path(entry).is_relative_to(Path(os.__file__).parent))
