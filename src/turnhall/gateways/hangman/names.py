"""This wire knows a room only by its name, while the hall's names may repeat or hold anything.

A room whose name cannot stand for it is shown under an alias, which ends in its code.
"""

from collections.abc import Iterable

from turnhall.gateways.hangman.messages import MESSAGE_BYTES, message
from turnhall.protocol.replies import RoomInfo

SEATS = 2

_LIST = "LISTOFROOMS: "
_BEFORE_CODE = " #"


def is_listable(name: str) -> bool:
    return "," not in name and _LIST not in name


def keys_for(names: Iterable[str]) -> list[str]:
    """Return the names and codes to search for, to find every room that may answer to these names."""
    return [key for name in names for key in (name, _code_in(name))]


class RoomNames:
    """Finds and lists the two-seat rooms by the names that this wire shows."""

    def __init__(self, rooms: Iterable[RoomInfo]) -> None:
        self._by_code = {room.code: room for room in rooms if room.seats == SEATS}
        self._oldest = {room.name: room for room in reversed(self._by_code.values())}

    def find(self, name: str) -> RoomInfo | None:
        """An alias wins, so that nobody can draw off a room's guests by naming another after it."""
        room = self._by_code.get(_code_in(name))
        return room if room and name == _alias(room) else self._oldest.get(name)

    def listing(self) -> bytes:
        """List the rooms that wait for a guest, oldest first, as far as they fit in one message."""
        entries, space = "", MESSAGE_BYTES - len(message(_LIST))
        for room in self._by_code.values():
            if room.players < SEATS and not room.playing:
                own_name = is_listable(room.name) and self.find(room.name) is room
                entry = f"{room.name if own_name else _alias(room)},"
                space -= len(entry.encode())
                if space < 0:
                    break
                entries += entry
        return message(_LIST + entries)


def _code_in(alias: str) -> str:
    return alias.rpartition(_BEFORE_CODE)[2]


def _alias(room: RoomInfo) -> str:
    keyword = _LIST.strip()
    return room.name.replace(",", ";").replace(keyword, keyword.lower()) + _BEFORE_CODE + room.code
