"""The bots that come with a game: its own, and the two that Turnhall supplies."""

from collections.abc import Collection, Mapping

from turnhall.engine.bots import Bot, random_bot
from turnhall.engine.game import GameType, house_levels
from turnhall.search import Search


def house_bots(rules: GameType) -> Mapping[str, Bot]:
    bots: dict[str, Bot] = {"random": random_bot, "search": Search, **rules.bots}
    return {level: bots[level] for level in house_levels(rules)}


def check_level(level: str, levels: Collection[str], error: type[Exception]) -> None:
    if level not in levels:
        raise error(f"there is no house bot {level!r}; there are: {', '.join(sorted(levels))}")
