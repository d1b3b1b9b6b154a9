"""A player's strength at one game, with its uncertainty, and the tables of a practice ladder."""

from collections.abc import Sequence

import msgspec
from openskill.models import PlackettLuce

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
    teams = [[_MODEL.rating(rating.mu, rating.sigma)] for rating in ratings]
    rated = _MODEL.rate(teams, ranks=list(ranks))
    return [Rating(new.mu, new.sigma, old.matches + 1) for old, (new,) in zip(ratings, rated, strict=True)]


def ladder_tables(ratings: Sequence[Rating], seats: int, rng: Rng) -> list[list[int]]:
    """Full tables of indexes into `ratings`. Near ratings meet, and who sits out is by lot."""

    def blurred(index: int) -> float:
        # Beta keeps some variety once ratings have settled.
        return ratings[index].mu + (2 * rng.random() - 1) * (ratings[index].sigma + _MODEL.beta)

    playing = sorted(rng.shuffled(range(len(ratings)))[len(ratings) % seats :], key=blurred)
    return [rng.shuffled(playing[first : first + seats]) for first in range(0, len(playing), seats)]
