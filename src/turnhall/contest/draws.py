"""What a contest draws next, and whether a stored draw is one that it could have made."""

from itertools import accumulate, chain
from typing import TYPE_CHECKING

from turnhall.contest import gauntlet, knockout, round_robin, swiss, until_sure
from turnhall.contest.model import Drawn
from turnhall.contest.tables import Round, smallest_table
from turnhall.engine.rng import Rng

if TYPE_CHECKING:
    from turnhall.contest.contest import Contest


def next_draw(contest: "Contest") -> Drawn:
    plan, rng = contest.plan, Rng(contest.plan.seed)
    field = rng.shuffled(range(contest.entrants))
    rng = rng.fork(f"round {contest.rounds_drawn + 1}")
    if not contest.has_regular_rounds():
        return until_sure.draw(contest, rng)
    match plan.format:
        case "round-robin":
            rounds = round_robin.draw(field, plan.seats)
            if plan.budget is not None:  # At larger tables, only the draw shows how long the schedule is.
                totals = accumulate(len(tables) * plan.best_of for tables in rounds)
                rounds = rounds[: sum(total <= plan.budget for total in totals)]
            return Drawn(rounds)
        case "swiss":
            assert contest.history is not None
            points = {one: contest.points(one) for one in contest.field if one not in contest.withdrawn}
            return Drawn([swiss.draw(plan, field, points, contest.history, rng, contest.version)])
        case "knockout":
            return Drawn([knockout.draw(plan, contest.survivors() if contest.pairings else field, rng)])
        case "gauntlet":
            return Drawn(gauntlet.draw(plan, contest.entrants, contest.field))


def fault_of(contest: "Contest", drawn: Drawn) -> str | None:
    """Say why the contest cannot take this draw, which is due."""
    plan, count, is_regular = contest.plan, len(drawn.rounds), contest.has_regular_rounds()
    if drawn.stop:
        return "only extra rounds can be stopped, by a draw without any" if is_regular or count else None
    if not count or (count > 1 and is_regular and plan.format in ("swiss", "knockout")):
        return f"a {plan.format} cannot draw {count} rounds at once"
    if not all(_fits(contest, tables, is_regular) for tables in drawn.rounds):
        return "the draw does not fit the entrants and the size of a table"
    return None


def _fits(contest: "Contest", tables: Round, is_regular: bool) -> bool:
    plan, sizes = contest.plan, [len(table) for table in tables]
    seated = sorted(chain.from_iterable(tables))
    allowed = set(range(smallest_table(plan), plan.seats + 1))
    if plan.format == "gauntlet":
        if set(sizes) != {2}:
            return False
        entrants, baselines = map(set, zip(*tables, strict=True))
        is_once_each = len(entrants.intersection(contest.field)) == len(tables)
        return is_once_each and len(baselines) == 1 and baselines.pop() in contest.baselines
    if plan.format == "round-robin" or not is_regular:
        return set(sizes) <= allowed and len(set(seated).intersection(contest.field)) == len(seated)
    if plan.format == "swiss":
        in_play = [entrant for entrant in contest.field if entrant not in contest.withdrawn]
        return set(sizes) <= allowed | {1} and seated == in_play
    in_play = sorted(contest.survivors() if contest.pairings else contest.field)
    return seated == in_play and sizes == [slot.size for slot in knockout.layout(plan, len(seated))]
