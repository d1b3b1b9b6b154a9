"""A player's strength at one game, with its uncertainty, and the tables of a practice ladder."""

from collections import deque
from collections.abc import Sequence
from itertools import combinations, cycle, islice
from math import hypot
from statistics import fmean
from typing import NamedTuple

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


def rate(ratings: Sequence[Rating], ranks: Sequence[int], teams: Sequence[int] | None = None) -> list[Rating]:
    """The ratings after one match of two or more seats: for each, the mean of its duels with its rivals.

    With `teams`, each has their partners beside them in a duel. It still goes by the two seats' own ranks,
    so one who has left loses, and their partners need not.

    The model's own update for a whole table divides a shared rank's gain among those who share it, which
    can put joint winners below the third. Here a shared rank moves no mean, unless the match is a draw.
    """
    is_draw = len(set(ranks)) == 1
    seats = range(len(ratings))
    teams = teams or seats
    sides = [
        [ratings[seat], *(ratings[one] for one in seats if teams[one] == teams[seat] and one != seat)]
        for seat in seats
    ]
    changes: list[list[Change]] = [[] for _ in ratings]
    for one, other in combinations(seats, 2):
        if teams[one] != teams[other]:
            counts = is_draw or ranks[one] != ranks[other]
            both = duel(sides[one], sides[other], ranks[one], ranks[other])
            for seat, (own, *_) in zip((one, other), both, strict=True):
                changes[seat].append(own if counts else own._replace(gain=0.0))
    return [*map(after_duels, ratings, changes)]


class Change(NamedTuple):
    """What one duel makes of one rating."""

    gain: float
    sigma: float


def duel(own: Sequence[Rating], theirs: Sequence[Rating], rank: int, their_rank: int) -> list[list[Change]]:
    """Rate one team against another. The model adds up a team, so a smaller one is brought up to strength."""
    size = max(len(own), len(theirs))
    teams = [
        [_MODEL.rating(one.mu, one.sigma) for one in islice(cycle(team), size)] for team in (own, theirs)
    ]
    return [
        [Change(new.mu - old.mu, new.sigma) for old, new in zip(team, rated, strict=False)]
        for team, rated in zip((own, theirs), _MODEL.rate(teams, ranks=[rank, their_rank]), strict=True)
    ]


def after_duels(old: Rating, changes: Sequence[Change]) -> Rating:
    gains, sigmas = zip(*changes, strict=True) if changes else ([0.0], [old.sigma])
    # The model's sigma grows in a lopsided match, which would lower the winner's ordinal.
    return Rating(old.mu + fmean(gains), min(old.sigma, fmean(sigmas)), old.matches + 1)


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
