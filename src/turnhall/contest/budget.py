"""How many matches a contest plays, and how many it may play until its order is sure."""

from math import comb

from turnhall.contest import knockout, swiss
from turnhall.contest.model import Plan
from turnhall.contest.tables import table_sizes

_MATCHES_FOR_EACH = 240
"""In a gauntlet, this puts an entrant's share within about 0.06 of the truth."""
_SMALLEST_DEFAULT = 1_000


def regular_pairings(plan: Plan, entrants: int) -> int:
    """Count the format's own pairings, without byes. A round robin at larger tables needs somewhat more."""
    match plan.format:
        case "round-robin":
            return -(-comb(entrants, 2) // comb(plan.seats, 2))
        case "swiss":
            return swiss.round_count(plan, entrants) * len(table_sizes(plan, entrants))
        case "knockout":
            return knockout.pairing_count(plan, entrants)
        case "gauntlet":
            return (entrants - plan.baselines) * plan.baselines


def least_budget(plan: Plan, entrants: int) -> int:
    return regular_pairings(plan, entrants) * plan.best_of


def most_matches(plan: Plan, entrants: int) -> int | None:
    """Return the total for a contest whose progress is counted in matches, and not in pairings."""
    return plan.budget or (least_budget(plan, entrants) if plan.baselines else None)


def default_budget(plan: Plan, entrants: int) -> int:
    """Return a budget that grows in step with the field. `entrants` counts any baselines too."""
    # A duel between two entrants tells of both, so a match is worth as much in every format.
    seats = 2 if plan.format == "gauntlet" else plan.seats
    usual = (entrants - plan.baselines) * _MATCHES_FOR_EACH * 2 // seats
    overrun = 3 if plan.format == "round-robin" and plan.seats > 2 else 1
    return max(usual, _SMALLEST_DEFAULT, overrun * least_budget(plan, entrants))
