"""A game's whole state as bytes, to tell whether two states differ."""

import io
import pickle
from types import FunctionType

from turnhall.engine.game import AnyGame


class _AnyPickler(pickle.Pickler):
    """Pickles any game's state, so that two states can be compared as bytes."""

    left_out: frozenset[int] = frozenset()
    """The ids of objects that do not count."""

    def persistent_id(self, value: object) -> int | None:
        """Write a function or class as its id.

        Lambdas and local classes cannot be pickled, and hold no state.
        """
        if id(value) in self.left_out:
            return 0
        return id(value) if isinstance(value, FunctionType | type) else None


def snapshot(game: AnyGame) -> bytes:
    """For comparing one game before and after something."""
    stage = game._stage
    state = {name: value for name, value in vars(game).items() if value is not stage}
    pickled = io.BytesIO()
    _AnyPickler(pickled).dump((state, len(stage.events), stage.asked, list(stage.prompts), stage.finished))
    return pickled.getvalue()


def position(game: AnyGame, by_value: bool = True) -> bytes:
    """For comparing two games. It leaves out their randomness and their prompts."""
    pickler = _AnyPickler(pickled := io.BytesIO())
    pickler.left_out = frozenset(map(id, (game, game.rng, game._stage)))
    pickler.fast = by_value  # Otherwise it would matter whether two equal texts are one object.
    try:
        pickler.dump(sorted(vars(game).items()))
    except (RecursionError, ValueError):  # The state has a cycle.
        if not by_value:
            raise
        return position(game, by_value=False)
    return pickled.getvalue()
