"""A player's strength at one game, with its uncertainty, and the tables of a practice ladder."""

from collections import deque
from collections.abc import Sequence
from itertools import combinations
from math import hypot
from statistics import fmean

import msgspec
from openskill.models import PlackettLuce

from turnhall.engine.rng import Rng

_MODEL = PlackettLuce()

SETTLING_MATCHES = 100
"""A rating is not settled until it has this many matches."""
TRIAL_MATCHES = 30
"""It is not settled either until its Trend has seen this many."""
_RECENT_MATCHES = 60
# These are multiples of the drift that chance alone would cause. There are two bounds, so that a climbing
# rating does not settle at its first bad run.
_SETTLES_WITHIN, _UNSETTLES_BEYOND = 1.0, 2.5


class Rating(msgspec.Struct, frozen=True):
    """A player's estimated strength `mu` at one game, and its uncertainty `sigma`."""

    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma
    matches: int = 0

    @property
    def ordinal(self) -> float:
        """A strength that the player very probably has at least. A newcomer's is 0."""
        return self.mu - 3 * self.sigma


def rate(ratings: Sequence[Rating], ranks: Sequence[int]) -> list[Rating]:
    """The ratings after one match of two or more seats: for each, the mean of its duels with the others.

    The model's own update for a whole table divides a shared rank's gain among those who share it, which
    can put joint winners below the third. Here a shared rank moves no mean, unless the match is a draw.
    """
    is_draw = len(set(ranks)) == 1
    gains: list[list[float]] = [[] for _ in ratings]
    sigmas: list[list[float]] = [[] for _ in ratings]
    for pair in combinations(range(len(ratings)), 2):
        teams = [[_MODEL.rating(ratings[seat].mu, ratings[seat].sigma)] for seat in pair]
        counts = is_draw or ranks[pair[0]] != ranks[pair[1]]
        for seat, (new,) in zip(pair, _MODEL.rate(teams, ranks=[ranks[seat] for seat in pair]), strict=True):
            gains[seat].append(new.mu - ratings[seat].mu if counts else 0.0)
            sigmas[seat].append(new.sigma)
    # The model's sigma grows in a lopsided match, which would lower the winner's ordinal.
    return [
        Rating(old.mu + fmean(gained), min(old.sigma, fmean(doubts)), old.matches + 1)
        for old, gained, doubts in zip(ratings, gains, sigmas, strict=True)
    ]


class Trend:
    """How one rating has moved in its latest matches, which tells whether it has settled."""

    def __init__(self) -> None:
        self._changes = deque[float](maxlen=_RECENT_MATCHES)
        self.settled = False

    def add(self, before: Rating, after: Rating) -> None:
        changes = self._changes
        changes.append(after.ordinal - before.ordinal)
        # The best bot wins every match, which is no luck, but gains next to nothing by it.
        chance = max(hypot(*changes), after.sigma)
        is_steady = abs(sum(changes)) <= chance * (_UNSETTLES_BEYOND if self.settled else _SETTLES_WITHIN)
        self.settled = is_steady and after.matches >= SETTLING_MATCHES and len(changes) >= TRIAL_MATCHES


def ladder_tables(ratings: Sequence[Rating], seats: int, rng: Rng) -> list[list[int]]:
    """Return full tables of indexes into `ratings`. Near ratings meet, and who sits out is drawn by lot."""

    def blurred(index: int) -> float:
        # Beta keeps some variety once ratings have settled.
        return ratings[index].mu + (2 * rng.random() - 1) * (ratings[index].sigma + _MODEL.beta)

    playing = sorted(rng.shuffled(range(len(ratings)))[len(ratings) % seats :], key=blurred)
    return [rng.shuffled(playing[first : first + seats]) for first in range(0, len(playing), seats)]
