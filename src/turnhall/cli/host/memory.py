"""`turnhall host memory`."""

from typing import TYPE_CHECKING, Any

import click

from turnhall.cli.settings import MEMORY_PORT, GatewaySettings, Settings, setting_options, take, with_settings
from turnhall.cli.values import PORT

if TYPE_CHECKING:
    from turnhall.gateways.services import Gateway

_PLAYERS = 2
_SIDE = 4
_MOVE_SECONDS = 300


@click.command("memory")
@click.argument("players", type=int, default=_PLAYERS)
@click.argument("side", type=int, default=_SIDE)
@with_settings
@click.option(
    "--game-port",
    "memory_port",
    type=PORT,
    default=MEMORY_PORT,
    envvar="TURNHALL_MEMORY_PORT",
    help="The Memory port; 0 picks a free one.",
)
@setting_options("memory_pause")
@click.option("--move-seconds", type=float, default=_MOVE_SECONDS, help="Time for each pick.")
@click.option("--bots", type=click.IntRange(0), default=0, help="House bots among each table's players.")
@click.option("--show-solution", is_flag=True, help="Print each deal, and the board after each pair.")
@click.option("--once", is_flag=True, help="Exit after one game.")
def command(
    players: int, side: int, move_seconds: float, bots: int, show_solution: bool, once: bool, **given: Any
) -> None:
    """Serve Memory's own protocol.

    A table starts when it has PLAYERS (1 to 8, by default 2). Its board has SIDE tiles along each edge
    (even, 2 to 10, by default 4).
    """
    from turnhall.cli.server.run import run_server
    from turnhall.gateways.memory.gateway import MemoryGateway, TableSettings
    from turnhall.gateways.services import Port

    if bots >= players > 0:
        problem = f"a table of {players} takes from 0 up to {players - 1} bots, not {bots}"
        raise click.BadParameter(problem, param_hint="--bots")
    settings = take(GatewaySettings, given)
    gateway = MemoryGateway(
        Port(MEMORY_PORT, "--game-port", settings.memory_port),
        settings.memory_pause,
        TableSettings(players, side, move_seconds, bots),
        once,
        show_solution,
    )
    run_server(take(Settings, given), [gateway])


def for_serve(settings: GatewaySettings) -> "Gateway | None":
    from turnhall.gateways.memory.gateway import MemoryGateway, TableSettings
    from turnhall.gateways.services import Port

    if settings.memory_port == "off":
        return None
    port = Port(MEMORY_PORT, "--memory-port", settings.memory_port)
    return MemoryGateway(port, settings.memory_pause, TableSettings(_PLAYERS, _SIDE, _MOVE_SECONDS))
