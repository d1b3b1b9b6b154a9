"""The installed games, found through the entry-point group `turnhall.games`."""

import inspect
import logging
from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from turnhall.engine.errors import Code, GameFault, Refused
from turnhall.engine.game import Game, GameType
from turnhall.engine.options import options_schema

T = TypeVar("T")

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


def entry_for(name: str) -> EntryPoint | None:
    return next(iter(entry_points(group="turnhall.games", name=name)), None)


def load_game(name: str) -> GameType:
    """One game alone. If it does not load, the GameFault's cause says why."""
    entry = _known_entry(name)
    try:
        return _load(entry)
    except Exception as error:
        raise GameFault(f"the game {name} ({entry.value}) could not be loaded") from error


def source_of(name: str) -> Path:
    """The game's top-level package or module, found without running it."""
    spec = find_spec(_known_entry(name).module.partition(".")[0])
    if spec is None or spec.origin is None:
        raise GameFault(f"the source of {name} cannot be found; install it with `pip install -e`")
    return Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)


def _known_entry(name: str) -> EntryPoint:
    return find_game({entry.name: entry for entry in entry_points(group="turnhall.games")}, name)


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


def find_game(games: Mapping[str, T], name: str) -> T:
    if name not in games:
        raise Refused(
            Code.NO_SUCH_GAME, f"there is no game {name!r:.40}; there are: {', '.join(sorted(games))}"
        )
    return games[name]
