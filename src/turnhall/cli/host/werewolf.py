"""`turnhall host werewolf`."""

from typing import TYPE_CHECKING, Any

import click

from turnhall.cli.settings import GatewaySettings, Settings, take, with_settings

if TYPE_CHECKING:
    from turnhall.gateways.services import Gateway


@click.command("werewolf")
@click.option("--step-seconds", type=float, show_default="15 to 30, by role", help="Length of a night step.")
@click.option(
    "--confirm-seconds",
    type=float,
    show_default="5",
    help="Time to confirm a step's end; 0 waits for nobody.",
)
@click.option("--day-seconds", type=float, show_default="300", help="Time to argue and vote.")
@with_settings
def command(**given: Any) -> None:
    """Serve One Night Werewolf at /werewolf on the web port."""
    from turnhall.cli.server.run import run_server
    from turnhall.gateways.werewolf.gateway import WerewolfGateway

    settings = take(Settings, given)
    options = {name: seconds for name, seconds in given.items() if seconds is not None}
    run_server(settings, [WerewolfGateway(options)])


def for_serve(settings: GatewaySettings) -> "Gateway | None":
    from turnhall.gateways.werewolf.gateway import WerewolfGateway

    return WerewolfGateway({}, listening=settings.werewolf)
