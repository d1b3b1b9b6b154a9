"""The commands for a class's roster, pseudonyms, tokens and grades."""

import csv
import io
from base64 import b64encode
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from turnhall import limits
from turnhall.cli.arguments import plain_errors, read_text
from turnhall.cli.operator_file import private_opener
from turnhall.cli.output import print_table
from turnhall.cli.remote import Remote, with_remote
from turnhall.cli.values import FILE

_FIELDS = {
    "username": "what tells people apart, such as a login, an address or a number",
    "firstname": "first names",
    "lastname": "last names",
    "name": "whole names",
    "pseudonym": "public names",
    "group": "teams, which share a hand-in",
}
_FAULTS_SHOWN = 20
_LARGEST_FILE = limits.HTTP_BODY_BYTES * 3 // 4 - 4096
"""The file travels in base64."""
_OUT = click.Path(dir_okay=False, path_type=Path)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give the command `reading`, which says how a roster is to be read."""

    @wraps(command)
    def wrapper(*given: Any, encoding: str, sheet: str | None, **named: Any) -> None:
        columns = {
            field: heading for field in _FIELDS if (heading := named.pop(f"{field}_column")) is not None
        }
        command(*given, reading={"encoding": encoding, "sheet": sheet, "columns": columns}, **named)

    click.option("--encoding", default="UTF-8", help="Of a CSV file, such as windows-1252.")(wrapper)
    click.option("--sheet", metavar="NAME", help="The workbook's sheet to read.")(wrapper)
    for field, content in reversed(_FIELDS.items()):
        click.option(f"--{field}-column", metavar="HEADING", help=f"The column of {content}.")(wrapper)
    return wrapper


def usernames_in(remote: Remote, file: Path, reading: dict[str, Any]) -> list[str]:
    """The accounts that a roster names, whether or not a roster made them."""
    preview = remote.call("POST", "/roster/preview", _source(file, reading))
    _refuse(
        [fault for fault in preview["faults"] if not fault["clash"] or fault["cause"] == "which_namesake"]
    )
    return [person["username"] for person in preview["people"]]


@click.command()
@click.argument("file", type=FILE)
@click.option("--out", type=_OUT, help="A new CSV file for the tokens.")
@click.option(
    "--class",
    "class_name",
    metavar="NAME",
    help="The class that they join, or a new one.",
    show_default="the class that the file fits, or else a new one",
)
@click.option("--dry-run", is_flag=True, help="Show what is understood, and import nothing.")
@click.option(
    "--pseudonyms/--no-pseudonyms",
    default=None,
    help="Give everyone a made-up name for public boards, or show their usernames there.",
    show_default="a pseudonym where the username would give somebody away",
)
@reading_options
@with_remote
def roster(
    remote: Remote,
    file: Path,
    out: Path | None,
    class_name: str | None,
    dry_run: bool,
    pseudonyms: bool | None,
    reading: dict[str, Any],
) -> None:
    """Make an account and a bot token for each person in a CSV file or an .xlsx workbook.

    Columns are found by their headings. To say that none holds a field, give "" as its HEADING.
    """
    if not (out or dry_run):
        raise click.UsageError("give --out for the tokens, or --dry-run")
    source = _source(file, reading) | {"pseudonyms": pseudonyms, "class_name": class_name}
    preview = remote.call("POST", "/roster/preview", source)
    _refuse(preview["faults"])
    if out and not dry_run:
        rows = _save_tokens(out, lambda: remote.call("POST", "/roster", source))
        new = sum(bool(row["token"]) for row in rows)
        click.echo(
            f"{new} new accounts, and {len(rows) - new} that keep their tokens. The new tokens are in {out}"
        )
    else:
        _print_people(preview["people"])
    _print_understood(preview)


@click.command()
@click.argument("usernames", nargs=-1)
@with_remote
def pseudonyms(remote: Remote, usernames: tuple[str, ...]) -> None:
    """Give a pseudonym to these accounts, or to every student who has none. Old matches show it too."""
    given = remote.call("POST", "/pseudonyms", {"usernames": usernames})
    click.echo(f"{len(given)} new pseudonyms")
    if given:
        print_table(("username", "pseudonym"), sorted(given.items()))


@click.command("replace-unused-tokens")
@click.option("--out", required=True, type=_OUT, help="A new CSV file for the tokens.")
@with_remote
def replace_unused_tokens(remote: Remote, out: Path) -> None:
    """Replace every student's token that has never been used. The old ones and their links stop working."""
    rows = _save_tokens(out, lambda: remote.call("POST", "/roster/unused-tokens"))
    click.echo(f"{len(rows)} tokens were never used, and are replaced. The new tokens are in {out}")


@click.command("grade-book")
@click.argument("export", type=FILE)
@click.option("--grade", required=True, metavar="COLUMN", help="The export's column to grade by.")
@click.option("--item", required=True, metavar="HEADING", help="What the grade book calls the grade.")
@click.option("--out", type=click.File("wb", atomic=True), default="-", help="The file to write.")
def grade_book(export: Path, grade: str, item: str, out: Any) -> None:
    """Cut an EXPORT down to the ids and the one grade that the roster's grade book takes."""
    from turnhall.contest.reports import to_csv
    from turnhall.hall.accounts.grade_book import upload_rows

    try:
        rows = list(csv.DictReader(io.StringIO(read_text(export)), restval=""))
    except csv.Error as error:
        raise click.UsageError(f"{export} is not a CSV file: {error}") from None
    with plain_errors():
        out.write(to_csv(upload_rows(rows, grade, item)))


def _source(file: Path, reading: dict[str, Any]) -> dict[str, Any]:
    with file.open("rb") as opened:
        content = opened.read(_LARGEST_FILE + 1)
    if len(content) > _LARGEST_FILE:
        raise click.ClickException(
            f"{file} has over {_LARGEST_FILE // 1024} KiB; remove columns, or split it"
        )
    return {"file": b64encode(content).decode(), **reading}


def _refuse(faults: list[dict[str, Any]]) -> None:
    lines = [fault["message"] + _flag_for(fault) for fault in faults[:_FAULTS_SHOWN]]
    if len(faults) > _FAULTS_SHOWN:
        lines.append(f"and {len(faults) - _FAULTS_SHOWN} more")
    if lines:
        raise click.ClickException("\n".join(lines))


def _flag_for(remark: dict[str, Any]) -> str:
    flag = {
        "not_text": "--encoding",
        "which_sheet": "--sheet",
        "which_column": f"--{remark['values'].get('field')}-column",
        "not_teams": "--group-column",
        "teams": 'for none, --group-column ""',
        "still_public": "--pseudonyms",
        **dict.fromkeys(("which_class", "new_class", "known_class"), "--class"),
        **dict.fromkeys(("no_header", "no_username", "namesake"), "--username-column"),
    }.get(remark["cause"])
    return f" ({flag})" if flag else ""


def _save_tokens(out: Path, fetch: Callable[[], list[dict[str, str]]]) -> list[dict[str, str]]:
    from turnhall.contest.reports import to_csv

    try:  # The file is made first, since tokens are shown only once.
        output = open(out, "xb", opener=private_opener)  # noqa: SIM115
    except OSError as error:
        raise click.BadParameter(f"cannot create {out}: {error.strerror}", param_hint="--out") from None
    try:
        with output:
            rows = fetch()
            output.write(to_csv(rows) if rows else b"")
    except click.ClickException:
        out.unlink()
        raise
    return rows


def _print_people(people: list[dict[str, Any]]) -> None:
    rows = (
        (
            *(person[key] for key in ("line", "username", "firstname", "lastname")),
            "(a new pseudonym)" if person["gets_pseudonym"] else person["pseudonym"] or person["username"],
            person["group"],
            "known" if person["known"] else "new",
        )
        for person in people
    )
    print_table(("line", "username", "firstname", "lastname", "in public", "team", "account"), rows)
    click.echo("\nThis was a dry run, so nothing is imported.")


def _print_understood(preview: dict[str, Any]) -> None:
    people = preview["people"]
    columns = ", ".join(f"{field} from {heading!r}" for field, heading in preview["columns"].items())
    sheet = f" in the sheet {preview['sheet']!r}" if preview["sheet"] else ""
    click.echo(f"Read {len(people)} people{sheet}: {columns}")
    click.echo(f"Their class is {preview['class_name']!r}")
    if preview["kept"]:
        click.echo(f"Kept for organisers and exports: {', '.join(map(repr, preview['kept']))}")
    hidden = sum(bool(person["pseudonym"] or person["gets_pseudonym"]) for person in people)
    click.echo(f"In public, {hidden} go by a pseudonym and {len(people) - hidden} by their username")
    for note in preview["notes"]:
        click.echo(f"Note: {note['message']}{_flag_for(note)}")
