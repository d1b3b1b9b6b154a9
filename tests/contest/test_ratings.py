from collections import Counter
from itertools import combinations

import pytest
from openskill.models import PlackettLuce

from turnhall.contest.ratings import Rating, ladder_tables, rate
from turnhall.engine.result import rank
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


def any_rating(rng):
    return Rating(70 * rng.random() - 10, 0.3 + 8.1 * rng.random(), rng.below(500))


def any_ranks(rng):
    seats = 2 + rng.below(9)
    levels = 2 + rng.below(seats)
    return rank([rng.below(levels) for _ in range(seats)], [0] * seats, [])


def test_joint_winners_lead_the_third():
    first, second, third, fourth, fifth = (new.ordinal for new in rate([Rating()] * 5, [1, 1, 3, 4, 5]))
    assert first == pytest.approx(second)
    assert second > third > fourth > fifth


def test_a_strong_winner_gains_beside_a_weak_one():
    strong, weak, loser = rate([Rating(35), Rating(15), Rating(25)], [1, 1, 3])
    assert (strong.mu > 35, weak.mu > 15, loser.mu < 25) == (True, True, True)


@pytest.mark.parametrize("figure", ["mu", "ordinal"])
def test_between_equals_a_better_rank_gains_more_and_the_same_rank_the_same(figure):
    rng = Rng("equals")
    for _ in range(300):
        ranks = any_ranks(rng)
        after = [getattr(new, figure) for new in rate([any_rating(rng)] * len(ranks), ranks)]
        for (better, more), (worse, less) in combinations(sorted(zip(ranks, after, strict=True)), 2):
            assert more > less if better < worse else more == pytest.approx(less), ranks


@pytest.mark.parametrize("figure", ["mu", "ordinal"])
def test_a_winner_never_loses_rating_whoever_wins_with_them(figure):
    rng = Rng("winners")
    for _ in range(300):
        ranks = any_ranks(rng)
        before = [any_rating(rng) for _ in ranks]
        for place, old, new in zip(ranks, before, rate(before, ranks), strict=True):
            if place == 1 < max(ranks):
                assert getattr(new, figure) >= getattr(old, figure), (before, ranks)


def test_a_winners_gain_does_not_depend_on_a_fellow_winners_strength():
    gains = {rate([Rating(30), Rating(mu), Rating(25)], [1, 1, 3])[0].mu for mu in (0, 30, 60)}
    assert len(gains) == 1


def test_those_who_come_last_together_take_nothing_from_each_other():
    _, weak, strong = rate([Rating(40), Rating(10), Rating(40)], [1, 2, 2])
    assert (weak.mu < 10, strong.mu < 40) == (True, True)


@pytest.mark.parametrize("ranks", [[1, 2], [2, 1], [1, 1]])
def test_a_match_of_two_is_rated_as_the_model_rates_it(ranks):
    model, before = PlackettLuce(), [Rating(30, 4), Rating(22, 7)]
    expected = model.rate([[model.rating(old.mu, old.sigma)] for old in before], ranks=ranks)
    for new, (models,) in zip(rate(before, ranks), expected, strict=True):
        assert (new.mu, new.sigma) == pytest.approx((models.mu, models.sigma))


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
