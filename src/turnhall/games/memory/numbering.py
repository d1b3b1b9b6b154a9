"""Memory for learning agents."""

from collections.abc import Mapping, Sequence
from typing import Any

from turnhall import Numbering


class MemoryNumbering(Numbering):
    """Numbers Memory's moves and views."""

    def moves(self) -> Sequence[int]:
        return range(self.options["side"] ** 2)

    def features(self, view: Any, events: Sequence[Mapping[str, Any]], seat: int) -> list[float]:
        """The features are the board, each tile's value if it has ever been seen or else 0, and the scores
        from one's own on.
        """
        seen = {event["tile"]: event["value"] for event in events if event["type"] == "flipped"}
        scores = view["scores"]
        return [*view["board"], *(seen.get(tile, 0) for tile in self.moves()), *scores[seat:], *scores[:seat]]
