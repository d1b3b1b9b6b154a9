"""Contests of games with teams, and of cooperative games."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest
from turnhall_ascent import Ascent
from turnhall_whist import Whist

from tests.contest.driving import finish
from tests.support.plugins.trial_games import TicTacToe
from turnhall.contest.contest import Contest, contest_options, walkover
from turnhall.contest.model import Conduct, Played, Voided, Withdrawn
from turnhall.contest.partners import lap_length, rotated
from turnhall.contest.planning import make_plan
from turnhall.contest.ratings import Rating, rate
from turnhall.contest.reports import match_rows
from turnhall.contest.score_ratings import RecentTables
from turnhall.contest.scorebook import Scorebook
from turnhall.contest.standings import champions, ranked, standings
from turnhall.engine.errors import Refused
from turnhall.engine.result import rank

WHIST = (0, 1, 0, 1)


def contest_of(rules, entrants, format="round-robin", seed=0, **terms):
    usual = {
        "seats": None,
        "best_of": None,
        "rounds": None,
        "baselines": 0,
        "budget": None,
        "together": False,
    }
    return Contest(make_plan(rules, contest_options(rules, {}), format, str(seed), **usual | terms), entrants)


def whist(skills, seed=0):
    rng = Random(seed)

    def result(fixture):
        north, east, south, west = (skills[one] for one in fixture.seating)
        lead = north + south - east - west + rng.gauss(0, 1)
        return Played(fixture.pairing, fixture.leg, fixture.seating, (1, 3) * 2 if lead > 0 else (3, 1) * 2)

    return result


def scored(fixture, score, left=()):
    seats = range(len(fixture.seating))
    conduct = tuple(Conduct(forfeits=int(one in left)) for one in fixture.seating)
    ranks = rank([0] * len(seats), [0] * len(seats), [seat for seat in seats if conduct[seat].forfeits])
    return Played(fixture.pairing, fixture.leg, fixture.seating, tuple(ranks), (score,) * len(seats), conduct)


def ascent(skills, seed=0):
    rng = Random(seed)
    return lambda fixture: scored(fixture, sum(skills[one] for one in fixture.seating) + rng.randrange(8))


def partners_in(seatings, teams):
    seats = [two for two in combinations(range(len(teams)), 2) if teams[two[0]] == teams[two[1]]]
    return Counter(frozenset((seating[one], seating[other])) for seating in seatings for one, other in seats)


def by_entrant(contest):
    return sorted(standings(contest), key=lambda row: row.entrant)


@pytest.mark.parametrize("teams", [WHIST, (0, 0, 1, 1), (0, 1, 1, 1), (0, 1) * 3, (0, 1, 2) * 2, (0, 1) * 4])
def test_a_lap_makes_everybody_partners_equally_often_and_laps_share_out_the_seats(teams):
    players, lap = range(len(teams)), lap_length(teams)
    seatings = [rotated(players, teams, leg) for leg in range(lap * len(teams))]
    for first in range(0, len(seatings), lap):
        counts = partners_in(seatings[first : first + lap], teams)
        assert len({counts[frozenset(two)] for two in combinations(players, 2)}) == 1
    assert set(Counter(place for seating in seatings for place in enumerate(seating)).values()) == {lap}


@pytest.mark.parametrize(
    "terms", [{}, {"best_of": 1, "budget": 60}, {"format": "swiss", "rounds": 3, "best_of": 1}]
)
def test_partners_rotate_within_a_series_or_from_one_to_the_next(terms):
    contest = finish(contest_of(Whist, 4, **terms), whist([0] * 4))
    counts = partners_in(
        [leg.seating for pairing in contest.pairings for leg in pairing.legs.values()], WHIST
    )
    assert sorted(counts.values()) == [contest.matches_used / 3] * 6


def test_points_and_meetings_count_against_rivals_only():
    contest = finish(contest_of(Whist, 4, best_of=1), whist([9, 0, 0, 0]))
    (leg,) = contest.pairings[0].legs.values()
    partner = leg.seating[leg.seating.index(0) - 2]
    assert [(row.points, row.share) for row in by_entrant(contest)] == [
        (1, 1) if one in (0, partner) else (0, 0) for one in range(4)
    ]
    assert [bool(met) for met in Scorebook(contest).meetings.met[0]] == [
        n not in (0, partner) for n in range(4)
    ]


@pytest.mark.parametrize(("together", "points"), [(False, [0, 0.5, 1, 0.5]), (True, [0, 1, 0, 1])])
def test_leaving_while_ahead_costs_a_fixed_team_the_leg_but_not_a_passing_partner(together, points):
    contest = contest_of(Whist, 2 if together else 4, together=together, best_of=1)
    contest.apply(contest.draw())
    left = Conduct(forfeits=1), Conduct(), Conduct(), Conduct()
    contest.apply(Played(0, 0, contest.fixture(0).seating, (4, 3, 1, 3), (5, 0, 5, 0), left))
    rows = list(match_rows(contest, [{}] * 4, str))
    assert [(row["team"], row["leg_points"]) for row in rows] == [*zip(WHIST, points, strict=True)]


def test_an_absent_team_forfeits_each_leg_once():
    contest = finish(contest_of(Whist, 2, together=True, best_of=3), lambda fixture: walkover(fixture, [1]))
    assert [(row.points, row.legs, row.forfeits) for row in by_entrant(contest)] == [(1, 2, 0), (0, 2, 2)]


@pytest.mark.parametrize(
    "terms",
    [
        {"budget": 400},
        {"together": True, "budget": 400},
        {"format": "swiss", "best_of": 30},
        {"format": "gauntlet", "baselines": 1},
    ],
)
def test_a_good_player_of_whist_has_a_tier_alone(terms):
    contest = finish(contest_of(Whist, 5, **terms), whist([0, 0, 1.5, 0, 0]))
    best, *rest = standings(contest)
    assert (best.entrant, best.rank_high) == (2, 1)
    assert min(row.tier for row in rest) == 2


def test_a_knockout_is_between_whole_teams():
    contest = finish(contest_of(Whist, 5, "knockout", best_of=3), whist([0, 0, 0, 9, 0]))
    assert champions(contest, standings(contest)) == [3]
    seatings = [leg.seating for pairing in contest.pairings for leg in pairing.legs.values()]
    assert all(seating[:2] == seating[2:] for seating in seatings)


@pytest.mark.parametrize("terms", [{"budget": 600}, {"best_of": 40}, {"format": "gauntlet", "baselines": 1}])
def test_a_cooperative_game_ranks_by_score(terms):
    contest = finish(contest_of(Ascent, 3 + terms.get("baselines", 0), **terms), ascent([5, 0, 10, 5]))
    table = standings(contest)
    assert [(row.entrant, row.tier) for row in table] == [(2, 1), (0, 2), (1, 3)]
    assert all(row.score_low < row.mean_score < row.score_high and not row.points for row in table)
    assert champions(contest, table) == [2]


@pytest.mark.parametrize(("usual", "forfeit"), [(10, 0), (-10, -10)])
def test_leaving_a_cooperative_game_never_pays_and_costs_a_partner_nothing(usual, forfeit):
    def result(fixture):
        return scored(fixture, 0, left=[0]) if 0 in fixture.seating else scored(fixture, usual)

    contest = finish(contest_of(Ascent, 4), result)
    assert [row.mean_score for row in by_entrant(contest)] == [forfeit, usual, usual, usual]
    rows = list(match_rows(contest, [{}] * 4, str))
    assert {row["counted_score"] for row in rows if row["entrant"] == 0} == {forfeit}
    assert 0 not in champions(contest, standings(contest))


def test_scores_that_are_kept_up_equal_a_recount_after_a_void_and_a_disqualification():
    book = Scorebook(contest := finish(contest_of(Ascent, 5, best_of=2), ascent([0.1, 0.2, 0.3, 0.4, -50])))
    book.apply([Voided(0, 1), Withdrawn(4, disqualified=True)])
    assert ranked(book) == standings(contest)
    assert [row.mean_score > 0 for row in standings(contest)[:4]] == [True] * 4


def test_luck_with_partners_widens_the_ranges_of_a_short_swiss():
    skills, misses = [20, 19, 10, 9, 8, 2, 1, 0], 0
    for seed in range(10):
        contest = finish(contest_of(Ascent, 8, "swiss", seed, best_of=20), ascent(skills, seed))
        misses += sum(not row.rank_low <= row.entrant + 1 <= row.rank_high for row in standings(contest))
    assert misses <= 4


@pytest.mark.parametrize(
    ("rules", "play", "terms"),
    [(Whist, whist, {"best_of": 6}), (Whist, whist, {"together": True}), (Ascent, ascent, {"best_of": 2})],
)
def test_twelve_equals_share_a_tier_nine_times_in_ten(rules, play, terms):
    contests = (finish(contest_of(rules, 12, seed=seed, **terms), play([0] * 12, seed)) for seed in range(20))
    assert sum(standings(contest)[-1].tier == 1 for contest in contests) >= 18


@pytest.mark.parametrize(
    ("rules", "entrants", "terms", "why"),
    [
        (Ascent, 4, {"format": "knockout"}, "a cooperative game has none"),
        (Ascent, 2, {}, "at least 3 entrants, not 2"),
        (Ascent, 4, {"together": True}, "its partners rotate"),
        (Whist, 3, {}, "at least 4 entrants, not 3, unless teams enter together"),
        (TicTacToe, 4, {"together": True}, "has no teams"),
    ],
)
def test_what_does_not_fit_is_refused(rules, entrants, terms, why):
    with pytest.raises(Refused, match=why):
        contest_of(rules, entrants, **terms)


def test_partners_are_rated_together_and_a_strong_partner_makes_a_win_worth_less():
    north, east, south, west = rate([Rating()] * 4, [1, 3, 1, 3], WHIST)
    assert north == south
    assert east == west
    assert north.mu - 25 == pytest.approx(25 - east.mu)
    carried, *_ = rate([Rating(), Rating(), Rating(40, 2), Rating()], [1, 3, 1, 3], WHIST)
    assert 25 < carried.mu < north.mu


def test_one_who_leaves_loses_rating_and_their_partner_does_not():
    left, _, partner, _ = rate([Rating()] * 4, [4, 1, 1, 1], WHIST)
    assert (left.mu < 25, partner.mu) == (True, 25)


def test_leaving_a_cooperative_match_is_rated_as_the_worst_score_and_spares_the_partner():
    def after(score, left):
        recent = RecentTables()
        recent.rate("terms", ["c", "d"], -5, (), lambda _: Rating())
        return recent.rate("terms", ["a", "b"], score, left, lambda _: Rating())

    (wrecker, _), (leaver, partner) = after(-99, ()), after(0, ["a"])
    assert leaver == wrecker
    assert (leaver.mu < 25, partner.mu, after(0, ())[0].mu > 25) == (True, 25, True)


def test_a_long_series_does_not_make_ratings_forget_the_other_tables():
    recent, ratings = RecentTables(), dict.fromkeys("abc", Rating())
    for players, score in (("bc", 1), ("ab", 9), ("ac", 5)):
        for _ in range(20):
            ratings.update(zip(players, recent.rate("terms", players, score, (), ratings.get), strict=True))
    assert ratings["a"].mu > ratings["b"].mu > ratings["c"].mu + 5
