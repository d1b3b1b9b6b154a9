"""The commands for a tournament on a running server."""

import time
from itertools import zip_longest
from pathlib import Path
from typing import Any, get_args
from urllib.parse import quote

import click

from turnhall.cli import exports
from turnhall.cli.arguments import game_options
from turnhall.cli.output import local_time, print_table
from turnhall.cli.remote import Remote, with_remote
from turnhall.cli.roster import reading_options, usernames_in
from turnhall.cli.tournament.standings import print_budget, print_standings
from turnhall.cli.values import FILE, Moment
from turnhall.contest.model import Format

_ID = click.argument("tournament", metavar="ID", type=lambda text: quote(text, safe=""))
_REASON = click.option("--reason", default="", help="Kept in the tournament's log.")
_ROSTER = click.option("--roster", type=FILE, help="Enrol everyone in this imported roster.")


@click.group("tournament")
def group() -> None:
    """Run a local tournament, or manage one on a running server."""


def _act(remote: Remote, tournament: str, action: str, **particulars: object) -> None:
    _print_state(remote.call("POST", f"/tournaments/{tournament}/actions/{action}", particulars))


def _print_state(state: dict[str, Any]) -> None:
    due = f", to start at {local_time(state['start_at'])}" if "start_at" in state else ""
    partners = "" if "teams" not in state else ", fixed teams" if "together" in state else ", partners rotate"
    title = f"{state['name']} ({state['game']}, {state['format']}{partners})"
    ranked = state["size"] - state.get("baselines", 0)
    baselines = ", ".join(entrant["name"] for entrant in state["entrants"][ranked:])
    click.echo(f"{title}: {state['status']}, {ranked} entrants{baselines and ' against '}{baselines}{due}")
    if "held" in state:
        click.echo(f"On hold until its rules are back: {state['held']}")


def _print_voided(board: dict[str, Any]) -> None:
    for voided in board["voided"]:
        click.echo(f"Voided pairing {voided['pairing']} waits for {', '.join(voided['waiting_for'])}")
    if board["voided"]:
        click.echo(
            "If they do not come, `restore` puts the result back, and `walkover` goes on without them."
        )


@group.command()
@click.argument("game")
@click.option("--name", help="Its title.")
@click.option(
    "--format", type=click.Choice(get_args(Format)), show_default="round-robin, or gauntlet with --against"
)
@click.option(
    "--best-of",
    type=int,
    help="Matches in each pairing.",
    show_default="1; enough for all to be partners; about 60 in a gauntlet",
)
@click.option("--together", is_flag=True, help="Teams enter together, so partners do not rotate.")
@click.option(
    "--against", metavar="house:LEVEL", multiple=True, help="A gauntlet's baseline. Give it for each."
)
@click.option("--until-sure", is_flag=True, help="Play on where the order is still in doubt.")
@click.option(
    "--budget", type=int, help="The most matches to play until sure.", show_default="grows with the field"
)
@click.option("--rounds", type=int, help="Swiss rounds.", show_default="enough to find a winner")
@click.option("--seats", type=int, help="The size of a table.", show_default="the game's own choice")
@game_options
@click.option("--open/--closed", default=False, help="Whether any account may join by itself.")
@click.option("--no-show-seconds", type=float, default=60, help="How long an absent entrant is waited for.")
@click.option("--pause-seconds", type=float, default=0, help="A pause before each match.")
@with_remote
def create(remote: Remote, **terms: object) -> None:
    """Create a tournament, and print its ID."""
    terms["format"] = terms["format"] or ("gauntlet" if terms["against"] else "round-robin")
    click.echo(remote.call("POST", "/tournaments", terms)["id"])


@group.command()
@_ID
@click.argument("names", nargs=-1)
@_ROSTER
@reading_options
@with_remote
def enrol(
    remote: Remote, tournament: str, names: tuple[str, ...], roster: Path | None, reading: dict[str, Any]
) -> None:
    """Enter accounts, by name or from a roster, and house bots, as house:LEVEL. A+B is a team."""
    if not (names or roster):
        raise click.UsageError("give some usernames, or --roster")
    _act(
        remote,
        tournament,
        "enrol",
        names=[*names, *(usernames_in(remote, roster, reading) if roster else ())],
    )


@group.command()
@_ID
@click.option("--at", "moment", type=Moment(), help=Moment.HELP)
@with_remote
def start(remote: Remote, tournament: str, moment: float | None) -> None:
    """Start now, or at a set time."""
    if moment is not None and moment < time.time():
        raise click.BadParameter(f"{local_time(moment)} has passed", param_hint="--at")
    _act(remote, tournament, "start", at=moment)


def _add_action(action: str, description: str) -> None:
    @group.command(action, help=description)
    @_ID
    @_REASON
    @with_remote
    def command(remote: Remote, tournament: str, reason: str) -> None:
        _act(remote, tournament, action, reason=reason)


@group.command()
@_ID
@click.argument("match", required=False)
@click.option("--pairing", type=int, help="For a walkover, which has no match: its pairing in the export.")
@click.option("--leg", type=int, default=0, help="And its leg.")
@_REASON
@with_remote
def void(remote: Remote, tournament: str, **particulars: object) -> None:
    """Strike out a match, and play it again with a new deal once its players are connected."""
    _act(remote, tournament, "void", **particulars)
    _print_voided(remote.call("GET", f"/tournaments/{tournament}"))


def _add_action_after_void(action: str, description: str) -> None:
    @group.command(action, help=description)
    @_ID
    @click.option("--pairing", type=int, help="As `status` lists it.", show_default="all that wait")
    @_REASON
    @with_remote
    def command(remote: Remote, tournament: str, **particulars: object) -> None:
        _act(remote, tournament, action, **particulars)


@group.command()
@_ID
@click.argument("name")
@_REASON
@with_remote
def disqualify(remote: Remote, tournament: str, name: str, reason: str) -> None:
    """Rank an entrant last. Outside a knockout, all their pairings go to their opponents."""
    _act(remote, tournament, "disqualify", names=[name], reason=reason)


@group.command("list")
@with_remote
def list_all(remote: Remote) -> None:
    """List the latest tournaments."""
    columns = ("id", "name", "game", "format", "status", "size")
    print_table(columns, ([state[key] for key in columns] for state in remote.call("GET", "/tournaments")))


@group.command()
@_ID
@click.option("--wait", is_flag=True, help="First wait for it to end.")
@with_remote
def status(remote: Remote, tournament: str, wait: bool) -> None:
    """Show the progress, who is offline, and the standings."""
    board = remote.call("GET", f"/tournaments/{tournament}")
    while wait and board["tournament"]["status"] not in ("finished", "cancelled"):
        time.sleep(1)
        board = remote.poll(f"/tournaments/{tournament}")
    print_board(board)


def print_board(board: dict[str, Any]) -> None:
    _print_state(board["tournament"])
    _print_progress(board)
    _print_voided(board)
    teams = board["tournament"].get("teams", ())
    players = (
        one for entrant in board["tournament"]["entrants"] for one in entrant.get("players", [entrant])
    )
    offline = [one for one in players if one["id"] not in board["connected"]]
    names = (_both_names(one["name"], board["real_names"].get(one["id"], {})) for one in offline)
    if "assignment" not in board["tournament"]:
        click.echo(f"Offline: {', '.join(names) or 'nobody'}")
    if rows := board["standings"]:
        columns = [key for key in _SHOWN if key in rows[0]]
        if any(row["byes"] for row in rows):
            columns.insert(columns.index("losses") + 1, "byes")
        if any(map(_full_name, rows)):
            columns.insert(columns.index("username") + 1, "real_name")
        rows = [row | {"real_name": _full_name(row)} for row in rows]
        print_standings(rows, columns, board["tournament"]["format"], bool(teams) and not any(teams))


def _print_progress(board: dict[str, Any]) -> None:
    budget, seconds = board["tournament"].get("budget"), board["seconds_left"]
    left = f", {'at most ' if budget else ''}about {seconds:.0f} s to go" if seconds else ""
    now = f"{len(board['live'])} playing{left}"
    if budget and board["pairings"]:
        print_budget(board["matches"], budget, board["stop"])
        click.echo(f"{board['decided']} pairings decided, {now}")
    elif board["most_matches"]:
        click.echo(f"{board['matches']} of {board['most_matches']} matches played, {now}")
    elif board["pairings"]:
        click.echo(f"{board['decided']} of {board['pairings']} pairings decided, {now}")


def _full_name(names: dict[str, str]) -> str:
    """A team's first names are joined by plus signs, and so are its last names."""
    parts = (names.get(key, "").split(" + ") for key in ("firstname", "lastname"))
    return " + ".join(f"{first} {last}".strip() for first, last in zip_longest(*parts, fillvalue=""))


def _both_names(shown: str, real: dict[str, str]) -> str:
    parts = dict.fromkeys([_full_name(real), real.get("username", "")])
    more = ", ".join(part for part in parts if part not in ("", shown))
    return f"{shown} ({more})" if more else shown


_SHOWN = (
    "rank",
    "name",
    "username",
    "points",
    "wins",
    "draws",
    "losses",
    "timeouts",
    "illegal",
    "forfeits",
    "status",
)


@group.command()
@_ID
@click.argument("table", type=click.Choice(["standings", "matches"]))
@exports.JSON
@exports.OUT
@with_remote
def export(remote: Remote, tournament: str, table: str, as_json: bool, out: Any) -> None:
    """Write the standings or the matches. An organiser's export has real names."""
    exports.download(remote, f"/tournaments/{tournament}/{table}", as_json, out)


@group.command()
@_ID
@with_remote
def log(remote: Remote, tournament: str) -> None:
    """Show who did what to a tournament."""
    acts = remote.call("GET", f"/tournaments/{tournament}/acts")
    print_table(
        ("at", "by", "act", "detail"), ((local_time(a["at"]), a["by"], a["act"], a["detail"]) for a in acts)
    )


_add_action("pause", "Stop every match and clock.")
_add_action("resume", "Go on after a pause.")
_add_action("cancel", "End it without a result.")
_add_action_after_void("restore", "Put back a voided result that has not been played again.")
_add_action_after_void("walkover", "Stop waiting after a void: whoever is not connected loses.")
