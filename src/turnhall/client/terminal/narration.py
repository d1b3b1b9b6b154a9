"""Events, results and the state of a room as lines of text, for live play and for replays."""

from collections.abc import Mapping, Sequence
from typing import Any

from turnhall.engine.bots import Turn
from turnhall.engine.result import Result
from turnhall.engine.text import TextBoard
from turnhall.protocol.replies import RoomState

_ENDINGS = {"abandoned": "It ended early, since players left.", "move_cap": "It reached the limit on moves."}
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
        case {"type": "left", "seat": int(seat)}:
            return f"{board.names[seat]} has left the match."
        case {"type": "paused" | "resumed" as change}:
            return f"The match is {change}."
        case {"type": "extended", "seconds": seconds}:
            return f"The host adds {seconds:g} s."
    return board.tell(event)


def tell_time(turn: Turn) -> str:
    own = turn.seconds - turn.bank_seconds
    return f"You have {round(own, 1):g} s, and then {round(turn.bank_seconds, 1):g} s in your bank."


def tell_result(result: Result, names: Sequence[str], seat: int | None) -> str:
    if result.ending == "aborted":
        return f"The match was stopped: {result.reason}."
    if len(names) > 1 and max(result.ranks) == 1:
        headline = "A draw."
    else:
        headline = "You win!" if seat is not None and result.won(seat) else "The match is over."
    order = sorted(range(len(names)), key=result.ranks.__getitem__)
    table = [f"{result.ranks[index]:>3}. {names[index]}: {result.scores[index]:g}" for index in order]
    return "\n".join([f"{headline} {_ENDINGS.get(result.ending, '')}".strip(), *table])
