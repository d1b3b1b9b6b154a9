"""A game's rules in words, as a language model is told them."""

import inspect
import sys

from turnhall.engine.game import Game, GameType


def rules_text(rules: GameType) -> str:
    """The docstring of the game's class, or else of its module. A variant without one has its parent's."""
    kinds = [kind for kind in rules.__mro__ if issubclass(kind, Game) and kind is not Game]
    texts = [*(kind.__doc__ for kind in kinds), *(sys.modules[kind.__module__].__doc__ for kind in kinds)]
    return inspect.cleandoc(next(filter(None, texts), ""))
