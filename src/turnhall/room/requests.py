"""The machine's handlers for what the people in a room ask."""

from typing import Any

from turnhall import limits
from turnhall.common.user_text import clean_line
from turnhall.engine.commands import Abort, Extend, Pause, Resume
from turnhall.engine.errors import Code, Refused
from turnhall.engine.game import house_levels
from turnhall.protocol import requests as ask
from turnhall.protocol.replies import Identity, Said
from turnhall.room import events, offers, seating
from turnhall.room.chat import Chat
from turnhall.room.membership import remove
from turnhall.room.settings import RoomSettings
from turnhall.room.step import Step


def answer(step: Step, player_id: str, request: ask.InsideRequest, operator: bool) -> None:
    room = step.room
    action: Any = request.__struct_config__.tag
    if isinstance(request, ask.Chat) and request.team:
        action = "team_chat"
    offers.check(room, player_id, action, operator and isinstance(request, ask.HostRequest))
    match request:
        case ask.Rematch():
            step.update(player_id, rematch=True)
            if not offers.rematch_is_agreed(room):  # Otherwise the new match is the answer.
                step.emit(events.Changed())
        case ask.Ready():
            step.update(
                player_id, ready=request.ready, rematch=request.ready and room.members[player_id].rematch
            )
            step.emit(events.Changed())
        case ask.Leave():
            remove(step, player_id, "left")
        case ask.Chat():
            text = clean_line(request.text, "a chat message", limits.CHAT_CHARACTERS)
            _say(step, player_id, text, request.team)
        case ask.SetTeam():
            _set_team(step, request.player, request.team)
        case ask.AddBot():
            _add_bot(step, request.level)
        case ask.Kick():
            _kick(step, player_id, request.player, operator)
        case ask.Configure():
            _configure(step, request.options)
        case ask.Start():
            step.deal()
        case ask.Pause():
            step.emit(events.ToMatch(Pause(), asked=True))
        case ask.Resume():
            step.emit(events.ToMatch(Resume(), asked=True))
        case ask.Abort():
            step.emit(events.ToMatch(Abort("the host stopped the match"), asked=True))
        case ask.Extend():
            if not 0 < request.seconds <= limits.EXTEND_SECONDS:
                raise Refused(Code.BAD_MESSAGE, f"seconds must be above 0 and up to {limits.EXTEND_SECONDS}")
            step.emit(events.ToMatch(Extend(request.seconds), asked=True))


def _say(step: Step, player_id: str, text: str, for_team: bool) -> None:
    room = step.room
    name = room.names.get(player_id) or room.free_name(room.watchers[player_id])
    line = Said(room.facts.code, Identity(player_id, name), text, for_team)
    team = seating.partners(room, player_id) if for_team else None
    room.chat = room.chat or Chat()
    room.chat.add(line, team or [*room.members, *room.watchers])
    step.emit(events.Said(line, team))


def _set_team(step: Step, player_id: str | None, team: int | None) -> None:
    room, count = step.room, len(seating.team_seats(step.room))
    if player_id is None and team is None:
        step.fix_teams({})
    elif player_id is None or team is None or not 0 <= team < count:
        raise Refused(Code.BAD_MESSAGE, f"give a player and a team from 0 to {count - 1}, or neither")
    elif player_id not in room.members:
        raise Refused(Code.NOT_ALLOWED, f"no member of this room has the id {player_id!r:.40}")
    else:
        step.fix_teams(seating.with_member_in(room, player_id, team))
    step.emit(events.Changed())


def _add_bot(step: Step, level: str) -> None:
    if level not in (levels := house_levels(step.room.rules)):
        raise Refused(Code.BAD_MESSAGE, f"level must be one of {', '.join(levels)}, not {level!r:.40}")
    step.emit(events.SeatBot(step.room.numbered_name(f"{level.capitalize()} bot "), level))


def _kick(step: Step, by: str, target: str, operator: bool) -> None:
    if target == by or not step.room.has(target):
        raise Refused(Code.NOT_ALLOWED, f"nobody else in this room has the id {target!r:.40}")
    if problem := offers.leave_problem(step.room, target):
        raise problem
    remove(step, target, "kicked", for_good=True, by_host=not operator)


def _configure(step: Step, changes: dict[str, Any]) -> None:
    room = step.room
    settings = RoomSettings.parse(room.rules, room.facts.options | changes)
    settings.check_room(len(room.members), room.facts.seats)
    step.may_have_filled = not room.full
    step.use(settings)
