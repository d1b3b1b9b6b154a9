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
    written = io.BytesIO()
    _AnyPickler(written).dump((state, len(stage.events), stage.asked, list(stage.prompts), stage.finished))
    return written.getvalue()


def position(game: AnyGame) -> bytes:
    """For comparing two games. It leaves out their randomness and their prompts."""
    return pickled(sorted(vars(game).items()), (game, game.rng, game._stage))


def pickled(value: object, left_out: tuple[object, ...] = (), by_value: bool = True) -> bytes:
    pickler = _AnyPickler(written := io.BytesIO())
    pickler.left_out = frozenset(map(id, left_out))
    pickler.fast = by_value  # Otherwise it would matter whether two equal texts are one object.
    try:
        pickler.dump(value)
    except (RecursionError, ValueError):  # The value has a cycle.
        if not by_value:
            raise
        return pickled(value, left_out, by_value=False)
    return written.getvalue()
