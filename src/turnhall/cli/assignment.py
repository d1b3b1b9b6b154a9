"""`turnhall assignment`: an organiser's commands, from creating an assignment to exporting its grades."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from turnhall.cli import exports
from turnhall.cli.arguments import game_options
from turnhall.cli.output import local_time, print_table
from turnhall.cli.remote import Remote, with_remote
from turnhall.cli.settings import CommandT
from turnhall.cli.submit import ASSIGNMENT, upload_of, verdict_of
from turnhall.cli.values import Deadline
from turnhall.contest.model import Format
from turnhall.runner.output import harmless

_FINAL_TERMS = ("format", "best_of", "rounds", "until_sure", "budget", "together")
_POLL_SECONDS = 0.5


@click.group()
def assignment() -> None:
    """Take hand-ins on a running server, and grade them."""


def _final_options(command: CommandT) -> CommandT:
    chosen = "gauntlet with --against, else round-robin, or swiss for a large class"
    options: list[Callable[[CommandT], CommandT]] = [
        click.option(
            "--format", type=click.Choice(get_args(Format)), help="The final's.", show_default=chosen
        ),
        click.option("--best-of", type=int, help="Matches in each pairing, or deals against each baseline."),
        click.option("--rounds", type=int, help="Swiss rounds."),
        click.option(
            "--until-sure/--no-until-sure",
            default=None,
            help="Play on where the order is in doubt.",
            show_default="until-sure",
        ),
        click.option("--budget", type=int, help="The most matches that the final may take."),
        click.option(
            "--together/--no-together",
            default=None,
            help="Each hand-in plays a whole team, so partners do not rotate.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@assignment.command()
@click.argument("game")
@click.option("--name", help="Its title.")
@click.option(
    "--class", "class_name", metavar="NAME", help="Whom it is for, if the server has several classes."
)
@click.option("--deadline", type=Deadline(), help=Deadline.HELP)
@click.option("--against", multiple=True, metavar="house:LEVEL", help="A baseline for the final's gauntlet.")
@click.option("--seats", type=int, help="The size of a table.", show_default="the game's own choice")
@game_options
@click.option("--practice/--no-practice", default=True, help="Whether hand-ins play the ladder.")
@_final_options
@with_remote
def create(remote: Remote, **terms: Any) -> None:
    """Create an assignment, and print its ID."""
    terms["final"] = {name: terms.pop(name) for name in _FINAL_TERMS}
    click.echo(remote.call("POST", "/assignments", terms)["id"])
    if terms["deadline"] is not None and terms["deadline"] < time.time():
        click.echo("Its deadline has passed, so only an organiser can bring hand-ins in.", err=True)


@assignment.command("list")
@with_remote
def list_all(remote: Remote) -> None:
    """List the assignments."""
    rows = [
        [one["id"], one["name"], one["game"], _deadline(one), one["final"] or "", one["class_name"]]
        for one in remote.call("GET", "/assignments")
    ]
    print_table(["id", "name", "game", "deadline", "final", "class"], rows)


def _deadline(of: dict[str, Any]) -> str:
    return "none" if of["deadline"] is None else local_time(of["deadline"])


@assignment.command()
@ASSIGNMENT
@with_remote
def status(remote: Remote, assignment: str) -> None:
    """Show who has handed in, and which version counts. A student sees their own."""
    board = remote.call("GET", f"/assignments/{assignment}")
    info = board["assignment"]
    click.echo(f"{info['name']} ({info['game']}), deadline: {_deadline(info)}")
    if info["final"]:
        click.echo(f"Its final is the tournament {info['final']}, which is {board['final_status']}")
    if info["problem"]:
        click.echo(f"Problem: {harmless(info['problem'])}")
    rows = [
        [
            *(entry[key] for key in ("username", "name", "group", "versions")),
            verdict_of(entry["latest"]),
            f"version {entry['counting']['number']}" if entry["counting"] else "",
            _deadline(entry) if entry["extended"] else "",
        ]
        for entry in board["entries"]
    ]
    print_table(["username", "name", "team", "versions", "latest", "counts", "extended to"], rows)


@assignment.command()
@ASSIGNMENT
@click.argument("at", metavar="TIME", type=Deadline())
@with_remote
def deadline(remote: Remote, assignment: str, at: float | None) -> None:
    """Move the class's deadline to TIME, or to `none`. After a final, that opens the assignment again."""
    info = remote.call("POST", f"/assignments/{assignment}/deadline", {"at": at})
    click.echo(f"Deadline: {_deadline(info)}")


@assignment.command()
@ASSIGNMENT
@click.argument("student")
@click.argument("at", metavar="TIME", type=Deadline())
@with_remote
def extend(remote: Remote, assignment: str, student: str, at: float | None) -> None:
    """Give a STUDENT and their team until TIME. `none` takes the extension away."""
    info = remote.call("POST", f"/assignments/{assignment}/deadline", {"at": at, "student": student})
    click.echo(
        f"{student} has no extension" if at is None else f"{student} may hand in until {local_time(at)}"
    )
    if at is not None and info["closed"]:
        click.echo("The final has been called. To count what they hand in, play it with `final --again`.")


@assignment.command("import")
@ASSIGNMENT
@click.argument("download", type=click.Path(exists=True, path_type=Path))
@with_remote
def import_all(remote: Remote, assignment: str, download: Path) -> None:
    """Import a folder or zip of hand-ins, as Moodle or Canvas delivers it, or with one for each username."""
    rows = remote.call("POST", f"/assignments/{assignment}/import", upload_of(download))
    table = [
        [
            row["label"],
            row["username"] or "",
            f"version {row['hand_in']['number']}" if row["hand_in"] else f"left out: {row['problem']}",
            _import_note(row),
        ]
        for row in rows
    ]
    print_table(["files", "student", "imported as", "note"], table)
    click.echo(f"`turnhall assignment status {assignment}` shows which of them work.")
    if left_out := sum(not row["hand_in"] for row in rows):
        advice = f"hand in each with `turnhall submit {assignment} BOT --student USERNAME`"
        raise click.ClickException(f"{left_out} of {len(rows)} are left out; {advice}")


def _import_note(row: dict[str, Any]) -> str:
    notes = ["marked late"] if row["late"] else []
    if (hand_in := row["hand_in"]) and hand_in["verdict"] == "works" and not hand_in["counts"]:
        notes.append("a later version counts")
    return ", ".join(notes)


@assignment.command()
@ASSIGNMENT
@click.option("--wait", is_flag=True, help="Wait for its end, and print the standings.")
@click.option("--again", is_flag=True, help="Play a new final, in place of one that is over.")
@click.option("--reinstate", is_flag=True, help="Let in those whom the earlier final disqualified.")
@_final_options
@with_remote
def final(remote: Remote, assignment: str, wait: bool, again: bool, reinstate: bool, **terms: object) -> None:
    """Freeze the versions, play the final, and print its tournament's ID."""
    from turnhall.cli.tournament.manage import print_board

    path = f"/assignments/{assignment}"
    before = remote.call("GET", path)
    remote.call("POST", f"{path}/final", terms, again=again, reinstate=reinstate)
    board = _wait_for(remote, path, lambda board: not board["assignment"]["starting"])
    if not board["assignment"]["closed"]:
        why = board["assignment"]["problem"] or "a new deadline has called it off"
        raise click.ClickException(f"the final cannot start: {why}")
    click.echo(tournament := board["assignment"]["final"])
    if tournament == before["assignment"]["final"]:
        click.echo("This final was called earlier, and stays as it is. --again plays a new one.", err=True)
    else:
        cut_short = [entry for entry in before["entries"] if entry["extended"] and entry["may_hand_in"]]
        _list_students("Students whose extension this ends", cut_short)
    _list_students(
        "Students without a working version", [one for one in board["entries"] if not one["counting"]]
    )
    if wait:
        board = _wait_for(remote, path, lambda board: board["final_status"] in ("finished", "cancelled"))
        print_board(remote.call("GET", f"/tournaments/{tournament}"))
        if board["final_status"] == "cancelled":
            sys.exit(1)


def _list_students(who: str, entries: list[dict[str, Any]]) -> None:
    if entries:
        names = ", ".join(entry["username"] for entry in entries[:20]) + (", ..." if entries[20:] else "")
        click.echo(f"{who}: {len(entries)} ({names})", err=True)


def _wait_for(remote: Remote, path: str, is_done: Callable[[Any], bool]) -> Any:
    told = ""
    while not is_done(board := remote.poll(path)):
        if (problem := board["assignment"]["problem"]) and problem != told:
            click.echo(f"Waiting: {harmless(told := problem)}", err=True)
        time.sleep(_POLL_SECONDS)
    return board


@assignment.command()
@ASSIGNMENT
@exports.JSON
@exports.OUT
@with_remote
def export(remote: Remote, assignment: str, as_json: bool, out: Any) -> None:
    """Write a row for each student, with their standing, their version and the roster's columns."""
    path = f"/assignments/{assignment}"
    exports.download(remote, f"{path}/grades", as_json, out)
    if not remote.call("GET", path)["assignment"]["final"]:
        click.echo("No final has been played, so this only tells who has handed in.", err=True)


@assignment.command()
@ASSIGNMENT
@click.confirmation_option(prompt="This deletes every hand-in, and cannot be undone. Go on?")
@with_remote
def delete(remote: Remote, assignment: str) -> None:
    """Delete an assignment, with its code and its bots' output. Its matches and its final stay."""
    remote.call("DELETE", f"/assignments/{assignment}")
    click.echo("Deleted")
