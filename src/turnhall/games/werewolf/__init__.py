"""One Night Werewolf: one night of secret looks and swaps, then one vote."""

from turnhall.games.werewolf.rules import Werewolf

__all__ = ["Werewolf"]
