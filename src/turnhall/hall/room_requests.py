"""Who may ask what of a room: anyone, those who are in it, its members, or its host."""

from typing import assert_never

from turnhall import limits
from turnhall.common.user_text import clean_line
from turnhall.engine import commands
from turnhall.engine.errors import Code, Refused
from turnhall.hall.context import Context
from turnhall.hall.rooms.access import check_entry, find_room
from turnhall.hall.rooms.live_room import Asker, Room
from turnhall.hall.rooms.lobby import Lobby
from turnhall.hall.sessions.players import Player
from turnhall.protocol import requests as ask


def handle(context: Context, lobby: Lobby, player: Player, request: ask.RoomRequest) -> None:
    room, asker = find_room(context, lobby.rooms, player, request), (player, request.ref)
    match request:
        case ask.Join():
            check_entry(context, room, player, request)
            room.join(player, request.ref)
        case ask.Watch():
            check_entry(context, room, player, request)
            room.watch(player, request.ref)
        case _ if player.operator and isinstance(request, ask.HostRequest):
            _as_host(lobby, room, asker, request)
        case _ if room.code not in player.rooms:
            raise Refused(Code.NOT_ALLOWED, f"you are not in room {room.code}")
        case ask.Leave():
            _check_not_held_in(room, player)
            lobby.remove(room, player, "left")
        case _ if room.facts.fixture:
            raise Refused(Code.NOT_ALLOWED, "this room is run by the server")
        case ask.Chat():
            room.say(player, clean_line(request.text, "a chat message", limits.CHAT_CHARACTERS))
        case _ if player.id not in room.members:
            raise Refused(Code.NOT_ALLOWED, f"you are only watching room {room.code}")
        case ask.Ready():
            room.members[player.id].ready = request.ready
            room.changed(asker)
        case ask.Rematch():
            room.ask_rematch(asker)
        case ask.AddBot() if not room.hosted:
            _as_host(lobby, room, asker, request)
        case _ if not room.hosted:
            raise Refused(Code.NOT_ALLOWED, "this room is run by the server")
        case ask.Resume():  # so that no host can hold a match for ever
            _as_host(lobby, room, asker, request)
        case _ if player.id != room.facts.host:
            raise Refused(Code.NOT_ALLOWED, "only the host may do that")
        case _:
            _as_host(lobby, room, asker, request)


def _as_host(lobby: Lobby, room: Room, asker: Asker, request: ask.HostRequest) -> None:
    match request:
        case ask.AddBot():
            lobby.add_bot(room, request.level, asker)
        case ask.Kick():
            member = room.members.get(request.player)
            target = member.player if member else room.watchers.get(request.player)
            if target is None or target is asker[0]:
                raise Refused(Code.NOT_ALLOWED, f"nobody else in this room has the id {request.player!r:.40}")
            _check_not_held_in(room, target)
            lobby.remove(room, target, "kicked", asker)
        case ask.Configure():
            room.configure(request.options, asker)
        case ask.Start():
            room.start(asker)
        case ask.Pause():
            _control(room, commands.Pause())
        case ask.Resume():
            _control(room, commands.Resume())
        case ask.Extend():
            if not 0 < request.seconds <= limits.EXTEND_SECONDS:
                raise Refused(Code.BAD_MESSAGE, f"seconds must be above 0 and up to {limits.EXTEND_SECONDS}")
            _control(room, commands.Extend(request.seconds))
        case ask.Abort():
            _control(room, commands.Abort("the host stopped the match"))
        case _:
            assert_never(request)


def _check_not_held_in(room: Room, player: Player) -> None:
    """Giving up a seat could end a held match, which only an organiser may do."""
    if room.hold and room.hold.seats(player.id):
        raise room.hold.refusal()


def _control(room: Room, command: commands.Command) -> None:
    room.check_not_held()
    if room.playing is None:
        raise Refused(Code.NOT_ALLOWED, "no match is running in this room")
    room.playing.apply(command)
