"""A ladder's rank ranges and tiers."""

from turnhall.contest.ratings import Rating
from turnhall.hall.rated.ladder_luck import ladder_luck


def test_close_ratings_share_a_tier_and_a_range():
    ratings = [Rating(40, 1), Rating(39, 1), Rating(20, 1)]
    assert ladder_luck(ratings, 3) == [(1, 2, 1), (1, 2, 1), (3, 3, 2)]


def test_a_range_that_reaches_the_unlisted_goes_to_the_end():
    assert ladder_luck([Rating(40, 1), Rating(20, 1)], 9) == [(1, 1, 1), (2, 9, 2)]
    assert ladder_luck([], 0) == []
