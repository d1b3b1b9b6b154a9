"""`turnhall host bomberman`, which spells its flags as the original server does."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from turnhall.cli.settings import (
    BOMBERMAN_PORT,
    BOMBERMAN_SPECTATOR_PORT,
    CommandT,
    GatewaySettings,
    Settings,
    take,
    with_settings,
)
from turnhall.cli.values import GamePort

if TYPE_CHECKING:
    from turnhall.gateways.services import Gateway


def _flag(names: str, *declarations: str, **arguments: Any) -> Callable[[CommandT], CommandT]:
    """Declare an option that may be written with one dash or two."""
    spellings = [dashes + name for name in names.split() for dashes in ("-", "--")]
    return click.option(*spellings, *declarations, **arguments)


def _game_option(
    names: str, option: str, default: float, description: str, convert: Callable[[Any], float] | None = None
) -> Callable[[CommandT], CommandT]:
    """Declare a flag that sets one of the game's options, and is checked by the game."""

    def check(_context: click.Context, _flag: click.Parameter, given: float) -> float:
        from turnhall.engine.errors import Refused
        from turnhall.engine.options import parse_options
        from turnhall.games.bomberman.options import BombermanOptions

        value = convert(given) if convert else given
        try:
            parse_options(BombermanOptions, {option: value})
        except Refused as refusal:
            raise click.BadParameter(refusal.message) from None
        return value

    return _flag(names, option, default=default, callback=check, help=description)


def _port(flag: str, setting: str, description: str, **arguments: Any) -> Callable[[CommandT], CommandT]:
    variable = f"TURNHALL_{setting.upper()}"
    return click.option(flag, setting, type=GamePort(), envvar=variable, help=description, **arguments)


@click.command("bomberman")
@_flag("players", default=2, help="Seats at the table, and games in a match.")
@_game_option("rounds", "rounds", 200, "Rounds in a game.", lambda rounds: max(rounds, 1))
@_game_option("width", "width", 20, "Columns of the map, border included.")
@_game_option("height", "height", 20, "Rows of the map, border included.")
@_game_option("timeout", "move_seconds", 0.5, "Seconds to wait for moves after the prompt.")
@_game_option(
    "mintimeout maxSpeed",
    "min_round_seconds",
    100.0,
    "Milliseconds between a frame and the next prompt.",
    lambda milliseconds: milliseconds / 1000,
)
@_game_option("fuse", "fuse_rounds", 5, "Rounds until a bomb explodes.")
@_game_option("stun", "stun_rounds", 5, "Rounds from being hit until the next step.")
@_game_option("hat", "hat_rounds", 30, "Rounds for which a hat protects.")
@_game_option("countdown", "countdown_seconds", 0.0, "Seconds for people to get ready before a match.")
@_flag(
    "w",
    is_flag=False,
    flag_value="true",
    type=lambda text: click.BOOL(text.removeprefix("=")),  # click leaves the = of -w=true in place.
    metavar="[BOOLEAN]",
    expose_value=False,
    help="Has no effect, as the web port is always open.",
)
@_flag("once", is_flag=True, help="Exit after one match.")
@_flag("manual", is_flag=True, help="Wait for the console's start, even when the table is full.")
@_flag("bots", default=0, help="Seats that house bots take.")
@_port("--game-port", "bomberman_port", "The players' port.", default=BOMBERMAN_PORT)
@_port(
    "--spectator-port", "bomberman_spectator_port", "The spectators' port.", show_default="the next one up"
)
@with_settings
def command(players: int, once: bool, manual: bool, bots: int, **given: Any) -> None:
    """Serve one Bomberman table, with a console on standard input."""
    from turnhall.cli.server.run import run_server
    from turnhall.gateways.bomberman.gateway import TABLES, BombermanGateway
    from turnhall.gateways.services import Port

    if bots and not 0 < bots < players:
        raise click.BadParameter(f"must be from 0 up to {players - 1}, to leave a seat", param_hint="--bots")
    settings, ports = take(Settings, given), take(GatewaySettings, given)
    spectator_port = ports.bomberman_spectator_port
    if spectator_port is None:
        spectator_port = _next_up(ports.bomberman_port)
    gateway = BombermanGateway(
        Port(BOMBERMAN_PORT, "--game-port", ports.bomberman_port),
        Port(BOMBERMAN_SPECTATOR_PORT, "--spectator-port", spectator_port),
        replace(TABLES, seats=players, options=given, auto_start=not manual, only_one=True, house_bots=bots),
        console=True,
        once=once,
    )
    run_server(settings, [gateway])


def _next_up(port: int | str | None) -> int | str | None:
    if port == 65_535:
        raise click.BadParameter(
            "no port is above it, so give --spectator-port too", param_hint="--game-port"
        )
    return port + 1 if port and isinstance(port, int) else port


def for_serve(settings: GatewaySettings) -> "Gateway | None":
    from turnhall.gateways.bomberman.gateway import BombermanGateway
    from turnhall.gateways.services import Port

    if settings.bomberman_port == "off" and settings.bomberman_spectator_port in (None, "off"):
        return None
    return BombermanGateway(
        Port(BOMBERMAN_PORT, "--bomberman-port", settings.bomberman_port),
        Port(BOMBERMAN_SPECTATOR_PORT, "--bomberman-spectator-port", settings.bomberman_spectator_port),
    )
