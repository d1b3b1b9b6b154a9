"""Memory for learning agents."""

from collections.abc import Mapping, Sequence
from typing import Any

from turnhall import Numbering


class MemoryNumbering(Numbering):
    def moves(self) -> Sequence[int]:
        return range(self.options["side"] ** 2)

    def features(self, view: Any, events: Sequence[Mapping[str, Any]], seat: int) -> list[float]:
        """The board; each tile's value if it has ever been seen, or 0; and the scores, one's own first."""
        seen = {event["tile"]: event["value"] for event in events if event["type"] == "flipped"}
        scores = view["scores"]
        return [*view["board"], *(seen.get(tile, 0) for tile in self.moves()), *scores[seat:], *scores[:seat]]
