"""Loads the bot that a command line names."""

import importlib.util
import os
import shlex
import shutil
import sys
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import ModuleType

from turnhall.catalog import installed_games
from turnhall.client.child import LATE_SECONDS, Child
from turnhall.engine.bots import Bot, random_bot
from turnhall.engine.offline import house_bots

_installed_games = cache(installed_games)


class BotNotLoaded(Exception):
    """A bot cannot be loaded, and the message says why. If the bot's own code failed, that is the cause."""


def load_bot(spec: str, *, online: bool = True) -> Mapping[str, Bot]:
    """The bot for each game, given `house:LEVEL`, `exec:COMMAND` or a Python file.

    Online the server keeps the time, so a command that is merely late is waited for. Its process ends
    with this one at the latest.
    """
    if spec.startswith("house:"):
        return _HouseBots(spec.removeprefix("house:"))
    if spec.startswith("exec:"):
        bot = Child(_command(spec), LATE_SECONDS if online else 0.0).bot
    else:
        bot = import_bot(spec)
    return defaultdict(lambda: bot)


def load_apart(spec: str, game: str) -> Bot | Child:
    """Load a bot for offline play among strangers, so that none of its code runs in this process."""
    return load_bot(spec)[game] if spec.startswith("house:") else Child(_command(spec))


def import_bot(spec: str) -> Bot:
    """The file's function `play`, or else its one class with such a method."""
    module = _import(_python_file(spec))
    if callable(function := getattr(module, "play", None)):
        bot: Bot = function
        return bot
    own = [v for v in vars(module).values() if isinstance(v, type) and v.__module__ == module.__name__]
    players = [kind for kind in own if callable(getattr(kind, "play", None))]
    leaves = {kind for kind in players if not kind.__subclasses__()}
    if len(leaves) != 1:
        raise BotNotLoaded(f"{spec} must define a function play(turn), or one class with such a method")
    return leaves.pop()


def _python_file(spec: str) -> Path:
    path = Path(spec)
    if path.suffix != ".py" or not path.is_file():
        raise BotNotLoaded(
            f"{spec!r} is not house:random, house:strong, exec:COMMAND or an existing .py file"
        )
    return path.resolve()


def _command(spec: str) -> list[str]:
    if os.name != "posix":
        raise BotNotLoaded(f"{spec!r} needs a child process, and that needs Linux, macOS or WSL")
    if not spec.startswith("exec:"):
        # Without -P, somebody's random.py in the working directory would break every other bot.
        return [sys.executable, "-P", "-m", "turnhall.client.child_main", str(_python_file(spec))]
    try:
        command = shlex.split(spec.removeprefix("exec:"))
    except ValueError as error:
        raise BotNotLoaded(f"{spec!r} is not a command: {str(error).lower()}") from None
    if not command:
        raise BotNotLoaded("exec: needs a command, as in 'exec:node bot.js'")
    if shutil.which(command[0]) is None:
        raise BotNotLoaded(f"{spec!r}: there is no executable program {command[0]!r}")
    return command


class _HouseBots(dict[str, Bot]):
    """The house bots of one level, by game."""

    def __init__(self, level: str) -> None:
        by_game = {name: house_bots(rules) for name, rules in _installed_games().items()}
        levels = sorted({"random"}.union(*by_game.values()))
        if level not in levels:
            raise BotNotLoaded(f"there is no house bot {level!r}; there are: {', '.join(levels)}")
        super().__init__({name: bots[level] for name, bots in by_game.items() if level in bots})
        self._level = level

    def __missing__(self, game: str) -> Bot:
        if self._level != "random":  # The random bot needs no rules, so it plays any server's game.
            raise BotNotLoaded(f"no house bot {self._level!r} is installed here for {game}")
        return random_bot


def _import(path: Path) -> ModuleType:
    """Each load is its own module, so two copies of one file share no globals."""
    spec = importlib.util.spec_from_file_location(f"turnhall_bot_{len(sys.modules)}", path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))  # Like a script, it may import the files beside it.
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise BotNotLoaded(f"{path.name} failed as it was loaded") from error
    return module
