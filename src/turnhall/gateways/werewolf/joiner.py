"""The way from DO_ENTER to a seat. The room is looked at first, so that a refusal disturbs nobody in it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

from turnhall.common.user_text import appearance
from turnhall.engine.errors import Code
from turnhall.games.werewolf import Werewolf
from turnhall.gateways.hall_client import HallClient
from turnhall.gateways.werewolf.absentees import Absentees
from turnhall.gateways.werewolf.messages import DoEnter
from turnhall.hall.ids import as_code
from turnhall.protocol.replies import Error, Reply, RoomInfo, RoomList, RoomState, Welcome
from turnhall.protocol.requests import Enter, FindRooms, Hello, Join, Leave, Watch


@dataclass(eq=False)
class RoomJoiner:
    """Says hello, finds the room and joins it. With no invitation or code, that is the default room.

    `_on_seated` is called with the room and the player's token.
    """

    _hall_client: HallClient
    _absentees: Absentees
    _invitation: str
    _on_seated: Callable[[RoomState, str], None]
    _on_refused: Callable[[Error], None]

    def __post_init__(self) -> None:
        self._code = as_code(self._invitation) if self._invitation else None
        self._name = self._token = ""
        self._own_rooms: list[RoomState] = []
        self._default: RoomInfo | None = None
        self._joining = self._returning = False

    def begin(self, message: DoEnter) -> None:
        self._hall_client.ask(Hello(name=message.name, token=message.token or None), self._choose_room)

    def hear(self, reply: Reply) -> None:
        match reply:
            case Welcome():
                self._name, self._token = reply.player.name, reply.token
            case RoomList():
                self._default = next(iter(reply.rooms), None)
            case RoomState() if self._joining and reply.ref is not None:
                self._arrive(reply)
            case RoomState() if reply.game == Werewolf.name and self._code in (None, reply.code):
                self._own_rooms.append(reply)

    def _choose_room(self, error: Error | None) -> None:
        if error:
            self._on_refused(error)
        elif self._own_rooms:
            self._returning = True
            self._join(Join(self._own_rooms[-1].code))
        elif self._code:
            self._hall_client.ask(Watch(self._invitation), self._consider_chosen)
        else:
            self._hall_client.ask(FindRooms(Werewolf.name, "walk-in"), self._find_default)

    def _consider_chosen(self, error: Error | None) -> None:
        room = self._hall_client.room
        if error := error or (self._objection(room) if room else None):
            self._on_refused(error)
        else:
            self._join(Join(self._invitation))

    def _find_default(self, _error: Error | None) -> None:
        if self._default:
            self._hall_client.ask(Watch(self._default.code), self._consider_default)
        else:
            self._join(Enter(Werewolf.name))

    def _consider_default(self, error: Error | None) -> None:
        """An error is ignored: the room may just have closed, and then entering opens a new one."""
        room = None if error else self._hall_client.room
        if room and not self._absentees.reset_if_empty(room) and (refusal := self._objection(room)):
            self._on_refused(refusal)
        else:
            self._join(Enter(Werewolf.name))

    def _join(self, request: Join | Enter) -> None:
        def answered(error: Error | None) -> None:
            if error:
                self._on_refused(error)

        self._joining = True
        self._hall_client.ask(request, answered)

    def _arrive(self, room: RoomState) -> None:
        if not self._returning:
            # Somebody of the same name has come in since the room was looked at.
            if error := self._objection(room):
                self._hall_client.tell(Leave(room.code))
                self._on_refused(error)
                return
            if room.match and any(player.id == self._hall_client.id for player in room.match.players):
                # A member who joins again is shown how its last match ended.
                self._hall_client.ask(Join(room.code))
        self._on_seated(room, self._token)

    def _objection(self, room: RoomState) -> Error | None:
        if room.game != Werewolf.name:
            return Error(Code.NO_SUCH_ROOM, f"room {room.code} plays {room.game}, not {Werewolf.name}")
        # A client finds itself in LOBBY by its name alone.
        earlier = takewhile(lambda member: member.id != self._hall_client.id, room.members)
        if any(appearance(member.name) == appearance(self._name) and member.connected for member in earlier):
            return Error(
                Code.NAME_TAKEN, "somebody in the room has that name; a seat is retaken with its token"
            )
        return None
