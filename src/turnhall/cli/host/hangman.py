"""`turnhall host hangman`."""

from typing import TYPE_CHECKING, Any

import click

from turnhall.cli.settings import (
    HANGMAN_PORT,
    GatewaySettings,
    Settings,
    setting_options,
    take,
    with_settings,
)
from turnhall.cli.values import PORT

if TYPE_CHECKING:
    from turnhall.gateways.services import Gateway


@click.command("hangman")
@click.option(
    "--game-port",
    "hangman_port",
    type=PORT,
    envvar="TURNHALL_HANGMAN_PORT",
    show_default=str(HANGMAN_PORT),
    help="The WISIELEC port; 0 picks a free one.",
)
@setting_options("hangman_certificate", "hangman_key")
@with_settings
def command(**given: Any) -> None:
    """Serve Hangman's WISIELEC protocol, over TLS and plain TCP."""
    from turnhall.cli.server.run import run_server

    gateway = _gateway(take(GatewaySettings, given), "--game-port")
    run_server(take(Settings, given), [gateway])


def for_serve(settings: GatewaySettings) -> "Gateway | None":
    return None if settings.hangman_port == "off" else _gateway(settings, "--hangman-port")


def _gateway(settings: GatewaySettings, port_flag: str) -> "Gateway":
    from turnhall.gateways.hangman.gateway import HangmanGateway
    from turnhall.gateways.services import Port

    if settings.hangman_key and not settings.hangman_certificate:
        raise click.UsageError("--hangman-key needs --hangman-certificate")
    port = Port(HANGMAN_PORT, port_flag, settings.hangman_port)
    return HangmanGateway(port, settings.hangman_certificate, settings.hangman_key)
