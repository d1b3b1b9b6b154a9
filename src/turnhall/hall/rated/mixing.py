"""Who shares a table on the ladder, whether they are connected or have handed in."""

from collections.abc import Sequence

from turnhall.contest.ratings import Rating, ladder_tables
from turnhall.engine.rng import Rng
from turnhall.store.records import PlayerRecord

STAND_IN = PlayerRecord("house:random", "house:random", "random")


def practice_tables(ratings: Sequence[Rating], seats: int, cooperative: bool, rng: Rng) -> list[list[int]]:
    """Return tables of indexes into `ratings`. The index after the last is the `STAND_IN`.

    In a cooperative game only a change of partners shows who earns the score. So they are drawn by lot,
    and the stand-in takes its turn with a field that would otherwise always sit together.
    """
    if cooperative:
        ratings = [Rating()] * max(len(ratings), seats + 1)
    return ladder_tables(ratings, seats, rng)
