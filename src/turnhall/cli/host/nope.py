"""`turnhall host nope`."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from turnhall.cli.settings import GatewaySettings, Settings, setting_options, take, with_settings

if TYPE_CHECKING:
    from turnhall.gateways.services import Gateway

_SETTINGS = [declared.name for declared in fields(GatewaySettings) if declared.name.startswith("nope_")]


@click.command("nope")
@setting_options(*_SETTINGS, without_prefix="nope_")
@with_settings
def command(**given: Any) -> None:
    """Serve the Nope! tournament protocol: REST and Socket.IO, on the web port."""
    from turnhall.cli.server.run import run_server

    gateway = _gateway(take(GatewaySettings, given))
    run_server(take(Settings, given), [gateway])


def for_serve(settings: GatewaySettings) -> "Gateway | None":
    return _gateway(settings) if settings.nope else None


def _gateway(settings: GatewaySettings) -> "Gateway":
    from turnhall.gateways.nope.dialects import DIALECTS, NopeSettings
    from turnhall.gateways.nope.gateway import NopeGateway

    dialect = DIALECTS[settings.nope_dialect]
    return NopeGateway(
        NopeSettings(dialect, settings.nope_rules, settings.nope_move_pause, settings.nope_game_pause)
    )
