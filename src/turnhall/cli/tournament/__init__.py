"""`turnhall tournament`."""

from turnhall.cli.tournament.manage import group as tournament
from turnhall.cli.tournament.run import run

__all__ = ["tournament"]

tournament.add_command(run)
