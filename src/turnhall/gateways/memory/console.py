"""The operator's view of the tables: deals and boards for the console, and when a game is over."""

from collections.abc import Callable

from turnhall.engine.offline import OfflineMatch
from turnhall.engine.setup import Setup
from turnhall.engine.updates import Update
from turnhall.games.memory import Memory
from turnhall.gateways.hall_client import HallClient
from turnhall.gateways.memory import items
from turnhall.hall.hall import AnyHall
from turnhall.hall.sessions.players import Traits
from turnhall.protocol.replies import Left, Reply, RoomList, RoomState
from turnhall.protocol.requests import FindRooms, Hello, Watch


class Console:
    """Watches every listed Memory room that has had a deal, to print it and to notice its end."""

    def __init__(
        self, hall: AnyHall, show: Callable[[str], None] | None, on_game_over: Callable[[], None]
    ) -> None:
        """`on_game_over` is called for walk-in tables only."""
        self._show = show
        self._on_game_over = on_game_over
        self._watched: dict[str, str] = {}
        """This holds the id of each room's latest match."""
        self._rooms: dict[str, RoomState] = {}
        """This holds each of those rooms, under the id of that match."""
        self._hall_client = HallClient(hall, Traits(cannot_reconnect=True, operator=True), self._on_reply)
        self._hall_client.tell(Hello("Console"))

    def on_deal(self, room: str, setup: Setup) -> None:
        if self._show:
            twin = OfflineMatch(Memory, setup.seats, setup.options, setup.seed)
            self._show(_picture("New deal", [str(value) for value in twin.game.values]))
        self._hall_client.tell(FindRooms(Memory.name, [room]))

    def _on_reply(self, reply: Reply) -> None:
        match reply:
            case RoomList():
                for listed in reply.rooms:
                    if listed.playing and listed.code not in self._watched:
                        self._hall_client.tell(Watch(listed.code))
            case RoomState() if reply.match:
                self._forget(reply.code)
                self._watched[reply.code] = reply.match.id
                self._rooms[reply.match.id] = reply
            case Left():
                self._forget(reply.code)
            case Update() if room := self._rooms.get(reply.match):
                if self._show and any(event["type"] == "matched" for event in reply.plain_events()):
                    marks = items.marks(reply.plain_view()["board"])
                    self._show(_picture(f"A pair in room {room.code}", marks))
                if reply.result and room.walk_in:
                    self._on_game_over()

    def _forget(self, code: str) -> None:
        if match := self._watched.pop(code, None):
            del self._rooms[match]


def _picture(title: str, cells: list[str]) -> str:
    return "\n".join([f"{title}:", *("".join(f"{cell:>3}" for cell in row) for row in items.rows(cells))])
