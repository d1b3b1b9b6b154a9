"""From what an organiser asks for to a plan, which allows for a game's teams."""

from turnhall.contest.contest import table_seats
from turnhall.contest.gauntlet import default_deals
from turnhall.contest.model import Format, Plan
from turnhall.contest.partners import lap_length
from turnhall.engine.errors import Code, Refused
from turnhall.engine.game import GameType
from turnhall.engine.options import Options
from turnhall.engine.teams import teams_of


def make_plan(
    rules: GameType,
    options: Options,
    format: Format,
    seed: str,
    *,
    seats: int | None,
    best_of: int | None,
    rounds: int | None,
    baselines: int,
    budget: int | None,
    together: bool,
    for_people: bool = False,
) -> Plan:
    """What is None gets its default. The plan is yet to be checked against its entrants."""
    seats, smallest = table_seats(rules, options, seats, for_people)
    teams = tuple(teams_of(rules, options, seats) or ())
    has_rival_teams = any(teams)
    if together and not has_rival_teams:
        why = "is cooperative, so its partners rotate" if teams else f"has no teams at {seats} seats"
        raise Refused(Code.BAD_OPTIONS, f"nobody can enter together: {rules.name} {why}", "no_rival_teams")
    together = has_rival_teams and (together or format in ("knockout", "gauntlet"))
    if together:
        seats = max(teams) + 1
    # A table of another size would have other teams, or scores that cannot be compared.
    while smallest < seats and (teams or any(teams_of(rules, options, n) for n in range(smallest, seats))):
        smallest += 1
    if best_of is None and format == "gauntlet":
        best_of = default_deals(seats)
    elif best_of is None:
        best_of = lap_length(teams) if has_rival_teams and not together else 1
    return Plan(
        format, seats, min(smallest, seats), best_of, rounds, seed, baselines, budget, teams, together
    )
