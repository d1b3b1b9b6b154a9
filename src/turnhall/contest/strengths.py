"""Estimates how strong each entrant is, and how far off that may be.

In a gauntlet, strength is the share of leg points. Elsewhere it is the log-odds of the Bradley-Terry model,
which allows for whom an entrant has met, and how often. Errors are Wilson's score intervals. Unlike
standard errors, those stay useful for an entrant who has won or lost every leg, as bots often do.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, repeat
from math import exp, hypot, inf, log, sqrt
from operator import add, mul, truediv
from typing import NamedTuple, Protocol

from turnhall.contest.meetings import DUEL, Meetings
from turnhall.contest.tables import divided

Z_95 = 1.96

_PRIOR_LEGS = 1.0
"""Everybody has drawn this many legs with an imagined entrant, so a clean sheet has a finite strength."""
_TOLERANCE = 2e-4
_MOST_STEPS = 300
_DAMPING = 0.6
"""Everybody moves at once, so with whole steps two who meet only each other would swap places for ever."""
_MOST_OPPONENTS = 128
"""With more than this on average, opponents of like strength are taken together, in `_BANDS` bands."""
_BANDS = 32
_BANDINGS = 3
"""How often the bands are formed, each time from the last fit."""


def wilson_interval(share: float, legs: float, z: float = Z_95) -> tuple[float, float]:
    if not legs:
        return 0.0, 1.0
    doubt = z**2 / legs
    centre = (share + doubt / 2) / (1 + doubt)
    reach = sqrt(doubt * share * (1 - share) + doubt**2 / 4) / (1 + doubt)
    return max(0.0, centre - reach), min(1.0, centre + reach)


def _corrected_interval(share: float, legs: float, z: float) -> tuple[float, float]:
    """Wins come whole, so a few look surer than they are. As Yates does, this gives half a win to doubt."""
    slack = 0.5 / legs if legs else 0
    low = wilson_interval(share - slack, legs, z)[0] if share > slack else 0.0
    return low, wilson_interval(share + slack, legs, z)[1] if share + slack < 1 else 1.0


class Estimate(Protocol):
    """One entrant's strength."""

    @property
    def value(self) -> float: ...

    def errors(self, z: float) -> tuple[float, float]:
        """Return how much lower and how much higher the truth may be, at `z` standard deviations."""


@dataclass(frozen=True, slots=True)
class Share:
    """A share of the leg points. In a gauntlet, it is the mean of one part for each baseline."""

    value: float
    parts: list[tuple[float, float]]
    """Each is a share, and the number of duels that it rests on."""

    def errors(self, z: float) -> tuple[float, float]:
        ends = [(share, *_corrected_interval(share, legs, z)) for share, legs in self.parts]
        down, up = hypot(*(own - low for own, low, _ in ends)), hypot(*(high - own for own, _, high in ends))
        return down / len(ends), up / len(ends)


@dataclass(frozen=True, slots=True)
class LogOdds:
    """A Bradley-Terry strength.

    Its errors are those of `legs` duels that are each won with `chance`. These two are chosen so that the
    number of wins has the variance and the skew that it has against the entrant's real opponents.
    """

    value: float
    chance: float
    legs: float

    def errors(self, z: float) -> tuple[float, float]:
        low, high = _corrected_interval(self.chance, self.legs, z)
        return _logit(self.chance) - _logit(low), _logit(high) - _logit(self.chance)


def baseline_shares(meetings: Meetings, field: Sequence[int], baselines: Sequence[int]) -> list[Share]:
    estimates = []
    for entrant in field:
        met, won = meetings.met[entrant], meetings.won[entrant]
        parts = [(won[one] / met[one] if met[one] else 0.5, met[one] / DUEL) for one in baselines]
        estimates.append(Share(sum(share for share, _ in parts) / len(parts), parts))
    return estimates


def plain_shares(meetings: Meetings, field: Sequence[int]) -> list[Share]:
    """Return each one's share of the legs among `field`, whomever they met."""
    in_field, estimates = _mask(meetings, field), []
    for entrant in field:
        met, won = (sum(compress(table[entrant], in_field)) for table in (meetings.met, meetings.won))
        share = won / met if met else 0.5
        # What one wins another loses, so in a small field luck opens a gap from both ends.
        estimates.append(Share(share, [(share, met / DUEL * (1 - 1 / len(field)))]))
    return estimates


def _mask(meetings: Meetings, field: Sequence[int]) -> list[bool]:
    return [*map(set(field).__contains__, range(len(meetings.met)))]


def expected_shares(strengths: Sequence[float]) -> list[float]:
    """Return the share that each of these log-odds would earn, in as many legs with each of the others."""
    odds, others = [*map(exp, strengths)], max(len(strengths) - 1, 1)
    return [(sum(map(truediv, repeat(own), map(add, repeat(own), odds))) - 0.5) / others for own in odds]


class _Record(NamedTuple):
    """What one entrant has played. Opponents are positions in the list of strengths."""

    wins: float
    opponents: list[int]
    legs: list[float]


def bradley_terry(meetings: Meetings, field: Sequence[int], is_uneven: bool = False) -> list[LogOdds]:
    """Fit the legs among `field`, and ignore those against anybody else.

    `is_uneven` says that some have had harder opponents than others, so that shares are a poor first guess.
    """
    size, in_field = len(field), _mask(meetings, field)
    met = [[*compress(meetings.met[one], in_field)] for one in field]
    wins = [sum(compress(meetings.won[one], in_field)) / DUEL for one in field]
    if sum(size - row.count(0) for row in met) <= _MOST_OPPONENTS * size:
        return _fit_to(wins, met, [])
    guess = [won / (sum(row) or 1) for won, row in zip(wins, met, strict=True)]
    for _ in range(_BANDINGS if is_uneven else 1):
        bands = divided(sorted(range(size), key=guess.__getitem__), -(-size // _BANDS))
        fit = _fit_to(wins, [[sum(map(row.__getitem__, band)) for band in bands] for row in met], bands)
        guess = [own.value for own in fit]
    return fit


def _fit_to(wins: list[float], met: list[list[int]], bands: list[list[int]]) -> list[LogOdds]:
    """`met` has a column for each band, or without any, for each entrant."""
    size = len(wins)
    # The strengths are those of the field, of the imagined entrant, and then of any bands.
    columns = range(size + 1, size + 1 + len(bands)) if bands else range(size)
    records = [
        _Record(
            won + _PRIOR_LEGS / 2,
            [*compress(columns, row), size],
            [*map(truediv, filter(None, row), repeat(DUEL)), _PRIOR_LEGS],
        )
        for won, row in zip(wins, met, strict=True)
    ]
    imagined = _Record(size * _PRIOR_LEGS / 2, [*range(size)], [_PRIOR_LEGS] * size)
    strengths = _fit([*records, imagined], bands)
    odds = _odds(strengths, bands)
    return [_log_odds(strengths[one], record, odds, size) for one, record in enumerate(records)]


def _fit(records: list[_Record], bands: list[list[int]]) -> list[float]:
    """Maximise the likelihood by Newton steps for each entrant, with Nesterov's momentum.

    All move at once, so that entrants with the same results get the same strength.
    """
    ahead = strengths = [0.0] * len(records)
    run = 0
    for _ in range(_MOST_STEPS):
        odds, steps = _odds(ahead, bands), []
        for own, record in zip(odds, records, strict=False):
            chances = _chances(own, record, odds)
            expected = [*map(mul, record.legs, chances)]
            total = sum(expected)
            variance = total - sum(map(mul, expected, chances))
            surplus = record.wins - total
            steps.append(_DAMPING * surplus / max(variance, abs(surplus), _TOLERANCE))
        # Only differences matter, so the imagined entrant is kept at 0.
        reached = [own + step - steps[-1] for own, step in zip(ahead, steps, strict=True)]
        if max(steps) - min(steps) < _TOLERANCE:
            return reached
        moves = [new - old for new, old in zip(reached, strengths, strict=True)]
        drift = sum(moves) / len(moves)
        run = run + 1 if sum(map(mul, steps, moves)) > drift * sum(steps) else 0
        strengths = reached
        ahead = [own + move * run / (run + 3) for own, move in zip(reached, moves, strict=True)]
    return strengths


def _odds(strengths: list[float], bands: list[list[int]]) -> list[float]:
    means = [sum(map(strengths.__getitem__, band)) / len(band) for band in bands]
    return [*map(exp, strengths + means)]


def _chances(own: float, record: _Record, odds: list[float]) -> list[float]:
    return [own / (own + odds[opponent]) for opponent in record.opponents]


def _log_odds(strength: float, record: _Record, odds: list[float], size: int) -> LogOdds:
    if len(record.opponents) == 1:
        return LogOdds(0.0, 0.5, 0.0)
    chances = _chances(exp(strength), record, odds)
    variances = [legs * chance * (1 - chance) for legs, chance in zip(record.legs, chances, strict=True)]
    variance = sum(variances)
    chance = sum(map(mul, variances, chances)) / variance
    # A leg between two counts in the errors of both. In a small field, that would count much luck twice.
    return LogOdds(strength, chance, variance / (chance * (1 - chance)) * size / (size - 1))


def _logit(chance: float) -> float:
    return log(chance / (1 - chance)) if 0 < chance < 1 else inf if chance else -inf
