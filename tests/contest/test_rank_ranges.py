"""Ranges and tiers, on seeded contests whose true order is known. `benchmarks/luck.py` has the long runs."""

from itertools import pairwise
from math import log

import pytest
from hypothesis import given, settings

from tests.contest.driving import drawn, play
from tests.contest.luck import played_out
from tests.contest.test_properties import each_format, shapes, stormy
from turnhall.contest import strengths
from turnhall.contest.meetings import Meetings
from turnhall.contest.standings import standings


def tiers(contest):
    return [row.tier for row in standings(contest)]


@each_format
@settings(max_examples=30)
@given(shapes())
def test_a_range_holds_its_rank_and_tiers_follow_the_ranks(format, shape):
    rows = standings(stormy(format, **shape)[0])
    assert rows[0].tier == 1
    assert all(1 <= row.rank_low <= row.rank <= row.rank_high <= len(rows) for row in rows)
    for above, below in pairwise(rows):
        assert 0 <= below.tier - above.tier <= (below.rank > above.rank)


@pytest.mark.parametrize(
    "shape",
    [
        {"format": "round-robin"},
        {"format": "round-robin", "seats": 4, "best_of": 4},
        {"format": "round-robin", "budget": 300, "draws": 0.2, "absence": 0.05},
        {"format": "swiss"},
        {"format": "knockout", "best_of": 9},
    ],
    ids=str,
)
def test_twelve_equals_share_a_tier_and_any_of_them_may_be_first(shape):
    tables = [standings(played_out(strengths=[0] * 12, seed=seed, **shape)) for seed in range(40)]
    assert sum(rows[-1].tier == 1 for rows in tables) >= 37
    assert sum(row.rank_low == 1 for rows in tables for row in rows) >= 0.95 * 12 * 40


def test_a_class_without_gaps_still_has_tiers_and_its_ranges_hold_the_truth():
    rows = standings(played_out("round-robin", [-one / 15 for one in range(60)], budget=True))
    assert all(row.rank_low <= row.entrant + 1 <= row.rank_high <= row.rank_low + 24 for row in rows)
    assert 6 <= rows[-1].tier <= 12


def test_tiers_part_where_the_gaps_are():
    assert tiers(played_out("round-robin", [4] + [0] * 5 + [-4] * 3, best_of=25)) == [1] + [2] * 5 + [3] * 3


@pytest.mark.parametrize(("wins", "expected"), [(0, [1, 1]), (5, [1, 1]), (6, [1, 2])])
def test_a_clean_sheet_counts_once_a_fair_coin_would_give_it_less_than_one_time_in_twenty(wins, expected):
    contest = drawn("round-robin", 2, best_of=99)
    for _ in range(wins):
        play(contest, 0, 1, 2)
    assert tiers(contest) == expected


def test_the_fit_finds_the_odds_that_the_results_have():
    meetings = Meetings(3, 2)
    for winner, loser, times in [(0, 1, 2000), (1, 0, 1000), (1, 2, 30_000), (2, 1, 10_000)]:
        meetings.count_leg((winner, loser), (2, 0), times)
    first, second, third = (own.value for own in strengths.bradley_terry(meetings, range(3)))
    assert (first - second, second - third) == pytest.approx((log(2), log(3)), abs=0.01)


def test_taking_opponents_in_bands_changes_little(monkeypatch):
    contest = played_out("round-robin", [-one / 16 for one in range(64)], budget=5000)
    exact = {row.entrant: row.strength for row in standings(contest)}
    monkeypatch.setattr(strengths, "_MOST_OPPONENTS", 10)
    assert {row.entrant: row.strength for row in standings(contest)} == pytest.approx(exact, abs=0.02)
