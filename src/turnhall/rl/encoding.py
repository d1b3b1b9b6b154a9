"""Moves as actions and views as observations, alike in every environment and in a policy's bot."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from turnhall.engine.forms import Between
from turnhall.engine.game import GameType
from turnhall.engine.updates import as_plain

Observation = dict[str, Any]
"""It has the features as `observation`, and a 1 for each legal action in `action_mask`."""

_key = msgspec.json.Encoder(order="sorted").encode


class Encoding:
    """A game's Numbering for one table, in NumPy's terms."""

    def __init__(self, rules: GameType, options: Mapping[str, Any], seats: int) -> None:
        if rules.numbering is None:
            raise ValueError(f"{rules.name} has no numbering of its moves")
        self._numbering = rules.numbering(options, seats)
        self.moves: list[Any] = as_plain(list(self._numbering.moves()))
        self._actions = {_key(move): action for action, move in enumerate(self.moves)}

    def observe(
        self, view: Any, events: Sequence[Any], seat: int, mask: NDArray[np.int8] | None
    ) -> Observation:
        """`mask` is None for a seat that is not asked."""
        features = np.array(self._numbering.features(view, events, seat), np.float32)
        return {"observation": features, "action_mask": self._no_actions() if mask is None else mask}

    def mask(self, listed: Iterable[Any], forms: Sequence[Any]) -> NDArray[np.int8]:
        """The legal actions of a prompt: its listed moves, and the numbered values of its ranges."""
        mask = self._no_actions()
        try:
            actions = [self._actions[_key(move)] for move in listed]
        except KeyError as missing:
            raise ValueError(f"the numbering lacks the legal move {missing.args[0].decode()}") from None
        for schema in (form["schema"] for form in forms if "examples" not in form):
            between = Between(schema["minimum"], schema["maximum"], schema.get("multipleOf", 1))
            actions += [action for action, move in enumerate(self.moves) if between.fits(move)]
        if not actions:
            raise ValueError(
                "no action is legal: the prompt lists no move, and the numbering has none in its ranges"
            )
        mask[actions] = 1
        return mask

    def _no_actions(self) -> NDArray[np.int8]:
        return np.zeros(len(self.moves), np.int8)

    def checked(self, action: Any) -> int:
        # `in range` would compare a NumPy number with every action in turn.
        if action is None or not 0 <= action < len(self.moves) or action != int(action):
            raise ValueError(f"an action is from 0 up to {len(self.moves) - 1}, not {action}")
        return int(action)

    def move(self, action: Any) -> Any:
        return self.moves[self.checked(action)]
