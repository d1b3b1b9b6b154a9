"""Who may find a room by its code, and who may enter it."""

from collections.abc import Mapping

from turnhall.engine.errors import Code, Refused
from turnhall.hall.context import Context
from turnhall.hall.ids import as_code, invitation_fits
from turnhall.hall.rooms.live_room import Room
from turnhall.hall.rooms.passwords import room_password_fits
from turnhall.hall.sessions.players import Player
from turnhall.protocol.requests import Join, RoomRequest, Watch


def find_room(context: Context, rooms: Mapping[str, Room], player: Player, request: RoomRequest) -> Room:
    """A stranger learns that a private room exists only by asking to enter it, and that counts as a guess."""
    room = rooms.get(request.code) or rooms.get(as_code(request.code))
    if room and (room.code in player.rooms or not _is_secret(room, player, request.code)):
        return room
    if isinstance(request, Join | Watch):
        context.quotas.guesses.check(player.address, context.clock())
        if room:
            return room
        context.quotas.guesses.count_wrong(player.address, context.clock())
        context.peers.share_wrong_code(player.address)
    raise Refused(Code.NO_SUCH_ROOM, f"there is no room {as_code(request.code)!r:.20}")


def _is_secret(room: Room, player: Player, typed: str) -> bool:
    """A rated room is not listed, but anyone may watch it."""
    facts = room.facts
    return facts.private and not (facts.fixture or player.operator or invitation_fits(typed, room.invitation))


def check_entry(context: Context, room: Room, player: Player, request: Join | Watch | None = None) -> None:
    """Refuse a player who may not take a seat in the room, or with a Watch, may not watch it."""
    inside = room.code in player.rooms
    if player.operator or player.id in room.members or (inside and isinstance(request, Watch)):
        return
    if not inside:
        context.quotas.check_one_more_room(player)
    if player.id in room.facts.kicked:
        raise Refused(Code.NOT_ALLOWED, "the host has removed you from this room")
    if room.facts.password is None:
        return
    if not (request and request.password):
        raise Refused(Code.WRONG_PASSWORD, f"a password is needed for room {room.code}")
    guesses, now = context.quotas.guesses, context.clock()
    if not invitation_fits(request.code, room.invitation):
        guesses.check(player.address, now, password_of=room.code)
    if not room_password_fits(request.password, room.facts.password):
        guesses.count_wrong(player.address, now, password_of=room.code)
        raise Refused(Code.WRONG_PASSWORD, f"that is not the password of room {room.code}")
