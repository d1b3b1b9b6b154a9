"""Moves as actions and views as observations, alike in every environment and in a policy's bot."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from turnhall.engine.forms import Between
from turnhall.engine.game import GameType

Observation = dict[str, Any]
"""It has the features as `observation`, and a 1 for each legal action in `action_mask`."""

_key = msgspec.json.Encoder(order="sorted").encode


class Encoding:
    """A game's Numbering for one table, in NumPy's terms."""

    def __init__(self, rules: GameType, options: Mapping[str, Any], seats: int) -> None:
        if rules.numbering is None:
            raise ValueError(f"{rules.name} has no numbering of its moves")
        self._numbering = rules.numbering(options, seats)
        self.moves: list[Any] = msgspec.json.decode(msgspec.json.encode(list(self._numbering.moves())))
        self._actions = {_key(move): action for action, move in enumerate(self.moves)}

    def observe(
        self, view: Any, events: Sequence[Any], seat: int, legal: Iterable[Any], forms: Sequence[Any] = ()
    ) -> Observation:
        """Of described moves, the actions are those numbers of a range that the numbering has."""
        mask = np.zeros(len(self.moves), np.int8)
        mask[[self._actions[_key(move)] for move in legal]] = 1
        for schema in (form["schema"] for form in forms if "examples" not in form):
            between = Between(schema["minimum"], schema["maximum"], schema.get("multipleOf", 1))
            mask[[action for action, move in enumerate(self.moves) if between.fits(move)]] = 1
        if forms and not mask.any():
            raise ValueError(
                "no action is legal: the prompt lists no move, and the numbering has none in its ranges"
            )
        features = self._numbering.features(view, events, seat)
        return {"observation": np.array(features, np.float32), "action_mask": mask}

    def move(self, action: Any) -> Any:
        if action not in range(len(self.moves)):
            raise ValueError(f"an action is from 0 up to {len(self.moves) - 1}, not {action}")
        return self.moves[int(action)]
