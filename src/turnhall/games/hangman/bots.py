"""The house bots. Both set a word of the shipped list, and neither repeats a letter."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from turnhall import Turn
from turnhall.games.hangman.letters import as_letter
from turnhall.games.hangman.lexicon import EDGE, HIDDEN, Lexicon, lexicon
from turnhall.games.hangman.words import WORDS, other_letters

_TRUST = 0.6
"""How far a listed word that fits is believed, since the secret may come from anywhere."""


def at_random(turn: Turn) -> str:
    if turn.kind == "secret":
        return turn.rng.choice(WORDS[turn.options["language"]])
    return turn.rng.choice(turn.moves) if turn.moves else next(other_letters(turn.view["guessed"]))


def strong(turn: Turn) -> str:
    """Sets a hard word, and guesses the letter that is least likely to miss."""
    known = lexicon(turn.options["language"])
    if turn.kind == "secret":
        return turn.rng.choice(known.hard_words)
    if not turn.moves:
        return at_random(turn)
    line = [HIDDEN if shown is None else as_letter(shown) or EDGE for shown in turn.view["mask"]]
    listed = _misses_by_list(known, line, turn.moves, turn.view["guessed"])
    spelled = _misses_by_neighbours(known, line, turn.moves)
    risks = [_TRUST * one + (1 - _TRUST) * other for one, other in zip(listed, spelled, strict=True)]
    letter: str = turn.moves[risks.index(min(risks))]
    return letter


def _misses_by_list(
    known: Lexicon, line: Sequence[str], letters: Sequence[str], guessed: Sequence[str]
) -> list[float]:
    """For each letter, the chance that it is in none of the words, judged by the listed words that fit."""
    misses = [1.0] * len(letters)
    patterns = Counter(tuple(run) for gap, run in groupby(line, EDGE.__eq__) if not gap)
    for pattern, times in patterns.items():
        if HIDDEN in pattern and (fitting := known.fitting(pattern, guessed)):
            for index, letter in enumerate(letters):
                lacking = fitting & ~known.having[letter]
                misses[index] *= (lacking.bit_count() / fitting.bit_count()) ** times
    return misses


def _misses_by_neighbours(known: Lexicon, line: Sequence[str], letters: Sequence[str]) -> list[float]:
    """For each letter, the chance that it fills no gap, judged by what stands on either side of each."""
    misses = [1.0] * len(letters)
    around = zip([EDGE, *line], line, [*line[1:], EDGE], strict=False)
    gaps = Counter((left, right) for left, shown, right in around if shown == HIDDEN)
    for (left, right), times in gaps.items():
        weights = list(map(known.between(left, right).__getitem__, letters))
        total = sum(weights)
        misses = [miss * (1 - weight / total) ** times for miss, weight in zip(misses, weights, strict=True)]
    return misses
