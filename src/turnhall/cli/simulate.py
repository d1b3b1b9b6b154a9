"""`turnhall simulate`: many offline matches, and their totals."""

import secrets
import sys
from contextlib import redirect_stdout
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from turnhall import limits
from turnhall.cli.arguments import (
    cores_option,
    game_options,
    load_seconds_option,
    plain_errors,
    python_option,
)
from turnhall.cli.llm import llm_options, open_models, telling_progress
from turnhall.cli.output import print_table, printable
from turnhall.cli.values import FOLDER
from turnhall.contest.model import ModelUse
from turnhall.contest.sequential import BUDGET, MARGIN, SequentialTest

if TYPE_CHECKING:
    from turnhall.client.simulation import Simulation, Tally

_PLACING = ("rank_low", "rank_high", "tier")


@click.command()
@click.argument("game")
@click.argument("specs", metavar="BOT...", nargs=-1, required=True)
@click.option("--matches", type=click.IntRange(min=1), default=100, help="How many to play.")
@click.option("--together", is_flag=True, help="Give one BOT for each team, which plays all its seats.")
@click.option("--until-sure", is_flag=True, help="Play two bots until it is clear whether one is stronger.")
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    help="With --until-sure: the most matches.",
    show_default=str(BUDGET),
)
@click.option(
    "--margin",
    type=click.FloatRange(0.001, 0.4),
    help="With --until-sure: the least lead to find, as a share of the points above a half.",
    show_default=str(MARGIN),
)
@click.option("--seed", help="Any text; the same one gives the same matches.", show_default="a new one")
@game_options
@click.option("--json", "as_json", is_flag=True, help="Print the totals as JSON.")
@click.option("--save", type=FOLDER, help="A folder for a replay of each match.")
@cores_option
@python_option
@load_seconds_option
@llm_options
def simulate(
    game: str,
    specs: tuple[str, ...],
    matches: int,
    together: bool,
    until_sure: bool,
    budget: int | None,
    margin: float | None,
    seed: str | None,
    options: dict[str, Any],
    as_json: bool,
    save: Path | None,
    cores: int | None,
    python: str | None,
    load_seconds: float,
    llm_requests: int,
    llm_seconds: float,
) -> None:
    """Play offline matches, with one BOT for each seat and the seats rotated.

    A BOT is a Python file, a folder, a zip, exec:COMMAND, llm:MODEL or a house bot, such as house:strong.
    Options start from the game's contest options. Partners rotate too. In a cooperative game, different bots
    are compared by also giving each a table of its own.
    """
    import msgspec

    from turnhall.client import simulation
    from turnhall.runner.entrants import Settings
    from turnhall.runner.workers import usable_cores

    test = _sequential_test(specs, matches, budget, margin) if until_sure else None
    if not test and (budget or margin):
        raise click.UsageError("--budget and --margin go with --until-sure")
    matches = test.budget if test else matches
    seed = secrets.token_hex(16) if seed is None else seed  # too long for a bot to search
    if save:
        try:
            save.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise click.BadParameter(f"cannot make {save}: {error.strerror}", param_hint="--save") from None
    results = sys.stdout

    def show(totals: "Simulation") -> None:
        with redirect_stdout(results):
            if as_json:
                click.echo(msgspec.json.encode(totals))
            else:
                _print_totals(totals)

    # What a bot prints must not end up among the results.
    with (
        plain_errors(),
        redirect_stdout(sys.stderr),
        open_models(specs, llm_requests, llm_seconds) as models,
        click.progressbar(length=matches, hidden=not sys.stderr.isatty() or models is not None) as bar,
        telling_progress(models, lambda: f"Played {bar.pos} of {matches} matches"),
    ):
        settings = Settings(python, load_seconds, limits.BOT_EXIT_SECONDS, models=models)
        job = simulation.Job(game, specs, seed, options, save, settings, together)
        totals = simulation.simulate(job, matches, cores or usable_cores(), lambda: bar.update(1), test, show)
    show(totals)


def _sequential_test(
    specs: tuple[str, ...], matches: int, budget: int | None, margin: float | None
) -> SequentialTest:
    if len(specs) != 2:
        advice = "to rank more, use `turnhall tournament run --until-sure`"
        raise click.UsageError(f"--until-sure compares two bots, not {len(specs)}; {advice}")
    if click.get_current_context().get_parameter_source("matches") != ParameterSource.DEFAULT:
        if budget:
            raise click.UsageError("with --until-sure, --matches and --budget mean the same; give only one")
        budget = matches
    if margin is not None and isnan(margin):
        raise click.BadParameter("it is not a number", param_hint="--margin")
    return SequentialTest(budget or BUDGET, margin or MARGIN)


def _verdict(totals: "Simulation", test: SequentialTest) -> str:
    first, second = (printable(tally.name) for tally in totals.bots)
    used = f"after {totals.matches} of at most {test.budget} matches"
    lead = f"{50 + 100 * test.margin:g}%"
    return {
        "first": f"{first} is stronger than {second}, at 95% confidence, {used}.",
        "second": f"{second} is stronger than {first}, at 95% confidence, {used}.",
        "even": f"Neither is stronger by enough to score {lead}, at 95% confidence, {used}.",
        "undecided": f"Undecided{': the budget is spent' * (totals.matches == test.budget)}, {used}.",
    }[test.verdict]


def _print_totals(totals: "Simulation") -> None:
    if totals.shared_score is None:
        _print_wins(totals)
    else:
        _print_scores(totals)
    if totals.test:
        click.echo(_verdict(totals, totals.test))
    played = "1 match" if totals.matches == 1 else f"{totals.matches} matches"
    resigned = f" ({totals.resigned} resigned)" if totals.resigned else ""
    click.echo(f"{played}{resigned}, {totals.moves} moves, {totals.seconds:.1f} s, seed {totals.seed}")


def _model_use(tally: "Tally") -> dict[str, int]:
    figures = {name.replace("_", " "): getattr(tally, name) for name in ModelUse.__struct_fields__}
    return {heading: figure for heading, figure in figures.items() if isinstance(figure, int)}


def _print_scores(totals: "Simulation") -> None:
    rows = [
        (
            t.name,
            round(t.mean_score, 2) if isinstance(t.mean_score, float) else "",
            "{:.2f} to {:.2f}".format(*t.score_interval) if isinstance(t.score_interval, tuple) else "",
            *(t.forfeits, t.timeouts, t.rank_low, t.rank_high, t.tier),
            *_model_use(t).values(),
        )
        for t in totals.bots
    ]
    print_table(
        (
            "bot",
            "mean score",
            "at 95% confidence",
            "forfeits",
            "timeouts",
            *_PLACING,
            *_model_use(totals.bots[0]),
        ),
        rows,
    )
    if len({tally.name for tally in totals.bots}) > 1:
        shared = f"Sharing a table, they scored {totals.shared_score:.2f}."
        click.echo(f"Each bot's score is from tables of its own, on the same deals. {shared}")


def _print_wins(totals: "Simulation") -> None:
    rows = [
        (
            t.name,
            t.wins,
            round(100 * t.win_rate, 1),
            t.draws,
            t.losses,
            t.forfeits,
            t.timeouts,
            round(t.score / t.matches, 2),
            f"{t.interval[0]:.1%} to {t.interval[1]:.1%}",
            t.rank_low,
            t.rank_high,
            t.tier,
            *_model_use(t).values(),
        )
        for t in totals.bots
    ]
    counts = ("wins", "% won", "draws", "losses", "forfeits", "timeouts")
    print_table(
        ("bot", *counts, "mean score", "won, at 95% confidence", *_PLACING, *_model_use(totals.bots[0])), rows
    )
    if totals.teams:
        together = len(totals.bots) < len(totals.teams)
        click.echo("Each bot played a whole team." if together else "Partners rotated.")
