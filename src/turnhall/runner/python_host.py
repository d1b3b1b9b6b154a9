"""The program that runs a Python bot, in the bot's own process.

It is run as a script, since the hand-ins' Python need not have Turnhall installed. Its one argument is JSON:

- `file`: the bot's file.
- `own_folder`: whether the file's whole folder belongs to the bot.
- `rules`: where the game's class is, if the game is known yet.
- `lent`: folders of the runner's own Python, for the packages that this one lacks.
"""

import importlib.util
import json
import os
import sys
from io import FileIO, TextIOWrapper
from typing import Any


def _take_channel() -> tuple[int, int]:
    """Afterwards all that the bot prints, even from C or a subprocess, goes to standard error."""
    channel = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    raw = FileIO(2, "w", closefd=False)  # A buffer would keep half a line for a later match, or lose it.
    sys.stdout = sys.stderr = TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)
    return channel


def _import_turnhall(lent: list[str]) -> None:
    """Import the copy that this file is part of, whichever other one is installed."""
    sys.path += [folder for folder in lent if folder not in sys.path]
    start = __file__.removesuffix(f"runner{os.sep}python_host.py") + "__init__.py"
    spec = importlib.util.spec_from_file_location("turnhall", start)
    assert spec is not None
    assert spec.loader is not None
    sys.modules["turnhall"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)


def main(settings: dict[str, Any]) -> None:
    channel = _take_channel()
    _import_turnhall(settings.pop("lent"))
    from turnhall.runner.python_bots import serve

    serve(*channel, **settings)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
