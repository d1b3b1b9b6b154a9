"""`turnhall play`."""

import signal
import sys
from contextlib import ExitStack
from typing import Any

import click

from turnhall.cli.arguments import USUAL_SERVER, game_options, plain_errors


@click.command()
@click.argument("url", required=False, envvar="TURNHALL_URL")
@click.option("--name", help="Your name.")
@click.option("--game", help="Skip the menu, and play this against house bots.")
@click.option("--join", metavar="CODE", help="Skip the menu, and join this room.")
@click.option("--watch", metavar="CODE", help="Skip the menu, and watch this room.")
@click.option("--resume", metavar="TOKEN", help="Go back to a slow game, as you were told when you quit it.")
@click.option("--local", is_flag=True, help="Start a server of your own, even if one is running.")
@game_options
def play(url: str | None, local: bool, **presets: Any) -> None:
    """Play in the terminal.

    Without a URL this uses the server on this machine, or starts one for as long as you play.
    """
    from turnhall.catalog import installed_games
    from turnhall.cli.own_server import own_server
    from turnhall.cli.remote import Remote
    from turnhall.client.terminal.menu import Menu, Presets

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # An orderly exit restores the terminal.
    with plain_errors(), ExitStack() as started:
        server = Remote.at(url or USUAL_SERVER)
        if local or (url is None and not server.answers()):
            click.echo("Starting a server of your own, for play against house bots.")
            server = Remote.at(started.enter_context(own_server()))
        Menu(server.url, server.call("GET", "/games"), installed_games(), Presets(**presets)).run()
