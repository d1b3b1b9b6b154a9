"""How each seat behaved, read from a match's log."""

from collections.abc import Collection, Iterable, Sequence

from turnhall.contest.model import Conduct
from turnhall.engine.commands import Leave, Move, Timeout
from turnhall.engine.log import Entry


def conduct_of(
    log: Iterable[Entry], seats: int, illegal: Sequence[int], departed: Collection[int]
) -> list[Conduct]:
    """The log has neither refused moves, which are by seat in `illegal`, nor every seat that `departed`."""
    moves, timeouts, thinking_ms = [0] * seats, [0] * seats, [0] * seats
    for _, command in log:
        if type(command) is Move and command.prompt > 0:  # An optional move is no answer.
            moves[command.seat] += 1
            thinking_ms[command.seat] += command.took
        elif type(command) is Timeout or (type(command) is Leave and command.reason == "timeout"):
            timeouts[command.seat] += 1
    forfeits = [int(seat in departed) for seat in range(seats)]
    return [
        Conduct(*figures) for figures in zip(moves, timeouts, illegal, thinking_ms, forfeits, strict=True)
    ]
