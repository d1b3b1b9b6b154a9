"""Memory: turn over two tiles, and keep them if they match."""

from turnhall.games.memory.rules import Memory

__all__ = ["Memory"]
