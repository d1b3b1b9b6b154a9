"""Bomberman: a fox hunt in a maze, where bombs stun and never kill."""

from turnhall.games.bomberman.rules import Bomberman

__all__ = ["Bomberman"]
