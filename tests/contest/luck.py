"""Contests between entrants whose true strengths are known."""

from math import log
from random import Random

import msgspec

from tests.contest.driving import finish, plan_for, play_round
from turnhall.contest.budget import default_budget
from turnhall.contest.contest import Contest, walkover
from turnhall.contest.model import Played, Withdrawn


def by_strength(strengths, seed, *, luck=1.0, draws=0.0, absence=0.0):
    """Return a function that plays a fixture. With a `luck` of 1, strengths are log-odds, and with 0 fate."""
    rng = Random(seed)

    def result(fixture):
        if absence and rng.random() < absence and len(fixture.seating) == 2:
            return walkover(fixture, [rng.choice(fixture.seating)])
        forms = [strengths[one] - luck * log(rng.expovariate(1)) for one in fixture.seating]
        if draws and rng.random() < draws:
            forms = [0] * len(forms)
        ranks = tuple([1 + sum([other > own for other in forms]) for own in forms])
        return Played(fixture.pairing, fixture.leg, fixture.seating, ranks)

    return result


def contest_of(format, entrants, *, baselines=0, budget=None, **shape):
    """A `budget` of True is the default one."""
    plan = msgspec.structs.replace(plan_for(format, **shape), baselines=baselines)
    budget = default_budget(plan, entrants) if budget is True else budget
    return Contest(msgspec.structs.replace(plan, budget=budget), entrants)


def played_out(format, strengths, seed=0, *, luck=1.0, draws=0.0, absence=0.0, disqualify=None, **shape):
    """The entrant to `disqualify` goes after the first draw has been played."""
    contest = contest_of(format, len(strengths), seed=str(seed), **shape)
    result = by_strength(strengths, seed, luck=luck, draws=draws, absence=absence)
    if disqualify is not None:
        contest.apply(contest.draw())
        play_round(contest, result)
        contest.apply(Withdrawn(disqualify, disqualified=True))
    return finish(contest, result)
