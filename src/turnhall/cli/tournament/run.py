"""`turnhall tournament run`: a whole event with no server."""

import os
import secrets
import sys
import time
from pathlib import Path
from typing import Any, get_args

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
from turnhall.cli.output import print_table
from turnhall.contest.model import Format

_OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)


@click.command()
@click.argument("game")
@click.argument("specs", metavar="BOT...", nargs=-1, required=True)
@click.option("--format", type=click.Choice(get_args(Format)), default="round-robin", help="Who meets whom.")
@click.option("--best-of", type=click.IntRange(min=1), default=1, help="Matches in a pairing.")
@click.option("--seats", type=int, help="The size of a table.", show_default="the game's own choice")
@click.option("--rounds", type=int, help="For swiss.", show_default="enough to find a winner")
@click.option(
    "--seed", help="Any text; the same one gives the same draw and deals.", show_default="a new one"
)
@game_options
@click.option("--csv", "standings_file", type=_OUTPUT, help="Write a row for each entrant.")
@click.option("--matches-csv", "matches_file", type=_OUTPUT, help="Write a row for each seat of each match.")
@click.option("--json", "as_json", is_flag=True, help="Print the standings as JSON.")
@cores_option
@python_option
@load_seconds_option
@sandbox_options
def run(
    game: str,
    specs: tuple[str, ...],
    format: Format,
    best_of: int,
    seats: int | None,
    rounds: int | None,
    seed: str | None,
    options: dict[str, Any],
    standings_file: Path | None,
    matches_file: Path | None,
    as_json: bool,
    cores: int | None,
    python: str | None,
    load_seconds: float,
    trust: bool,
    memory: int | None,
    shared: tuple[Path, ...],
) -> None:
    """Play a whole tournament on this machine.

    A BOT is a Python file, a folder, a zip, exec:COMMAND or a house bot, such as house:strong. Options
    start from the game's contest options. Files, folders and zips are confined with bubblewrap.
    """
    import msgspec

    from turnhall.catalog import find_game, installed_games
    from turnhall.client.tournament import LocalTournament
    from turnhall.contest.reports import to_csv
    from turnhall.runner.entrants import Settings

    seed = secrets.token_hex(16) if seed is None else seed  # The default is too long for a bot to search.
    with plain_errors():
        rules = find_game(installed_games(), game)
        event = LocalTournament(
            rules, specs, format, seed, options=options, seats=seats, best_of=best_of, rounds=rounds
        )
        _check_outputs([path for path in (standings_file, matches_file) if path])
        began = time.perf_counter()
        with click.progressbar(
            length=1, file=sys.stderr, hidden=not sys.stderr.isatty(), show_pos=True
        ) as bar:

            def show(*_: object) -> None:
                decided, total = event.contest.progress()
                bar.length, bar.finished = total, False
                bar.update(decided - bar.pos)

            show()
            sandbox = sandbox_settings(trust, memory, shared)
            event.play(Settings(python, load_seconds, sandbox=sandbox), cores, show)
    seconds, standings = time.perf_counter() - began, event.standings()
    # The files are written before anything is printed, since a closed pipe would end the command.
    for path, rows in ((standings_file, event.standings), (matches_file, event.matches)):
        if path:
            _write(path, "wb", to_csv(rows()))
    if as_json:
        click.echo(
            msgspec.json.encode({"game": game, "seed": seed, "seconds": seconds, "standings": standings})
        )
    else:
        _print_standings(standings)
        click.echo(f"{event.contest.progress()[0]} pairings, {seconds:.1f} s, seed {seed}")


def _check_outputs(paths: list[Path]) -> None:
    """Check that the files can be written, but leave them as they are until the results are in."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise click.UsageError("--csv and --matches-csv name the same file")
    for path in paths:
        existed = os.path.lexists(path)
        _write(path, "ab", b"")
        if not existed:
            path.unlink()


def _write(path: Path, mode: str, content: bytes) -> None:
    try:
        with path.open(mode) as file:
            file.write(content)
    except OSError as error:
        raise click.UsageError(f"cannot write {path}: {error.strerror}") from None


def _print_standings(standings: list[dict[str, Any]]) -> None:
    columns = ("rank", "name", "points", "wins", "draws", "losses", "timeouts", "illegal", "forfeits")
    print_table(columns, ([row[column] for column in columns] for row in standings))
