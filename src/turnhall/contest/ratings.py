"""A player's strength at one game, with its uncertainty, and the tables of a practice ladder."""

from collections.abc import Sequence
from functools import cache

import msgspec
from openskill.models import PlackettLuce, PlackettLuceRating

from turnhall.engine.rng import Rng

_MODEL = PlackettLuce()


class Rating(msgspec.Struct, frozen=True):
    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma
    matches: int = 0

    @property
    def ordinal(self) -> float:
        """A strength that the player very probably has at least. A newcomer's is 0."""
        return self.mu - 3 * self.sigma


def rate(ratings: Sequence[Rating], ranks: Sequence[int]) -> list[Rating]:
    """The ratings after one match of two or more seats."""
    teams = [[_stand_in(seat)] for seat in range(len(ratings))]
    for (player,), rating in zip(teams, ratings, strict=True):
        player.mu, player.sigma = rating.mu, rating.sigma
    rated = _MODEL.rate(teams, ranks=list(ranks))
    return [Rating(new.mu, new.sigma, old.matches + 1) for old, (new,) in zip(ratings, rated, strict=True)]


@cache
def _stand_in(_seat: int) -> PlackettLuceRating:
    """Used again and again, as a new one would draw one more UUID. The model works on copies."""
    return _MODEL.rating()


def ladder_tables(ratings: Sequence[Rating], seats: int, rng: Rng) -> list[list[int]]:
    """Full tables of indexes into `ratings`. Near ratings meet, and who sits out is by lot."""

    def blurred(index: int) -> float:
        # Beta keeps some variety once ratings have settled.
        return ratings[index].mu + (2 * rng.random() - 1) * (ratings[index].sigma + _MODEL.beta)

    playing = sorted(rng.shuffled(range(len(ratings)))[len(ratings) % seats :], key=blurred)
    return [rng.shuffled(playing[first : first + seats]) for first in range(0, len(playing), seats)]
