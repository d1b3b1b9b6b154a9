"""What a page is told of a game, by a server or by a tournament's report."""

import inspect
from functools import cache
from typing import Any

import msgspec

from turnhall.catalog import board_folder
from turnhall.engine.game import Game, GameType, house_levels
from turnhall.engine.options import options_schema


class GameInfo(msgspec.Struct):
    """An installed game, as the browser needs to know it."""

    name: str
    title: str
    version: int
    min_seats: int
    max_seats: int
    usual_seats: int
    bots: list[str]
    options: dict[str, Any]
    """A JSON Schema."""
    contest_options: dict[str, Any]
    board: bool
    """Whether it has a board of its own for the browser."""
    folder: str
    """Where under /boards that is."""
    secret_timing: bool
    teams: bool = False
    """Whether teams play against each other, at least with some options and tables."""
    cooperative: bool = False


def has_rival_teams(rules: GameType) -> bool:
    own, default = (inspect.getattr_static(kind, "seat_teams") for kind in (rules, Game))
    return own is not default and not rules.cooperative


@cache
def game_info(rules: GameType, key: str) -> GameInfo:
    return GameInfo(
        name=rules.name,
        title=rules.title or rules.name,
        version=rules.version,
        min_seats=rules.min_seats,
        max_seats=rules.max_seats,
        usual_seats=rules.usual_seats,
        bots=house_levels(rules),
        options=options_schema(rules.options_type),
        contest_options=dict(rules.contest_options),
        board=board_folder(rules) is not None,
        folder=key,
        secret_timing=rules.secret_timing,
        teams=has_rival_teams(rules),
        cooperative=rules.cooperative,
    )
