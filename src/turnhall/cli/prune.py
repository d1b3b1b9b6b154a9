"""`turnhall admin prune`: deletes old matches, after showing which."""

import re
import time
from collections import Counter
from typing import Any

import click

from turnhall.cli.output import print_table
from turnhall.cli.remote import Remote, with_remote

_UNIT_SECONDS = {"s": 1, "h": 3_600, "d": 86_400, "w": 7 * 86_400, "": 86_400}


def _age_in_seconds(_context: click.Context, _option: click.Parameter, age: str) -> float:
    if not (found := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?)([shdw]?)", age)):
        raise click.BadParameter(f"{age!r} is not an age such as 12h, 30d or 8w")
    return float(found[1]) * _UNIT_SECONDS[found[2]]


@click.command()
@click.option(
    "--older-than",
    "seconds",
    required=True,
    metavar="AGE",
    callback=_age_in_seconds,
    help="Since a match's end, such as 12h, 30d or 8w. A plain number is days.",
)
@click.option("--game", "games", multiple=True, help="Only this game's. May be repeated.")
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice(["ladder", "casual", "tournament"]),
    default=["ladder", "casual"],
    help="Only matches of this kind. May be repeated.",
)
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@with_remote
def prune(
    remote: Remote, seconds: float, games: tuple[str, ...], kinds: tuple[str, ...], dry_run: bool, yes: bool
) -> None:
    """Delete old finished matches, and free their space. Standings and ratings stay."""
    selection = {"ended_before": time.time() - seconds, "games": games, "kinds": kinds}
    matches, sizes, in_use, damaged = _go_through(remote, selection)
    if unknown := set(games) - {game for game, _ in matches}:
        unknown -= {game["name"] for game in remote.call("GET", "/games")}
    if unknown:
        raise click.BadParameter(f"this server has no game {min(unknown)!r}", param_hint="--game")
    if matches:
        rows = [[*key, matches[key], round(sizes[key] / 1e6, 1)] for key in sorted(matches)]
        print_table(["game", "kind", "matches", "MB"], rows)
    else:
        click.echo("There is nothing to delete")
    if in_use:
        click.echo(f"Kept, as a room's last match or part of an unfinished tournament: {in_use}")
    if damaged:
        click.echo(f"Kept, as too damaged to tell their age or kind: {' '.join(damaged)}")
    if dry_run:
        return
    if matches:
        if not yes:
            question = f"Delete these for good, with their replays ({matches.total()} in all)?"
            click.confirm(question, abort=True)
        deleted, *_ = _go_through(remote, selection | {"delete": True})
        click.echo(f"Matches deleted: {deleted.total()}")
    _give_space_back(remote)  # An earlier run may have left this undone.


def _go_through(
    remote: Remote, selection: dict[str, Any]
) -> tuple[Counter[tuple[str, str]], Counter[tuple[str, str]], int, list[str]]:
    """Return the matches and their bytes by game and kind, how many are in use, and which are damaged."""
    matches, sizes = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    in_use, after, damaged = 0, 0, []
    while after is not None:
        step = remote.call("POST", "/admin/prune", selection | {"after": after})
        for tally in step["tallies"]:
            matches[tally["game"], tally["kind"]] += tally["matches"]
            sizes[tally["game"], tally["kind"]] += tally["bytes"]
        in_use, after = in_use + step["in_use"], step["next"]
        damaged += step["damaged"]
    return matches, sizes, in_use, damaged


def _give_space_back(remote: Remote) -> None:
    while not (state := remote.call("POST", "/admin/shrink"))["done"]:
        pass
    if state["problem"]:
        raise click.ClickException(
            f"the database has not shrunk: {state['problem']}. New matches will use the space"
            " of those that were deleted, or you can run this again"
        )
    if state["freed_bytes"]:
        click.echo(f"Disk space given back: {state['freed_bytes'] / 1e6:.1f} MB")
