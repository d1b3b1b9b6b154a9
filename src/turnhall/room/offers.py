"""What each member may do now, and what the room is waiting for.

The machine refuses a request by `check`, and the `room` message lists `offers`. Both read the same tables,
so whatever is offered is accepted, and a client has nothing to work out.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cache

from msgspec import Struct

from turnhall.engine.errors import Code, Refused
from turnhall.protocol.replies import Action, Phase, RoomStatus
from turnhall.room import seating
from turnhall.room.policies import HOST_GRACE_SECONDS
from turnhall.room.settings import RoomSettings
from turnhall.room.state import Room
from turnhall.store.records import MemberRecord

_BETWEEN_MATCHES = (None,)
_PHASES: dict[Action, tuple[Phase | None, ...]] = {
    "start": _BETWEEN_MATCHES,
    "rematch": _BETWEEN_MATCHES,
    "add_bot": _BETWEEN_MATCHES,
    "configure": _BETWEEN_MATCHES,
    "set_team": _BETWEEN_MATCHES,
    "pause": ("playing",),
    "resume": ("paused",),
    "extend": ("playing", "paused"),
    "abort": ("playing", "paused"),
}
"""When each action is possible. The others are possible at any time."""
_FOR_TEAMS = ("set_team", "team_chat")


def check(room: Room, player_id: str, action: Action, operator: bool) -> None:
    """Raise Refused unless the player may do this now."""
    if not operator:
        _check_right(room, player_id, action)
    if action not in _possible((action,), room.phase):
        raise room.hold.refusal() if room.hold else Refused(Code.NOT_ALLOWED, _wrong_time(action, room.phase))
    if action in _OBSTACLES and (refusal := _OBSTACLES[action](room, player_id)):
        raise refusal


def offers(room: Room, member: MemberRecord, phase: Phase | None, has_teams: bool) -> Sequence[Action]:
    """All that `check` would allow, except a rematch that the member has asked for already."""
    player_id = member.player.id
    possible = _possible(_rights(room, player_id), phase, has_teams)
    if phase in ("playing", "paused") and not has_teams:  # Nothing else stands in the way during a match.
        return possible
    return [
        action
        for action in possible
        if action not in _OBSTACLES
        or not ((action == "rematch" and member.rematch) or _OBSTACLES[action](room, player_id))
    ]


def _rights(room: Room, player_id: str) -> tuple[Action, ...]:
    if player_id not in room.members:
        return room.policy.watchers_may
    return room.policy.host_may if player_id == room.facts.host else room.policy.members_may


def _check_right(room: Room, player_id: str, action: Action) -> None:
    if not room.has(player_id):
        raise Refused(Code.NOT_ALLOWED, f"you are not in room {room.facts.code}")
    if action in _rights(room, player_id):
        return
    if action == "team_chat" and "chat" in _rights(room, player_id):
        raise _no_team()
    if action not in room.policy.host_may:
        raise Refused(Code.NOT_ALLOWED, "this room is run by the server")
    if player_id in room.watchers:
        raise Refused(Code.NOT_ALLOWED, f"you are only watching room {room.facts.code}")
    raise Refused(Code.NOT_ALLOWED, "only the host may do that")


@cache
def _possible(actions: tuple[Action, ...], phase: Phase | None, has_teams: bool = True) -> tuple[Action, ...]:
    in_time = [action for action in actions if phase in _PHASES.get(action, (phase,))]
    return tuple(action for action in in_time if has_teams or action not in _FOR_TEAMS)


def _wrong_time(action: Action, phase: Phase | None) -> str:
    if phase is None:
        return "no match is running in this room"
    if action in ("pause", "resume"):
        return f"the match is {'already' if phase == 'paused' else 'not'} paused"
    return "a match is running in this room"


# What else can stand in the way of an action.


def table_problem(room: Room) -> Refused | None:
    assert isinstance(room.settings, RoomSettings)
    return room.settings.table_problem(len(room.members))


def seat_problem(room: Room, _player_id: str = "") -> Refused | None:
    if room.full:
        return Refused(Code.ROOM_FULL, f"all {room.capacity} seats of room {room.facts.code} are taken")
    return None


def leave_problem(room: Room, player_id: str) -> Refused | None:
    """Giving up a seat could end a held match, which only an organiser may do."""
    held = room.held_match
    return room.hold.refusal() if held and room.hold and player_id in held.seated else None


def _start_problem(room: Room, player_id: str) -> Refused | None:
    if problem := table_problem(room):
        return problem
    if unready := _unready(room, player_id):
        return _awaiting(room, "not ready yet", unready)
    return _awaiting(room, "offline", offline) if (offline := _offline(room)) else None


def _awaiting(room: Room, why: str, awaited: Collection[str]) -> Refused:
    names = ", ".join([room.names[other] for other in awaited])
    return Refused(Code.NOT_ALLOWED, f"{why}: {names}")


def _rematch_problem(room: Room, _player_id: str) -> Refused | None:
    if not room.facts.played:
        return Refused(Code.NOT_ALLOWED, "no match has been played in this room yet")
    return table_problem(room)


def _set_team_problem(room: Room, _player_id: str) -> Refused | None:
    if not seating.team_seats(room):
        return Refused(Code.NOT_ALLOWED, "the next match has no teams to arrange", "no_teams")
    return None


def _team_chat_problem(room: Room, player_id: str) -> Refused | None:
    return None if seating.partners(room, player_id) else _no_team()


def _no_team() -> Refused:
    return Refused(Code.NOT_ALLOWED, "you have no partner here just now, so nobody got that line", "no_team")


_OBSTACLES: dict[Action, Callable[[Room, str], Refused | None]] = {
    "start": _start_problem,
    "rematch": _rematch_problem,
    "add_bot": seat_problem,
    "leave": leave_problem,
    "set_team": _set_team_problem,
    "team_chat": _team_chat_problem,
}


# Whom the room is waiting for.


class Waiting(Struct):
    """Why no match begins."""

    status: RoomStatus
    players: list[str]
    missing: int = 0


def waiting(room: Room) -> Waiting:
    """For a room between matches. Whoever is named, and is connected, is offered a way to end the wait."""
    facts, has_host = room.facts, room.policy.has_host
    starts_when_full = facts.auto_start and not facts.played
    needed = room.capacity if starts_when_full else room.min_seats
    if len(room.members) < needed:
        return Waiting("needs_players", [], needed - len(room.members))
    if table_problem(room):
        return Waiting("needs_options", [facts.host] if has_host else [])
    if _offline(room):
        return Waiting("needs_connection", list(room.away_since))
    if room.counting_down or (starts_when_full and not has_host):
        return Waiting("starting", [])
    if not (has_host or facts.played):
        return Waiting("needs_start", [])  # The operator starts it.
    if not has_host or any(member.rematch for member in room.members.values()):
        return Waiting("needs_rematch", _undecided(room) or [person.player.id for person in room.people])
    unready = _unready(room, facts.host)
    return Waiting("needs_ready", unready) if unready else Waiting("needs_start", [facts.host])


def rematch_is_agreed(room: Room) -> bool:
    """Whether somebody has asked, all are connected and agree, and their number suits the game."""
    asked = any(member.rematch for member in room.members.values())
    return asked and not (_offline(room) or _undecided(room) or table_problem(room))


def begins_without_host(room: Room, now: float) -> bool:
    """An invitation to a slow match has been taken up, and its host would not learn of that for hours."""
    host = room.facts.host
    is_awaited = room.slow and not room.facts.played and room.away_for(host, now) >= HOST_GRACE_SECONDS
    return is_awaited and room.full and not _start_problem(room, host)


def _offline(room: Room) -> Collection[str]:
    """Those without whose connection no match begins."""
    return () if room.slow else room.away_since


def _undecided(room: Room) -> list[str]:
    """A newcomer has no match to play again, so being ready is their yes."""
    played = room.last.seated if room.last else ()
    return [
        player_id
        for player_id, member in room.members.items()
        if not (member.player.bot or member.rematch or (member.ready and player_id not in played))
    ]


def _unready(room: Room, starter: str) -> list[str]:
    members = room.members.items()
    return [other for other, member in members if not (member.ready or member.rematch or other == starter)]
