"""Tables on the terminal."""

import re
import sys
from collections.abc import Iterable, Sequence


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are shown as the text that they are. Numbers line up on the right."""
    from rich.console import Console
    from rich.table import Table

    listed = list(rows)
    table = Table(box=None, pad_edge=False)
    for index, heading in enumerate(headings):
        numeric = all(isinstance(row[index], int | float) for row in listed)
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for row in listed:
        table.add_row(*(f"{cell:g}" if isinstance(cell, float) else str(cell) for cell in row))
    width = None if sys.stdout.isatty() else 10_000  # in a pipe, a row stays on one line
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    with console.capture() as captured:
        console.print(table)
    print(re.sub(" +$", "", captured.get(), flags=re.MULTILINE), end="", flush=True)
