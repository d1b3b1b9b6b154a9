"""Pausing a match, resuming it, and giving it more time."""

from turnhall.engine.commands import Control, Extend, Pause
from turnhall.engine.errors import Code, Refusal
from turnhall.engine.game import AnyGame
from turnhall.engine.options import LONGEST_SECONDS


def apply_control(game: AnyGame, command: Control, paused: bool) -> bool:
    """Return whether the match is paused afterwards, in which case the caller must stop its clocks."""
    if reason := _problem(command, paused) or game.refuse_control(command):
        raise Refusal(Code.NOT_ALLOWED, reason)
    stage = game._stage
    if isinstance(command, Extend):
        for clock in stage.clocks():
            clock.extend(command.seconds)
        game.announce({"type": "extended", "seconds": command.seconds})
        return paused
    if isinstance(command, Pause):
        game.announce({"type": "paused"})
        return True
    stage.start_clocks(stage.start)
    game.announce({"type": "resumed"})
    return False


def _problem(command: Control, paused: bool) -> str | None:
    if isinstance(command, Extend):
        fits = 0 < command.seconds <= LONGEST_SECONDS
        return None if fits else f"more time must be above 0 and up to {LONGEST_SECONDS} seconds"
    if paused == isinstance(command, Pause):
        return f"the match is {'already' if paused else 'not'} paused"
    return None
