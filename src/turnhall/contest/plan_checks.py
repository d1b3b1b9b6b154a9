"""Whether a plan can be played by so many entrants, and if not, why."""

from typing import get_args

from turnhall import limits
from turnhall.contest.budget import least_budget
from turnhall.contest.model import Format, Plan
from turnhall.contest.tables import fewest_entrants, smallest_table
from turnhall.engine.errors import Code, Refused


def check_plan(plan: Plan, entrants: int) -> None:
    """`entrants` counts a gauntlet's baselines too."""
    smallest, is_gauntlet = smallest_table(plan), plan.format == "gauntlet"
    if plan.format not in get_args(Format):
        fault = f"the format must be one of {', '.join(get_args(Format))}, not {plan.format!r}"
    elif plan.seats < smallest:
        fault = f"a table needs at least {smallest} seats, not {plan.seats}"
    elif not 1 <= plan.best_of <= limits.BEST_OF:
        fault = f"a series is the best of 1 to {limits.BEST_OF} legs, not {plan.best_of}"
    elif plan.rounds is not None and plan.format != "swiss":
        fault = f"only a swiss takes a number of rounds; a {plan.format} has as many as it needs"
    elif plan.rounds is not None and not 1 <= plan.rounds <= limits.SWISS_ROUNDS:
        fault = f"a swiss has 1 to {limits.SWISS_ROUNDS} rounds, not {plan.rounds}"
    elif is_gauntlet and plan.baselines < 1:
        fault = "a gauntlet needs at least one baseline to play against"
    elif plan.baselines and not is_gauntlet:
        fault = f"only a gauntlet has baselines; in a {plan.format} the entrants play each other"
    elif plan.budget is not None and plan.format == "knockout":
        fault = "a knockout cannot play on until it is sure, since its losers are out; choose another format"
    elif plan.cooperative and plan.format == "knockout":
        fault = "a knockout needs losers, and a cooperative game has none; choose another format"
        raise Refused(Code.BAD_OPTIONS, fault, "cooperative_knockout")
    elif entrants < fewest_entrants(plan):
        raise Refused(Code.BAD_OPTIONS, _too_few(plan, entrants), "too_few_entrants")
    elif plan.budget is not None and plan.budget < (least := least_budget(plan, entrants)):
        fault = f"the budget must cover this {plan.format}'s own {least} matches, and {plan.budget} does not"
    else:
        return
    raise Refused(Code.BAD_OPTIONS, fault)


def _too_few(plan: Plan, entrants: int) -> str:
    if plan.baselines:
        return "a gauntlet needs at least one entrant besides its baselines"
    needs = f"this tournament needs at least {fewest_entrants(plan)}"
    if plan.cooperative:
        why = "those who always share a table have the same scores; add a house bot, or play a gauntlet"
        return f"{needs} entrants, not {entrants}, since {why}"
    if plan.teams and not plan.together:
        return f"{needs} entrants, not {entrants}, unless teams enter together"
    return f"{needs} {'teams' if plan.together else 'entrants'}, not {entrants}"
