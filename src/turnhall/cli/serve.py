"""`turnhall serve`."""

from dataclasses import fields
from typing import Any

import click

from turnhall.cli.host import GATEWAYS
from turnhall.cli.settings import GatewaySettings, Settings, setting_options, take, with_settings


@click.command()
@with_settings
@setting_options(*(declared.name for declared in fields(GatewaySettings)))
def serve(**given: Any) -> None:
    """Run the hall, with every gateway."""
    from turnhall.cli.server.run import run_server

    settings = take(GatewaySettings, given)
    gateways = [gateway for module in GATEWAYS if (gateway := module.for_serve(settings))]
    run_server(take(Settings, given), gateways)
