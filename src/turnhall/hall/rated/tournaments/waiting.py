"""The pairings that could not begin when they were tried."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress


class Waiting:
    """Finds the few pairings that are worth trying when an entrant becomes free."""

    def __init__(self, entrants: int) -> None:
        self._pairings: list[dict[int, Sequence[int]]] = [{} for _ in range(entrants)]
        """For each entrant, their waiting pairings in order of play, each with all who are in it."""
        self._busy: set[int] = set()

    def add(self, pairing: int, entrants: Sequence[int]) -> None:
        for entrant in entrants:
            self._pairings[entrant][pairing] = entrants

    def discard(self, pairing: int, entrants: Sequence[int]) -> None:
        for entrant in entrants:
            self._pairings[entrant].pop(pairing, None)

    def has_any(self, entrant: int) -> bool:
        return bool(self._pairings[entrant])

    def of(self, entrant: int) -> Iterable[int]:
        return self._pairings[entrant].keys()

    def note_busy(self, entrant: int) -> None:
        """A busy entrant's opponents pass over them until they are `freed`."""
        self._busy.add(entrant)

    def freed(self, entrant: int) -> Iterator[int]:
        """The entrant's pairings that are worth trying again."""
        self._busy.discard(entrant)
        own = self._pairings[entrant].copy()
        # A large round robin has hundreds, nearly all with a busy opponent, so they are filtered in C.
        return compress(own, map(self._busy.isdisjoint, own.values()))
