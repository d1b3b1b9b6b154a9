from collections import Counter

import pytest

from turnhall.contest.ratings import Rating, ladder_tables, rate
from turnhall.engine.rng import Rng


def test_a_match_moves_ratings_and_makes_them_surer():
    newcomer = Rating()
    loser, winner = rate([newcomer, newcomer], [2, 1])
    assert newcomer.ordinal == pytest.approx(0)
    assert loser.mu < newcomer.mu < winner.mu
    assert winner.sigma < newcomer.sigma
    assert (loser.matches, winner.matches) == (1, 1)


def test_teammates_move_together():
    wolf, villager, other_wolf, other_villager, _ = rate([Rating()] * 5, [4, 1, 4, 1, 1])
    assert wolf.mu == pytest.approx(other_wolf.mu)
    assert villager.mu == pytest.approx(other_villager.mu)
    assert wolf.mu < Rating().mu < villager.mu


def test_the_ladder_pairs_near_ratings_with_variety():
    ratings = [Rating(mu, 1) for mu in (10, 11, 12, 13, 40, 41, 42, 43)]
    rng = Rng("ladder")
    met = {tuple(table) for _ in range(200) for table in ladder_tables(ratings, 2, rng)}
    assert met == {(a, b) for a in range(8) for b in range(8) if a != b and a // 4 == b // 4}


def test_anybody_may_sit_out_of_the_ladder():
    ratings, rng = [Rating(10 * index, 1) for index in range(4)], Rng("ladder")
    sat_out = Counter()
    for _ in range(200):
        (table,) = ladder_tables(ratings, 3, rng)
        sat_out.update({0, 1, 2, 3} - set(table))
    assert sat_out.total() == 200
    assert min(sat_out[index] for index in range(4)) > 30
    assert ladder_tables(ratings, 5, rng) == []
