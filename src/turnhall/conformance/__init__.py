"""The checks that every game must pass, for `turnhall check` and for a game's own tests."""

from turnhall.conformance.play import transcript
from turnhall.conformance.trial import ConformanceError, Report, check_game

__all__ = ["ConformanceError", "Report", "check_game", "transcript"]
