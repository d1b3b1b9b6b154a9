"""All that decides a tournament's results. It is resumed only on the terms on which it began."""

import json
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from turnhall.contest.contest import contest_options
from turnhall.contest.model import Plan
from turnhall.engine.game import GameType
from turnhall.engine.setup import plain_options
from turnhall.evidence.checksums import Checksums, changed_files, checksums_of
from turnhall.runner.entrants import Settings


class Terms(msgspec.Struct):
    """What `tournament.json` holds."""

    game: str
    version: int
    seed: str
    options: dict[str, Any]
    flags: dict[str, Any]
    """The other settings, each under the flag that sets it."""
    bots: dict[str, Checksums]
    """By name, in the order of the entrants."""


def terms_of(
    rules: GameType,
    seed: str,
    options: Mapping[str, Any],
    plan: Plan,
    settings: Settings,
    bots: Mapping[str, str],
    results: Collection[Path],
) -> Terms:
    """`bots` has each BOT under its name, and `results` the paths that the tournament writes to."""
    sandbox = settings.sandbox
    flags = {
        "--format": plan.format,
        "--best-of": plan.best_of,
        "--seats": plan.match_seats,
        "--together": plan.together or None,
        "--rounds": plan.rounds,
        "--against": [*bots.values()][-plan.baselines :] if plan.baselines else None,
        "--until-sure": plan.budget is not None or None,
        "--budget": plan.budget,
        "--python": settings.python,
        "--load-seconds": settings.load_seconds,
        "--trust": sandbox is None,
        "--memory": sandbox.memory_mb if sandbox else None,
        "--share": sorted(map(str, sandbox.shared)) if sandbox else [],
    }
    checksums = {name: checksums_of(spec, results) for name, spec in bots.items()}
    every_option = plain_options(contest_options(rules, options))
    return Terms(rules.name, rules.version, seed, every_option, flags, checksums)


def differences(began: Terms, now: Terms) -> Iterator[str]:
    """Say in words what has changed."""
    if (began.game, began.version) != (now.game, now.version):
        yield f"the game was {began.game}, version {began.version}, and is {now.game}, version {now.version}"
        return
    if began.seed != now.seed:
        yield "--seed is another; leave it out to go on with the one that is kept"
    yield from _changed_values(began.flags, now.flags, "")
    yield from _changed_values(began.options, now.options, "the option ")
    yield from (f"{name} is no longer entered" for name in began.bots if name not in now.bots)
    yield from (f"{name} was not entered" for name in now.bots if name not in began.bots)
    if began.bots.keys() == now.bots.keys() and list(began.bots) != list(now.bots):
        yield "the bots are given in another order"
    for name, checksums in began.bots.items():
        yield from changed_files(checksums, now.bots.get(name, checksums))


def _changed_values(began: Mapping[str, Any], now: Mapping[str, Any], kind: str) -> Iterator[str]:
    def spell(value: Any) -> str:
        if value is None or isinstance(value, bool):
            return "on" if value else "off" if value is False else "not set"
        return f"{value if isinstance(value, str) else json.dumps(value):.80}"

    for name in {**began, **now}:
        if began.get(name) != now.get(name):
            yield f"{kind}{name} was {spell(began.get(name))}, and is {spell(now.get(name))}"
