"""`python -m benchmarks [ROW...]`."""

import os
import resource
from importlib import import_module

import click

from benchmarks.figures import Figure
from benchmarks.servers import CLIENT_CORE

ROWS = ["yardstick", "contest", "idle", "latency", "spectators", "simulate", "runner", "rollouts"]
ROWS += ["restart", "help"]
WIDE = ["games", "wires", "crowds"]
_LINE = "{:11}{:48}{:>13}{:>6}{:>6}  {:7}{}"


def line(row: str, figure: Figure) -> str:
    value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:#.3g}"
    must, aim = ("" if bar is None else f"{bar:g}" for bar in (figure.must, figure.aim))
    return _LINE.format(
        row, figure.what, f"{value} {figure.unit:5}", must, aim, figure.verdict, figure.beside
    )


@click.command()
@click.argument("rows", nargs=-1, type=click.Choice([*ROWS, "cluster", "features", "wide", *WIDE]))
def main(rows: tuple[str, ...]) -> None:
    """Time Turnhall beside its peers. By default, on every row but `cluster`, `features` and `wide`."""
    os.sched_setaffinity(0, {CLIENT_CORE})
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    click.echo(_LINE.format("", "", "measured   ", "must", "aim", "", ""))
    for row in [row for name in rows or ROWS for row in (WIDE if name == "wide" else [name])]:
        module = row if row == "features" else f"{'wide' if row in WIDE else 'rows'}.{row}"
        for figure in import_module(f"benchmarks.{module}").measure():
            click.echo(line(row, figure))


main()
