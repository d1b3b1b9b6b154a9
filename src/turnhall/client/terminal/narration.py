"""Events, results and the state of a room as lines of text, for live play and for replays."""

from collections.abc import Mapping, Sequence
from typing import Any

from turnhall.engine.bots import Turn
from turnhall.engine.result import Result
from turnhall.engine.text import TextBoard
from turnhall.engine.updates import SeatClock
from turnhall.protocol.replies import RoomState

_ENDINGS = {
    "abandoned": "It ended early, since players left.",
    "move_cap": "It reached the limit on moves.",
    "resigned": "It ended by resignation.",
}
_MINUTE, _HOUR, _DAY = 60, 3600, 86_400
_WAITS = {
    "held": "This room is on hold until its rules are back: {room.held}.",
    "needs_players": "Waiting for {room.missing} more to join.",
    "needs_options": "With these options, a match of so many would be too long.",
    "needs_connection": "Waiting for {names} to come back online.",
    "needs_ready": "Waiting for {names} to be ready.",
    "needs_rematch": "Waiting for {names} to agree to a rematch.",
    "needs_start": "Everyone is ready. Waiting for {names} to start the match.",
    "starting": "The match is about to start.",
}


def tell_wait(room: RoomState, me: str) -> str:
    """Whom the room is waiting for, and why. During a match this is empty."""
    names = ", ".join(m.name + " (you)" * (m.id == me) for m in room.members if m.id in room.waiting_for)
    return _WAITS.get(room.status or "", "").format(names=names or "the organiser", room=room)


def tell(board: TextBoard, event: Mapping[str, Any]) -> str | None:
    match event:
        case {"type": "timed_out"}:
            return "Your time ran out."
        case {"type": "left", "seat": int(seat), "reason": "forfeit"}:
            return f"{board.names[seat]} has resigned."
        case {"type": "left", "seat": int(seat)}:
            return f"{board.names[seat]} has left the match."
        case {"type": "paused" | "resumed" as change}:
            return f"The match is {change}."
        case {"type": "extended", "seconds": seconds}:
            return f"The host adds {tell_duration(seconds)}."
    return board.tell(event)


def tell_duration(seconds: float) -> str:
    """A long time is rounded to its two largest units."""
    if seconds < 2 * _MINUTE:
        return f"{round(seconds, 1):g} s"
    if round(seconds) < _HOUR:
        parts = zip(divmod(round(seconds), 60), ("min", "s"), strict=True)
    elif round(seconds / _MINUTE) < _DAY / _MINUTE:
        parts = zip(divmod(round(seconds / _MINUTE), 60), ("hour", "min"), strict=True)
    else:
        parts = zip(divmod(round(seconds / _HOUR), 24), ("day", "hour"), strict=True)
    return " ".join(f"{n} {unit}{'s' * (n > 1 and unit in ('day', 'hour'))}" for n, unit in parts if n)


def tell_time(turn: Turn) -> str | None:
    """The time for a move, if that is an hour or more, or if it has a bank and the clocks do not say all."""
    own = turn.seconds - turn.bank_seconds
    if not turn.bank_seconds:
        return f"You have {tell_duration(own)}." if round(own / _MINUTE) >= 60 else None
    if turn.clocks and own < 0.05:
        return None
    return f"You have {tell_duration(own)}, and then {tell_duration(turn.bank_seconds)} in your bank."


def tell_clocks(clocks: Sequence[SeatClock], names: Sequence[str]) -> str:
    return "Clocks: " + ", ".join(
        f"{name} {tell_duration(clock.ms / 1000)}{' (running)' * clock.running}"
        for name, clock in zip(names, clocks, strict=False)
    )


def tell_teams(teams: Sequence[int] | None, names: Sequence[str]) -> str | None:
    if teams is None or len(names) == 1:
        return None
    sides = [
        _joined([n for n, own in zip(names, teams, strict=True) if own == team]) for team in sorted({*teams})
    ]
    return f"{sides[0]} play together." if len(sides) == 1 else f"Teams: {' against '.join(sides)}."


def tell_result(result: Result, names: Sequence[str], seat: int | None) -> str:
    if result.ending == "aborted":
        return f"The match was stopped: {result.reason}."
    ending = _ENDINGS.get(result.ending, "")
    if result.cooperative:
        return f"The match is over. {_joined(names)} scored {result.payoffs()[0]:.10g}. {ending}".strip()
    if len(names) > 1 and max(result.ranks) == 1:
        headline = "A draw."
    elif seat is not None and result.won(seat):
        headline = (
            "Your team wins!" if result.teams and result.teams.count(result.teams[seat]) > 1 else "You win!"
        )
    else:
        headline = "The match is over."
    places: dict[tuple[int, int], list[int]] = {}  # Partners share a line, unless one of them has left.
    for index, team in enumerate(result.teams or range(len(names))):
        places.setdefault((result.ranks[index], team), []).append(index)
    ranks = sorted(rank for rank, _ in places)
    table = [f"{ranks.index(key[0]) + 1:>3}. {_scored(places[key], result, names)}" for key in sorted(places)]
    return "\n".join([f"{headline} {ending}".strip(), *table])


def _scored(seats: Sequence[int], result: Result, names: Sequence[str]) -> str:
    if len({result.scores[seat] for seat in seats}) == 1:
        return f"{_joined([names[seat] for seat in seats])}: {result.scores[seats[0]]:.10g}"
    return _joined([f"{names[seat]}: {result.scores[seat]:.10g}" for seat in seats])


def _joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
