"""The installed games, found through the entry-point group `turnhall.games`.

The entry point with a game's name gives the rules for new matches. One called NAME-vN keeps version N
installed beside it, for the matches that began with that version.
"""

import inspect
import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, TypeVar

from turnhall.engine.errors import GAME_ERRORS, Code, GameFault, Refused, RulesChanged
from turnhall.engine.game import Game, GameType
from turnhall.engine.options import options_schema

T = TypeVar("T")

log = logging.getLogger(__name__)


class Catalog(NamedTuple):
    """The rules that could be loaded."""

    games: Mapping[str, GameType]
    """The rules for new matches, by the game's name."""
    older: Mapping[str, GameType]
    """The other versions, by `versioned_name`."""

    def version_of(self, game: str, version: int) -> GameType | None:
        current = self.games.get(game)
        if current and current.version == version:
            return current
        return self.older.get(versioned_name(game, version))

    def rules_for(self, game: str, version: int | None) -> GameType:
        """The version with which something began, or else the one for new matches. Raises RulesChanged."""
        if rules := (self.games.get(game) if version is None else self.version_of(game, version)):
            return rules
        if version is None or game not in self.games:
            raise RulesChanged.missing(game)
        raise RulesChanged.to_version(game, version, self.games[game].version)


def versioned_name(game: str, version: int) -> str:
    return f"{game}-v{version}"


def load_catalog() -> Catalog:
    """Load every installed game. One that does not load is logged by name and left out."""
    games: dict[str, GameType] = {}
    every_version = {}
    for entry in _entries():
        try:
            rules = _load(entry)
        except GAME_ERRORS:
            log.exception("The game %s (%s) could not be loaded", entry.name, entry.value)
            continue
        every_version[versioned_name(rules.name, rules.version)] = rules
        # Two packages may each offer a version under the game's plain name.
        if entry.name == rules.name and rules.version >= games.get(rules.name, rules).version:
            games[rules.name] = rules
    older = {name: rules for name, rules in every_version.items() if games.get(rules.name) is not rules}
    return Catalog(games, older)


def installed_games() -> dict[str, GameType]:
    return dict(load_catalog().games)


def entry_for(name: str) -> EntryPoint | None:
    return next(iter(entry_points(group="turnhall.games", name=name)), None)


def load_game(name: str, version: int | None = None) -> GameType:
    """Load one game alone: this version if it is installed, or else the one for new matches.

    If it does not load, the GameFault's cause says why.
    """
    older = entry_for(versioned_name(name, version)) if version is not None else None
    found = []
    for entry in [older] if older else _entries_named(name):
        try:
            found.append(_load(entry))
        except GAME_ERRORS as error:
            raise GameFault(f"the game {entry.name} ({entry.value}) could not be loaded") from error
    return max(found, key=lambda rules: (rules.version == version, rules.version))


@dataclass(frozen=True)
class RulesLoader:
    """For `turn.imagine()`. A bot that never calls that needs no rules installed, and loads none."""

    name: str
    version: int | None = None

    def __call__(self) -> GameType:
        return _load_for_bot(self.name, self.version)


@cache
def _load_for_bot(name: str, version: int | None) -> GameType:
    if entry_for(name) is None:
        raise LookupError(f"a bot can imagine {name} only where that game is installed, and here it is not")
    rules = load_game(name, version)
    if version not in (None, rules.version):
        raise LookupError(f"the match is played by version {version} of {name}, which is not installed here")
    return rules


def source_of(name: str) -> Path:
    """Find the game's top-level package or module, without running it."""
    spec = find_spec(_entries_named(name)[0].module.partition(".")[0])
    if spec is None or spec.origin is None:
        raise GameFault(f"the source of {name} cannot be found; install it with `pip install -e`")
    return Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)


def _entries() -> Iterable[EntryPoint]:
    return sorted(entry_points(group="turnhall.games"), key=lambda entry: entry.name)


def _entries_named(name: str) -> list[EntryPoint]:
    """If there are none, the refusal lists the installed games, without their older versions."""
    by_name: dict[str, list[EntryPoint]] = {}
    for entry in _entries():
        game, _, version = entry.name.rpartition("-v")
        is_older_version = version.isdecimal() and game in by_name
        if entry.name == name or not is_older_version:
            by_name.setdefault(entry.name, []).append(entry)
    return find_game(by_name, name)


def _load(entry: EntryPoint) -> GameType:
    rules = entry.load()
    if not (isinstance(rules, type) and issubclass(rules, Game)):
        raise TypeError("the entry point must name a subclass of turnhall.Game")
    if entry.name not in (rules.name, older := versioned_name(rules.name, rules.version)):
        raise ValueError(
            f"the game calls itself {rules.name!r}, but its entry point is {entry.name!r}; "
            f"give that its name, or {older!r} if these are older rules"
        )
    rules.options_type()  # This raises unless every option has a default.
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
