"""The checks that every game must pass, for `turnhall check` and for a game's own tests."""

from turnhall.conformance.check import check_game
from turnhall.conformance.play import transcript
from turnhall.conformance.report import ConformanceError, Report
from turnhall.conformance.sights import refusals, sight
from turnhall.conformance.twins import Draws, copied, redealt, restarted

__all__ = [
    "ConformanceError",
    "Draws",
    "Report",
    "check_game",
    "copied",
    "redealt",
    "refusals",
    "restarted",
    "sight",
    "transcript",
]
