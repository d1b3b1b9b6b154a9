"""The bots that come with a game: its own, and the two that Turnhall supplies."""

from collections.abc import Mapping

from turnhall.engine.bots import Bot, random_bot
from turnhall.engine.game import GameType, house_levels
from turnhall.search import Search


def house_bots(rules: GameType) -> Mapping[str, Bot]:
    bots: dict[str, Bot] = {"random": random_bot, "search": Search, **rules.bots}
    return {level: bots[level] for level in house_levels(rules)}
