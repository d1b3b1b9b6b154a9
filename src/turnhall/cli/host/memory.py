from typing import TYPE_CHECKING

import click

from turnhall.cli.settings import GatewaySettings

if TYPE_CHECKING:
    from turnhall.gateways.site import Gateway


@click.command("memory")
def command() -> None:
    raise NotImplementedError


def for_serve(settings: GatewaySettings) -> "Gateway | None":
    return None
