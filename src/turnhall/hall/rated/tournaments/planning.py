"""From a tournament's terms to its plan and its baselines, and from its secret to its deals."""

import secrets
from typing import Any, NamedTuple

import msgspec

from turnhall.contest.budget import default_budget
from turnhall.contest.contest import Contest, check_plan, contest_options, table_seats
from turnhall.contest.gauntlet import default_deals
from turnhall.contest.model import Fixture, Plan
from turnhall.contest.tables import smallest_table
from turnhall.engine.game import GameType
from turnhall.engine.options import parse_options
from turnhall.engine.rng import Rng
from turnhall.engine.setup import plain_options
from turnhall.hall.rated.tournaments.house_entrants import house_entrants
from turnhall.protocol.tournament_terms import Terms
from turnhall.store.records import PlayerRecord, TournamentRecord


class Planned(NamedTuple):
    """What a tournament's record takes from its terms."""

    plan: Plan
    options: dict[str, Any]
    baselines: list[PlayerRecord]
    """They must be the last of its entrants."""
    until_sure: bool


def plan_tournament(rules: GameType, terms: Terms) -> Planned:
    """Raises Refused for terms that no number of entrants would fit."""
    if terms.for_people:
        options = parse_options(rules.options_type, terms.options)
    else:
        options = contest_options(rules, terms.options)
    seats, smallest = table_seats(rules, options, terms.seats, terms.for_people)
    baselines = house_entrants(rules, terms.against)
    usual_legs = default_deals(seats) if terms.format == "gauntlet" else 1
    best_of = usual_legs if terms.best_of is None else terms.best_of
    seed, until_sure = secrets.token_hex(16), terms.until_sure or terms.budget is not None
    plan = Plan(terms.format, seats, smallest, best_of, terms.rounds, seed, len(baselines), terms.budget)
    starting_plan(plan, until_sure, fewest_entrants(plan))
    return Planned(plan, plain_options(options), baselines, until_sure)


def starting_plan(plan: Plan, until_sure: bool, entrants: int) -> Plan:
    """The plan for so many entrants, baselines included. Raises Refused if it does not fit them."""
    check_plan(plan, entrants)
    if until_sure and plan.budget is None:
        plan = msgspec.structs.replace(plan, budget=default_budget(plan, entrants))
        check_plan(plan, entrants)
    return plan


def fewest_entrants(plan: Plan) -> int:
    return plan.baselines + 1 if plan.baselines else smallest_table(plan)


def deal_seed(record: TournamentRecord, contest: Contest, fixture: Fixture) -> str | None:
    """None if the tournament leaves its deals to chance."""
    return Rng(record.deals).seed_for(contest.deal(fixture)) if record.deals else None
