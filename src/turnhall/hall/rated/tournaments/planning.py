"""From a tournament's terms to its plan and its baselines, and from its secret to its deals."""

import secrets
from typing import Any, NamedTuple

import msgspec

from turnhall.contest.budget import default_budget
from turnhall.contest.contest import Contest, contest_options
from turnhall.contest.model import Fixture, Plan
from turnhall.contest.plan_checks import check_plan
from turnhall.contest.planning import make_plan
from turnhall.contest.tables import fewest_entrants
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
    baselines = house_entrants(rules, terms.against)
    seed, until_sure = secrets.token_hex(16), terms.until_sure or terms.budget is not None
    plan = make_plan(
        rules,
        options,
        terms.format,
        seed,
        seats=terms.seats,
        best_of=terms.best_of,
        rounds=terms.rounds,
        baselines=len(baselines),
        budget=terms.budget,
        together=terms.together,
        for_people=terms.for_people,
    )
    starting_plan(plan, until_sure, fewest_entrants(plan))
    return Planned(plan, plain_options(options), baselines, until_sure)


def starting_plan(plan: Plan, until_sure: bool, entrants: int) -> Plan:
    """The plan for so many entrants, baselines included. Raises Refused if it does not fit them."""
    check_plan(plan, entrants)
    if until_sure and plan.budget is None:
        plan = msgspec.structs.replace(plan, budget=default_budget(plan, entrants))
        check_plan(plan, entrants)
    return plan


def deal_seed(record: TournamentRecord, contest: Contest, fixture: Fixture) -> str | None:
    """None if the tournament leaves its deals to chance."""
    return Rng(record.deals).seed_for(contest.deal(fixture)) if record.deals else None
