"""Nope: serve the cards that the pile demands, and be the last to hold any."""

from turnhall.games.nope.rules import Nope

__all__ = ["Nope"]
