"""What a contest's results say of its entrants' strengths, allowing for the way in which it was drawn."""

from collections.abc import Sequence
from itertools import takewhile
from math import ceil, log2
from typing import TYPE_CHECKING

from turnhall.contest.budget import least_budget
from turnhall.contest.meetings import Meetings
from turnhall.contest.rank_ranges import RISK
from turnhall.contest.strengths import Estimate, baseline_shares, bradley_terry, plain_shares

if TYPE_CHECKING:
    from turnhall.contest.contest import Contest

FEWEST_MATCHES = 16
"""An until-sure draw adds at least this many, since fewer could settle nothing."""
_OUTWEIGHED = 16
"""A Swiss's own rounds no longer mislead the fit once it has this many times as many matches in all."""


def estimates(contest: "Contest", meetings: Meetings) -> dict[int, tuple[Estimate, ...]]:
    """Estimate the strength of all but the baselines, the disqualified and those who never came.

    Where winners meet winners, the fit finds a wide spread even among equals. A plain share is not fooled
    by that, but it is by an easy draw. So there each entrant has both, and a claim needs both.
    """
    field = [one for one in contest.field if one not in contest.disqualified and not contest.never_came(one)]
    if not field:
        return {}
    views: list[Sequence[Estimate]]
    if contest.plan.cooperative:
        views = [meetings.scores.means(field, 0 if contest.baselines else contest.table_size - 1)]
    elif contest.baselines:
        views = [baseline_shares(meetings, field, contest.baselines)]
    elif _winners_meet_winners(contest):
        views = [bradley_terry(meetings, field, is_uneven=True), plain_shares(meetings, field)]
    else:
        views = [bradley_terry(meetings, field, contest.has_extra_rounds)]
    return dict(zip(field, zip(*views, strict=True), strict=True))


def _winners_meet_winners(contest: "Contest") -> bool:
    if contest.plan.format == "round-robin":
        return False
    regular = takewhile(lambda pairing: pairing.round <= contest.regular_rounds, contest.pairings)
    return _OUTWEIGHED * sum(len(pairing.legs) for pairing in regular) > contest.matches_used


def risk_at_each_look(contest: "Contest") -> float:
    """An until-sure contest doubles its matches between looks, and shares the risk among all it may take."""
    plan = contest.plan
    if plan.budget is None:
        return RISK
    first = max(least_budget(plan, contest.entrants), FEWEST_MATCHES)
    return RISK / (1 + max(ceil(log2(plan.budget / first)), 0))
