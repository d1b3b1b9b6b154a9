"""`turnhall tournament`."""

import click

from turnhall.cli.tournament import manage
from turnhall.cli.tournament.run import run


@click.group(commands=[run, *manage.COMMANDS])
def tournament() -> None:
    """Run a local tournament, or manage one on a running server."""
