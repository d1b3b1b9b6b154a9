"""The room as a state machine: a command and the time go in, and events come out.

How it works
------------

`apply` is the only code that changes a `Room`. It does no I/O, reads no clock and draws nothing at random.
Whatever needs those, such as sending a message or dealing a match, is an event for the driver to carry out
(`hall/rooms/live_room.py`). Some events are questions, which the driver answers with another command.

A command is either refused, by raising Refused before anything has changed, or applied whole.

A room goes round two states, and may be held in either while its rules are missing:

                  the host starts it, it fills up, or a rematch is agreed
    between matches ------------------------------------------------------> playing or paused
          ^                  (event Deal, then command Dealt)                      |
          +------------------------------------------------------------------------+
                                  command MatchEnded

The handlers here, in `membership.py` and in `requests.py` only note what has happened. After each,
`_settle` looks at the whole room, and decides whether it must close or begin a match. So it does not matter
in which order people ask, leave or come back: a rematch begins as soon as it is agreed, whatever made it so.

The machine never asks what kind of room it is. Who may do what, and how long the room waits, is read from
its `RoomPolicy`, and `offers.py` turns that into refusals and into what clients are offered.
"""

from typing import assert_never

from turnhall.room import commands, events, membership, offers, requests, seating
from turnhall.room.settings import Hold, RoomSettings
from turnhall.room.state import Room, RoomMatch
from turnhall.room.step import Step


def apply(room: Room, command: commands.Command, now: float) -> list[events.Event]:
    """Run one command, or raise Refused. A closed room ignores all."""
    step = Step(room, now)
    if not room.closed:
        _handle(step, command)
        # To settle after a failed deal would be to try it again, without end.
        if not (room.closed or type(command) is commands.NotDealt or events.Deal() in step.events):
            _settle(step)
    return step.events


def _handle(step: Step, command: commands.Command) -> None:
    match command:
        case commands.Asked():
            requests.answer(step, command.player, command.request, command.operator)
        case commands.Dealt():
            _dealt(step, command.match)
        case commands.MatchEnded():
            _match_ended(step, command.settings)
        case commands.ClocksRead():
            if command.reading != step.room.facts.clocks:
                step.room.facts.clocks = command.reading
                step.emit(events.Store())
        case commands.NotDealt():
            if step.room.policy.one_match:
                step.close()
            else:
                _clear_rematches(step)
        case commands.Restored():
            _restored(step)
        case commands.Join():
            membership.join(step, command.player, command.companion)
        case commands.Watch():
            membership.watch(step, command.player, command.last_seen)
        case commands.Connected():
            membership.connected(step, command.player)
        case commands.Disconnected():
            membership.disconnected(step, command.player)
        case commands.Renamed():
            membership.rename(step, command.player)
            step.emit(events.Changed())
        case commands.Tick():
            membership.handle_absences(step)
        case commands.Expel():
            membership.remove(step, command.player, "kicked")
        case commands.Erased():
            if step.room.chat:
                step.room.chat.erase(command.player)
        case commands.Stranded():
            membership.abandon_match_of(step, command.players)
        case commands.CountdownOver():
            if step.room.counting_down:
                step.deal()
        case commands.Ruled():
            step.pass_on(command.command)
        case commands.Close():
            step.close()
        case _:
            assert_never(command)


def _settle(step: Step) -> None:
    room = step.room
    if room.slow or room.facts.hours_away:
        membership.note_hours_away(step)
    if _is_deserted(room):
        step.close()
    elif room.phase is not None:
        return
    elif room.policy.one_match:
        step.deal()
    elif _starts_by_itself(step):
        if not room.policy.start_seconds:
            step.deal()
        elif not room.counting_down:
            room.counting_down = True
            step.emit(events.Countdown(room.policy.start_seconds))
    elif offers.rematch_is_agreed(room) or offers.begins_without_host(room, step.now):
        step.deal()


def _is_deserted(room: Room) -> bool:
    """House bots do not keep a room open, and companions do so only while their match goes on."""
    if room.policy.one_match or room.held_match:
        return False
    return not (room.facts.host or (room.phase == "playing" and room.people))


def _starts_by_itself(step: Step) -> bool:
    room = step.room
    if not (room.facts.auto_start and room.full):
        return False
    if room.policy.has_host:
        # In a slow room, those who are away may not even have seen the last result.
        return step.may_have_filled and not (room.slow and room.facts.played and room.away_since)
    # Strangers are not dealt in against a closed tab, so their first match waits until all are back.
    return not room.away_since and (step.may_have_filled or not room.facts.played)


def _dealt(step: Step, match: RoomMatch) -> None:
    room = step.room
    if room.has_fixed_teams:
        step.fix_teams(seating.changed_sides(room))
    room.seat(match)
    room.witnesses = set()
    room.facts.played += 1
    room.facts.clocks = None
    room.facts.match = match.record.summary.id
    _clear_rematches(step)
    step.emit(events.Begin())
    _pass_on_deferred(step)


def _clear_rematches(step: Step) -> None:
    for player_id, member in step.room.members.items():
        if member.rematch or member.latecomer:
            step.update(player_id, rematch=False, latecomer=False)
    step.emit(events.Changed())


def _match_ended(step: Step, installed: RoomSettings | Hold) -> None:
    room = step.room
    if room.hold or room.policy.one_match:
        step.close()
        return
    membership.add_witnesses(room, set(room.watchers))
    if room.slow:
        membership.restart_absences(step)
    if installed is not room.settings:
        step.use(installed)


def _restored(step: Step) -> None:
    """Those whose wire has no way back were lost with the server."""
    room = step.room
    if room.running:
        _pass_on_deferred(step)
    lost = [other for other in room.away_since if room.members[other].player.cannot_reconnect]
    if lost and not room.held_match:
        membership.abandon_match_of(step, set(lost))
        for player_id in lost:
            membership.remove(step, player_id, "absent")


def _pass_on_deferred(step: Step) -> None:
    if deferred := step.room.facts.deferred:
        step.room.facts.deferred = []
        step.emit(events.Changed())
        for command in deferred:
            step.pass_on(command)
