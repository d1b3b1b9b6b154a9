"""Seeded randomness that is the same on every Python and cannot be predicted without the seed.

Stored matches replay through this stream, so what a method draws from it must never change.
"""

import struct
from collections.abc import Iterable, MutableSequence, Sequence
from hashlib import shake_256
from typing import Any, TypeVar

T = TypeVar("T")

_BLOCK_WORDS = 32


class Rng:
    """A stream of little-endian 64-bit words: SHAKE-256 of the seed and a block counter."""

    __slots__ = ("_blocks", "_seed", "_wanted", "_words")

    def __init__(self, seed: str) -> None:
        self._seed = seed
        self._blocks = 0
        self._wanted = _BLOCK_WORDS
        self._words: list[int] = []

    def copy(self) -> "Rng":
        """A stream that goes on just as this one will."""
        twin = Rng(self._seed)
        twin._blocks, twin._wanted, twin._words = self._blocks, self._wanted, self._words.copy()
        return twin

    @property
    def seed(self) -> str:
        """The seed with which another process can draw this stream from its start."""
        return self._seed

    def fork(self, label: str) -> "Rng":
        """An independent stream, from which this one cannot be worked out."""
        return Rng(self.seed_for(label))

    def seed_for(self, label: str) -> str:
        """A 256-bit seed that depends only on this stream's seed and the label."""
        return shake_256(f"fork:{label}:{self._seed}".encode()).hexdigest(32)

    def below(self, limit: int) -> int:
        """An integer from 0 to limit - 1. The modulo's bias is under limit / 2**64."""
        if limit < 1:
            raise ValueError("cannot draw from an empty range")
        return (self._words or self._refill()).pop() % limit

    def _refill(self) -> list[int]:
        block = shake_256(f"block:{self._blocks}:{self._seed}".encode()).digest(8 * self._wanted)
        words = self._words = list(struct.unpack(f"<{self._wanted}Q", block))
        self._blocks, self._wanted = self._blocks + 1, _BLOCK_WORDS
        return words

    def rest(self) -> None:
        """Free the block's unused words. They are made again if needed, so the stream stays the same."""
        if self._words:
            self._blocks, self._wanted, self._words = self._blocks - 1, len(self._words), []

    def random(self) -> float:
        """A number from 0 up to, but not including, 1."""
        return self.below(2**53) / 2**53

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffle(self, items: MutableSequence[Any]) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = (self._words or self._refill()).pop() % (last + 1)
            items[last], items[other] = items[other], items[last]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        copy = list(items)
        self.shuffle(copy)
        return copy
