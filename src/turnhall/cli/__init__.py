"""The command line. Each command imports what it runs only when it runs, so that `--help` is quick."""

import logging

import click

from turnhall.cli.admin import admin
from turnhall.cli.assignment import assignment
from turnhall.cli.author import check, dev, new
from turnhall.cli.bot import bot
from turnhall.cli.host import host
from turnhall.cli.output import escape_unprintable
from turnhall.cli.play import play
from turnhall.cli.replay import replay
from turnhall.cli.serve import serve
from turnhall.cli.simulate import simulate
from turnhall.cli.submit import submit
from turnhall.cli.tournament import tournament
from turnhall.cli.worker import worker


@click.group(
    commands=[
        *(serve, host, admin, worker),
        *(play, bot, simulate, replay, submit),
        *(tournament, assignment, new, check, dev),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="turnhall")
def main() -> None:
    """A server for turn-based and round-based games, for people and bots."""
    escape_unprintable()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
