"""Moves as numbers and views as lists of numbers, for learning agents. A game needs none to be played."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any


class Numbering(ABC):
    """A game subclasses this to say how its moves and views are turned into numbers."""

    def __init__(self, options: Mapping[str, Any], seats: int) -> None:
        self.options = options
        self.seats = seats

    @abstractmethod
    def moves(self) -> Sequence[Any]:
        """Every move that a prompt could list, once each. A move's position is its number."""

    @abstractmethod
    def features(self, view: Any, events: Sequence[Mapping[str, Any]], seat: int) -> Sequence[float]:
        """One seat's view, always at the same length. `events` are all that the seat has seen."""
