"""Clocks that a restart must not refill: those of a match with a time bank, or in a slow room.

The log says how long each answer took, but nothing of a prompt that is still open. So the clocks are read
now and then, and the reading is stored with the room. A replay sets them to it as it passes that step.
No wall clock is involved, so the time for which no server ran the match is never charged.

A server that is stopped reads them last thing. After a crash, a player gains the time since the last reading.
"""

from turnhall.engine.match import Match
from turnhall.engine.stage import Clock
from turnhall.store.records import ClockReading

GRACE_SECONDS = 5
"""A clock gets this much back after an outage, as its player needs time to reconnect."""
LONGEST_GAP_SECONDS = 600
_SHARE_OF_SPENT = 0.1
_SHARE_OF_ALLOWED = 0.005


def read_clocks(match: Match, now: float) -> ClockReading | None:
    """It is None while the grace would refill them anyway, as it does between quick moves."""
    stage = match.stage
    if all(clock.allowed - clock.left(now) <= GRACE_SECONDS for clock in stage.clocks()):
        return None
    prompts = {seat: prompt.left(now) for seat, prompt in stage.prompts.items()}
    return ClockReading(match.id, len(match.log), prompts, stage.wait.left(now) if stage.wait else None)


def seconds_to_next_reading(match: Match, now: float) -> float:
    """Readings thin out as a move drags on, so thousands of idle matches cost a few writes a second."""
    gaps = [
        min((clock.allowed - clock.left(now)) * _SHARE_OF_SPENT, clock.allowed * _SHARE_OF_ALLOWED)
        for clock in match.stage.clocks()
    ]
    return max(min([*gaps, LONGEST_GAP_SECONDS]), GRACE_SECONDS)


def set_clocks(match: Match, reading: ClockReading) -> None:
    """For a replay that has reached the reading's step, and whose clocks are stopped."""
    stage = match.stage
    for seat in stage.prompts.keys() & reading.prompts.keys():
        set_with_grace(stage.prompts[seat], reading.prompts[seat])
    if stage.wait and reading.wait is not None:
        set_with_grace(stage.wait, reading.wait)


def set_with_grace(clock: Clock, seconds_left: float) -> None:
    clock.seconds = min(seconds_left + GRACE_SECONDS, clock.allowed)
