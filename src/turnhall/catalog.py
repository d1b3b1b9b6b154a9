"""The installed games, found through the entry-point group `turnhall.games`."""

import inspect
import logging
from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from turnhall.engine.errors import Code, Refused
from turnhall.engine.game import Game, GameType
from turnhall.engine.options import options_schema

log = logging.getLogger(__name__)


def installed_games() -> dict[str, GameType]:
    """Every game that loads. One that does not is reported by name and left out."""
    games = {}
    for entry in sorted(entry_points(group="turnhall.games"), key=lambda entry: entry.name):
        try:
            games[entry.name] = _load(entry)
        except Exception:
            log.exception("The game %s (%s) could not be loaded", entry.name, entry.value)
    return games


def _load(entry: EntryPoint) -> GameType:
    rules = entry.load()
    if not (isinstance(rules, type) and issubclass(rules, Game)):
        raise TypeError("the entry point must name a subclass of turnhall.Game")
    if rules.name != entry.name:
        raise ValueError(f"the game calls itself {rules.name!r}, but its entry point is {entry.name!r}")
    rules.options_type()  # every option needs a default
    options_schema(rules.options_type)
    return rules


def board_folder(rules: GameType) -> Path | None:
    """A game's browser board is the folder `board` beside the file of its class."""
    folder = Path(inspect.getfile(rules)).parent / "board"
    return folder if (folder / "board.js").is_file() else None


def find_game(games: Mapping[str, GameType], name: str) -> GameType:
    if name not in games:
        raise Refused(Code.NO_SUCH_GAME, f"there is no game {name!r:.40}; there are: {', '.join(games)}")
    return games[name]
