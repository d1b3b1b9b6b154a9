"""The pairings that could not begin when they were tried."""

from collections.abc import Iterator, Sequence
from itertools import compress
from operator import not_


class Waiting:
    def __init__(self, entrants: int) -> None:
        self._opponents: list[dict[int, int]] = [{} for _ in range(entrants)]
        """By entrant: their pairings in order of play, each with an opponent that it waits for."""
        self._busy: set[int] = set()

    def add(self, pairing: int, entrants: Sequence[int], awaited: int) -> None:
        for seat, entrant in enumerate(entrants):
            self._opponents[entrant][pairing] = entrants[seat - 1] if entrant == awaited else awaited

    def discard(self, pairing: int, entrants: Sequence[int]) -> None:
        for entrant in entrants:
            self._opponents[entrant].pop(pairing, None)

    def has_any(self, entrant: int) -> bool:
        return bool(self._opponents[entrant])

    def note_busy(self, entrant: int) -> None:
        """Their opponents pass over them until they are `freed`."""
        self._busy.add(entrant)

    def freed(self, entrant: int) -> Iterator[int]:
        """The entrant's pairings that are worth trying again."""
        self._busy.discard(entrant)
        own = self._opponents[entrant].copy()
        # In C, as a large round robin has hundreds, nearly all with a busy opponent.
        return compress(own, map(not_, map(self._busy.__contains__, own.values())))
