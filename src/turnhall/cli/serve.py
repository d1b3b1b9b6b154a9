"""`turnhall serve`."""

from typing import Any

import click

from turnhall.cli.settings import Settings, with_settings


@click.command()
@with_settings
def serve(**settings: Any) -> None:
    """Run the hall."""
    from turnhall.cli.server import run_server

    run_server(Settings(**settings))
