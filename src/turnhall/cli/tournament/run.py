"""`turnhall tournament run`: a whole event with no server."""

import secrets
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from turnhall.cli.arguments import (
    cores_option,
    game_options,
    load_seconds_option,
    plain_errors,
    python_option,
    sandbox_options,
    sandbox_settings,
)
from turnhall.cli.llm import llm_options, open_models, telling_progress
from turnhall.cli.values import FOLDER
from turnhall.contest.model import Format, Played

if TYPE_CHECKING:
    from turnhall.client.tournament import LocalTournament
    from turnhall.evidence.folder import ResultsFolder
    from turnhall.runner.entrants import Settings
    from turnhall.runner.match import MatchRecord

_OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)
_INTERRUPTED = 130
"""This is the status that a shell gives a command which Ctrl-C has ended."""


def _not_a_file_name(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() in (".csv", ".json", ".html") and not path.is_dir():
        raise click.BadParameter("it names a folder; for the standings alone, use --csv FILE or --json")
    return path


@click.command()
@click.argument("game")
@click.argument("specs", metavar="BOT...", nargs=-1, required=True)
@click.option(
    "--format",
    type=click.Choice(get_args(Format)),
    help="Who meets whom.",
    show_default="round-robin, or gauntlet with --against",
)
@click.option("--against", multiple=True, metavar="BOT", help="A gauntlet's baseline. May be repeated.")
@click.option(
    "--best-of",
    type=click.IntRange(min=1),
    help="Matches in a pairing. In a gauntlet, deals against each baseline.",
    show_default="1; enough for all to be partners; about 60 in a gauntlet",
)
@click.option("--together", is_flag=True, help="Each bot plays a whole team, so partners do not rotate.")
@click.option("--until-sure", is_flag=True, help="Play on while the order is in doubt, within a budget.")
@click.option(
    "--budget",
    type=click.IntRange(1, 10**9),
    help="The most matches in all. It implies --until-sure.",
    show_default="240 for each entrant, in duels",
)
@click.option("--seats", type=int, help="The size of a table.", show_default="the game's own choice")
@click.option("--rounds", type=int, help="For swiss.", show_default="enough to find a winner")
@click.option(
    "--seed", help="Any text; the same one gives the same draw and deals.", show_default="a new one"
)
@game_options
@click.option(
    "--out",
    type=FOLDER,
    metavar="FOLDER",
    callback=_not_a_file_name,
    help="Keep the matches, the bots' output and a report here. The same command then resumes.",
)
@click.option("--csv", "standings_file", type=_OUTPUT, help="Write a row for each entrant.")
@click.option("--matches-csv", "matches_file", type=_OUTPUT, help="Write a row for each seat of each match.")
@click.option("--json", "as_json", is_flag=True, help="Print the standings as JSON.")
@cores_option
@python_option
@load_seconds_option
@sandbox_options
@llm_options
def run(
    game: str,
    specs: tuple[str, ...],
    format: Format | None,
    against: tuple[str, ...],
    best_of: int | None,
    together: bool,
    until_sure: bool,
    budget: int | None,
    seats: int | None,
    rounds: int | None,
    seed: str | None,
    options: dict[str, Any],
    out: Path | None,
    standings_file: Path | None,
    matches_file: Path | None,
    as_json: bool,
    cores: int | None,
    python: str | None,
    load_seconds: float,
    trust: bool,
    memory: int | None,
    shared: tuple[Path, ...],
    llm_requests: int,
    llm_seconds: float,
) -> None:
    """Play a whole tournament on this machine.

    A BOT is a Python file, a folder, a zip, exec:COMMAND, llm:MODEL or a house bot, such as house:strong.
    Options start from the game's contest options. Files, folders and zips are confined with bubblewrap.
    """
    from turnhall.catalog import find_game, installed_games
    from turnhall.cli.tournament.results import Results, folder_errors
    from turnhall.client.tournament import LocalTournament
    from turnhall.evidence.folder import open_folder
    from turnhall.evidence.terms import terms_of
    from turnhall.runner.entrants import Settings

    format = format or ("gauntlet" if against else "round-robin")
    if format == "gauntlet" and not against:
        raise click.UsageError("a gauntlet needs a baseline, such as --against house:strong")
    any_seed = seed is None
    seed = secrets.token_hex(16) if seed is None else seed  # The default is too long for a bot to search.
    written = [path for path in (out, standings_file, matches_file) if path]
    # The folder has the seed, from which a bot could work out every deal.
    sandbox = sandbox_settings(trust, memory, shared, private=[out] if out else [])
    with plain_errors(), folder_errors(), _sigterm_as_ctrl_c(), ExitStack() as held:
        rules = find_game(installed_games(), game)
        models = held.enter_context(open_models(specs + against, llm_requests, llm_seconds))
        settings = Settings(python, load_seconds, sandbox=sandbox, models=models)
        make_event = partial(
            LocalTournament,
            rules,
            specs,
            format,
            options=options,
            seats=seats,
            best_of=best_of,
            rounds=rounds,
            against=against,
            until_sure=until_sure,
            budget=budget,
            together=together,
        )
        event, folder = make_event(seed), None
        if out:
            bots = dict(zip(event.names, specs + against, strict=True))
            terms = terms_of(rules, seed, options, event.contest.plan, settings, bots, written)
            folder = held.enter_context(open_folder(out, terms, any_seed))
            event = make_event(seed := folder.terms.seed, earlier=[leg.played for leg in folder.legs])
        results = Results(rules, event, seed, folder, standings_file, matches_file, as_json)
        results.check_files()
        results.announce_resuming()
        if event.withholds and out and any(_is_unconfined(spec, trust) for spec in specs):
            click.echo(f"Bots that are not confined can read the deals in {out}.", err=True)
        began = time.perf_counter()
        try:
            with telling_progress(None if event.contest.finished else models, lambda: _progress(event)):
                _play(event, settings, cores, folder)
        except KeyboardInterrupt:
            results.hand_over_so_far(time.perf_counter() - began)
            sys.exit(_INTERRUPTED)
        except Exception:
            if event.legs_played:
                results.hand_over_so_far(time.perf_counter() - began)
            raise
        results.hand_over(time.perf_counter() - began)


def _is_unconfined(spec: str, trust: bool) -> bool:
    from turnhall.runner.entrants import has_no_code

    return spec.startswith("exec:") or (trust and not has_no_code(spec))


def _progress(event: "LocalTournament") -> str:
    decided, total = event.contest.progress()
    return f"Played {decided} of {total} pairings, matches: {event.legs_played}"


def _play(
    event: "LocalTournament", settings: "Settings", cores: int | None, folder: "ResultsFolder | None"
) -> None:
    hidden = not sys.stderr.isatty() or settings.models is not None
    with click.progressbar(length=1, file=sys.stderr, hidden=hidden, show_pos=True) as bar:

        def show_progress() -> None:
            decided, total = event.contest.progress()
            bar.length, bar.finished = total, False
            bar.update(decided - bar.pos)

        def on_leg(played: Played, record: "MatchRecord") -> None:
            if folder:
                folder.add(played, record)
            show_progress()

        show_progress()
        event.play(settings, cores, on_leg)


@contextmanager
def _sigterm_as_ctrl_c() -> Iterator[None]:
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)
