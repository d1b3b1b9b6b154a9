"""What one shipped list says about a mask: which of its words fit, and which letters go together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from turnhall.games.hangman.words import ALPHABETS, WORDS

EDGE = " "
HIDDEN = "_"

_HARD_WORDS = 40
_SMOOTHING = 25
"""A list is a small sample, so each context starts with this many sightings of the average letter."""


class Lexicon:
    """An index of one language's words. A set of them is an integer with a bit for each, for speed."""

    def __init__(self, words: Sequence[str], alphabet: str) -> None:
        self.words = words
        self.of_length: defaultdict[int, int] = defaultdict(int)
        self.having: defaultdict[str, int] = defaultdict(int)
        self.having_at: defaultdict[tuple[int, str], int] = defaultdict(int)
        for index, word in enumerate(map(str.lower, words)):
            self.of_length[len(word)] |= 1 << index
            for position, letter in enumerate(word):
                self.having[letter] |= 1 << index
                self.having_at[position, letter] |= 1 << index

        text = EDGE + EDGE.join(words).lower() + EDGE
        seen = Counter(text.replace(EDGE, "") + alphabet)
        self.share = {letter: seen[letter] / seen.total() for letter in alphabet}
        self.pairs = Counter(pairwise(text))
        self._weights: dict[tuple[str, str], dict[str, float]] = {}

        # These cost the most misses to someone who tries the commonest letters first.
        order = {letter: place for place, (letter, _) in enumerate(seen.most_common())}
        by_misses = sorted(words, key=lambda w: len(set(w.lower())) - max(map(order.__getitem__, w.lower())))
        self.hard_words = by_misses[:_HARD_WORDS]

    def fitting(self, pattern: Sequence[str], guessed: Sequence[str]) -> int:
        """The set of words that could lie under one word's mask."""
        words = self.of_length.get(len(pattern), 0)
        for position, shown in enumerate(pattern):
            if not words:
                break
            if shown == HIDDEN:
                for letter in guessed:
                    words &= ~self.having_at.get((position, letter), 0)
            else:
                words &= self.having_at.get((position, shown), 0)
        return words

    def words_in(self, chosen: int) -> list[str]:
        return [word for word, bit in zip(self.words, f"{chosen:b}"[::-1], strict=False) if bit == "1"]

    def between(self, left: str, right: str) -> dict[str, float]:
        """Each letter's weight between two neighbours. One outside the alphabet says nothing."""
        left, right = (side if side in self.share or side == EDGE else HIDDEN for side in (left, right))
        if (left, right) not in self._weights:
            self._weights[left, right] = {
                letter: (self.pairs[left, letter] + _SMOOTHING * share)
                * (self.pairs[letter, right] + _SMOOTHING * share)
                / share
                for letter, share in self.share.items()
            }
        return self._weights[left, right]


@cache
def lexicon(language: str) -> Lexicon:
    return Lexicon(WORDS[language], ALPHABETS[language])
