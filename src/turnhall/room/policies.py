"""The three kinds of room. All that differs between them is here.

A hosted room is run by one of its members. A walk-in room seats strangers, and is run by the server.
A rated room is made by a tournament or the ladder for one match.

A hosted room is slow while its options give hours for a move. Then its members are expected to be offline,
and nothing needs two of them to be connected at once. So is the room of a tournament for people.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from math import inf

from turnhall import limits
from turnhall.protocol.replies import Action

HOST_GRACE_SECONDS = 60
_WALK_IN_SEAT_SECONDS = 10
_HOSTED_WALK_IN_SEAT_SECONDS = 30

_VISITING: tuple[Action, ...] = ("chat", "leave")
_PLAYING: tuple[Action, ...] = ("ready", "rematch", *_VISITING, "team_chat")
_HOSTING: tuple[Action, ...] = (
    "start", "add_bot", "configure", "set_team", "kick", "pause", "resume", "extend", "abort",
)  # fmt: skip


def is_slow(options: Mapping[str, object]) -> bool:
    """Whether a clock is set to hours, be it `move_seconds`, the bank, or one of the game's own."""
    return any(
        name.endswith("_seconds") and isinstance(value, int | float) and value >= limits.SLOW_SECONDS
        for name, value in options.items()
    )


@dataclass(frozen=True, eq=False)
class RoomPolicy:
    """Who may do what in a room, and how long it waits for those who are away."""

    host_may: tuple[Action, ...]
    members_may: tuple[Action, ...]
    watchers_may: tuple[Action, ...]
    has_host: bool = False
    """Without a host nobody presses Start, so members are ready as they arrive."""
    one_match: bool = False
    """It opens with its members, takes no others, and closes after their match."""
    start_seconds: float = 0
    """The pause between filling up and starting."""
    host_seconds: float = inf
    """How long the host may be away before the role passes on."""
    seat_seconds: float = inf
    """How long a member may be away between matches, while others are waiting."""
    match_seconds: float = inf
    """How long all the people in a match may be away before it is abandoned."""
    room_seconds: float = inf
    """How long everybody may be away between matches before the room closes."""
    slow: bool = False
    when_slow: "RoomPolicy | None" = None
    """The policy that replaces this one while the room's options are slow."""


@cache
def hosted(absence_seconds: float, for_strangers: bool) -> RoomPolicy:
    """Strangers do not wait long for an empty chair. Any member may resume, so no host can stall for ever."""
    usual = RoomPolicy(
        host_may=(*_HOSTING, *_PLAYING),
        members_may=("resume", *_PLAYING),
        watchers_may=_VISITING,
        has_host=True,
        host_seconds=min(HOST_GRACE_SECONDS, absence_seconds),
        seat_seconds=min(_HOSTED_WALK_IN_SEAT_SECONDS if for_strangers else inf, absence_seconds),
        match_seconds=absence_seconds,
        room_seconds=absence_seconds,
    )
    if for_strangers:
        return usual
    wait = max(limits.SLOW_ABSENCE_SECONDS, absence_seconds)
    slow = replace(
        usual, slow=True, host_seconds=wait, seat_seconds=wait, match_seconds=wait, room_seconds=wait
    )
    return replace(usual, when_slow=slow)


@cache
def walk_in(absence_seconds: float, start_seconds: float) -> RoomPolicy:
    rights, brief = ("add_bot", *_PLAYING), min(_WALK_IN_SEAT_SECONDS, absence_seconds)
    return RoomPolicy(
        host_may=rights,
        members_may=rights,
        watchers_may=_VISITING,
        start_seconds=start_seconds,
        host_seconds=min(HOST_GRACE_SECONDS, absence_seconds),
        seat_seconds=brief,
        match_seconds=absence_seconds,
        room_seconds=brief,
    )


# It waits for ever, since its tournament decides what absence costs.
RATED = RoomPolicy(host_may=("leave",), members_may=("leave",), watchers_may=("leave",), one_match=True)
RATED_FOR_PEOPLE = replace(RATED, when_slow=replace(RATED, slow=True))
