"""`turnhall host GAME`: one module for each gateway, which also says how `serve` sets it up."""

import click

from turnhall.cli.host import bomberman, hangman, memory, nope, werewolf

GATEWAYS = (bomberman, hangman, memory, nope, werewolf)


@click.group(commands=[module.command for module in GATEWAYS])
def host() -> None:
    """Serve one game's own protocol, with its original's arguments."""
