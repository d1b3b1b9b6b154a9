"""The machine's handlers for people who come, go, or stay away."""

import msgspec

from turnhall import limits
from turnhall.engine.commands import Abandon, Abort
from turnhall.engine.errors import Code, Refused
from turnhall.protocol.replies import Parting
from turnhall.room import events
from turnhall.room.offers import seat_problem
from turnhall.room.state import Room
from turnhall.room.step import Step
from turnhall.store.records import MemberRecord, PlayerRecord, Unseat

HOUR = 3_600


def join(step: Step, player: PlayerRecord, companion: bool) -> None:
    room = step.room
    if player.id in room.members:
        _show(step, player.id)
        return
    _check_not_kicked(room, player.id)
    if room.policy.one_match:
        raise Refused(Code.NOT_ALLOWED, "a rated match can be watched, but not joined", "only_watching")
    if problem := (room.hold.refusal() if room.hold else seat_problem(room)):
        raise problem
    was_watching = room.watchers.pop(player.id, None) is not None
    ready = player.bot is not None or not room.policy.has_host
    room.members[player.id] = MemberRecord(player, ready, companion=companion, latecomer=bool(room.running))
    if room.running:  # In a match, the others keep the names with which they were dealt in.
        room.names[player.id] = room.free_name(player)
    else:
        room.names = room.distinct_names()
    room.facts.host = room.facts.host or _next_host(room)
    step.may_have_filled = True
    step.emit(events.Entered(player.id), events.Changed())
    if room.running and room.last and (not was_watching or player.id in room.last.seated):
        step.emit(events.Show(player.id, room=False, match=True))


def watch(step: Step, player: PlayerRecord, last_seen: str | None) -> None:
    room = step.room
    if not room.has(player.id):
        _check_not_kicked(room, player.id)
        if len(room.watchers) >= limits.WATCHERS:
            raise Refused(Code.OVER_LIMIT, f"a room has at most {limits.WATCHERS} watchers")
        room.watchers[player.id] = player
        step.emit(events.Entered(player.id))
    if last_seen and last_seen == room.facts.match:
        add_witnesses(room, {player.id})
    _show(step, player.id)


def _check_not_kicked(room: Room, player_id: str) -> None:
    if player_id in room.facts.kicked:
        raise Refused(Code.NOT_ALLOWED, "the host has removed you from this room", "kicked")


def rename(step: Step, player: PlayerRecord) -> bool:
    """Returns whether a member's name has changed."""
    room = step.room
    if player.id in room.watchers:
        room.watchers[player.id] = player
        return False
    if player.name == room.members[player.id].player.name:
        return False
    if (name := room.free_name(player)) == room.names[player.id]:
        return False
    room.names[player.id] = name
    step.update(player.id, player=msgspec.structs.replace(player, name=name))
    return True


def connected(step: Step, player: PlayerRecord) -> None:
    was_away, renamed = step.room.away_since.pop(player.id, None) is not None, rename(step, player)
    _show(step, player.id)
    if was_away or renamed:
        step.emit(events.Changed(store=renamed, but=player.id))


def disconnected(step: Step, player_id: str) -> None:
    """A member keeps their seat, if their wire lets them come back. A watcher has to ask again."""
    room = step.room
    player = room.watchers.get(player_id) or room.members[player_id].player
    if player_id in room.members and not player.cannot_reconnect:
        room.away_since[player_id], room.counting_down = step.now, False
        step.emit(events.Changed(store=False))
        return
    saw_match = room.running or player_id in room.witnesses
    remove(step, player_id, "left")
    if saw_match and not player.cannot_reconnect:
        add_witnesses(room, {player_id})


def _show(step: Step, player_id: str) -> None:
    step.emit(events.Show(player_id, room=True, match=step.room.shows_match_to(player_id)))


def add_witnesses(room: Room, player_ids: set[str]) -> None:
    if player_ids and len(room.witnesses) < 2 * limits.WATCHERS:
        room.witnesses |= player_ids


def remove(
    step: Step, player_id: str, reason: Parting, for_good: bool = False, by_host: bool = False
) -> None:
    """A seat in a running match is given up, and so ranks last.

    A host must not be able to do that to a rival, so their kick ends the match without a winner.
    """
    room, facts = step.room, step.room.facts
    member = room.members.pop(player_id, None)
    room.watchers.pop(player_id, None)
    room.away_since.pop(player_id, None)
    if player_id in room.witnesses:
        room.witnesses -= {player_id}
    if barred := for_good and not (member and member.player.bot):
        facts.kicked = [*facts.kicked[1 - limits.REMEMBERED_KICKS :], player_id]
    step.emit(events.Removed(player_id, reason))
    if member or barred:
        step.emit(events.Changed())
    if member is None:
        return
    room.counting_down = False
    del room.names[player_id]
    if not room.running:
        room.names = room.distinct_names()
    if facts.host == player_id:
        facts.host = _next_host(room)
    if room.last and room.last.is_playing(player_id):
        unseat = Unseat(player_id, "kicked" if reason == "kicked" else "left")
        step.pass_on(Abort("the host removed a player") if by_host else unseat)


def _next_host(room: Room) -> str:
    """The person who has been here longest, preferring one who is connected. A companion would not start."""
    candidates = [person.player.id for person in room.people if not person.companion]
    return min(candidates, key=lambda one: one in room.away_since, default="")


def handle_absences(step: Step) -> None:
    """End a deserted match, close a deserted room, free seats, and pass on the host's role."""
    room, policy, now = step.room, step.room.policy, step.now
    if room.held_match:
        return
    match, all_away = room.running, room.all_away_for(now)
    patience = policy.match_seconds
    if match and room.slow:  # By then a clock has run out with nobody there, or the match is left paused.
        patience += max([clock.allowed for clock in match.stage.clocks()], default=0)
    present = [member for member in room.members if room.away_for(member, now) < patience]
    if match and match.paused:  # Companions would never resume it.
        present = [member for member in present if not room.members[member].companion]
    if match and room.last and room.last.is_deserted(present):
        step.emit(events.ToMatch(Abandon()))
        if room.slow:  # Its result waits to be seen.
            return
        match = None
    if match is None and all_away >= policy.room_seconds:
        step.close()
        return
    if not room.running and all_away < policy.seat_seconds:
        overdue = [other for other in room.away_since if room.away_for(other, now) >= policy.seat_seconds]
        for member in overdue:
            remove(step, member, "absent")
    if room.away_for(room.facts.host, now) >= policy.host_seconds and _next_host(room) not in room.away_since:
        room.facts.host = _next_host(room)
        step.emit(events.Changed())


def restart_absences(step: Step) -> None:
    """After a slow match, its players get the whole time to see the result, and to agree to another."""
    room = step.room
    room.away_since = dict.fromkeys(room.away_since, step.now)
    for person in room.people:
        if not (person.latecomer or person.companion):
            step.update(person.player.id, ready=False)
    step.emit(events.Changed())


def note_hours_away(step: Step) -> None:
    """These are stored, or a slow room would never close on a server that is restarted every week."""
    room = step.room
    away = room.away_since if room.slow and not room.policy.one_match else ()
    hours = {one: whole for one in away if (whole := int(room.away_for(one, step.now) // HOUR))}
    if hours != room.facts.hours_away:
        room.facts.hours_away = hours
        step.emit(events.Store())


def abandon_match_of(step: Step, player_ids: set[str]) -> None:
    """End the match if any of these is in it, without ranking them last."""
    room = step.room
    if room.running and room.last and not player_ids.isdisjoint(room.last.seated):
        step.emit(events.ToMatch(Abandon()))
