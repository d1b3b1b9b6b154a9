"""Standard output in whatever encoding it has, tables on it, and notes on standard error."""

import io
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

import click

from turnhall.runner.output import harmless


def escape_unprintable() -> None:
    """From now on, a character that the output's encoding lacks is written as an escape such as \\u0141."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def printable(text: str) -> str:
    """Return the text as standard output will show it."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def print_note(text: str) -> None:
    with suppress(OSError):  # Ctrl-C also ends the command that our output is piped to.
        click.echo(text, err=True)


def local_time(moment: float) -> str:
    return datetime.fromtimestamp(moment).astimezone().isoformat(" ", "seconds")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print cells literally, with no markup or control characters. Numbers line up on the right."""
    from rich.console import Console
    from rich.table import Table

    listed = list(rows)
    table = Table(box=None, pad_edge=False)
    for index, heading in enumerate(headings):
        numeric = all(isinstance(row[index], int | float) for row in listed)
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for row in listed:
        table.add_row(
            *(f"{cell:g}" if isinstance(cell, float) else printable(harmless(str(cell))) for cell in row)
        )
    width = None if sys.stdout.isatty() else 10_000  # In a pipe, a row stays on one line.
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    with console.capture() as captured:
        console.print(table)
    print(re.sub(" +$", "", captured.get(), flags=re.MULTILINE), end="", flush=True)
