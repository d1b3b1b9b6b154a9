"""Who may find a room by its code, and who gets past its password."""

from collections.abc import Callable, Mapping

from turnhall.common.signals import Signal
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.ids import as_code, invitation_fits
from turnhall.hall.rated.tournaments.withholding import withheld
from turnhall.hall.rooms.guesses import Guesses
from turnhall.hall.rooms.live_room import LiveRoom
from turnhall.hall.rooms.passwords import room_password_fits
from turnhall.hall.sessions.players import Player
from turnhall.hall.sessions.quotas import Quotas
from turnhall.protocol.requests import Join, RoomRequest, Watch
from turnhall.room.messages import invitation
from turnhall.room.state import Room


class RoomAccess:
    """The checks that come before a room hears of a request. They depend on the asker's address."""

    def __init__(self, clock: Callable[[], float], quotas: Quotas, accounts: Accounts, limited: bool) -> None:
        self.guesses = Guesses(clock, limited)
        self.wrong_code = Signal[[str]]()
        """Tells of each address that has asked for a room that does not exist."""
        self._quotas = quotas
        self._accounts = accounts

    def find(self, rooms: Mapping[str, LiveRoom], player: Player, request: RoomRequest) -> LiveRoom:
        """A stranger learns that a private room exists only by asking to enter it, which is a guess."""
        live = rooms.get(request.code) or rooms.get(as_code(request.code))
        if live and (live.code in player.rooms or not _is_secret(live.room, player, request.code)):
            return live
        if isinstance(request, Join | Watch):
            self.guesses.check(player.address)
            if live:
                return live
            self.guesses.count_wrong(player.address)
            self.wrong_code(player.address)
        raise Refused(Code.NO_SUCH_ROOM, f"there is no room {as_code(request.code)!r:.20}")

    def check_entry(self, room: Room, player: Player, request: Join | Watch | None = None) -> None:
        """Refuse a player who may not ask for a seat in the room, or with a Watch, may not ask to watch."""
        code, password = room.facts.code, room.facts.password
        if (
            player.operator
            or player.id in room.members
            or (room.has(player.id) and isinstance(request, Watch))
        ):
            return
        fixture, account = room.facts.fixture, self._accounts.by_id.get(player.id)
        if fixture and fixture.withheld and not (account and account.organiser):
            raise withheld()
        if not room.has(player.id):
            self._quotas.check_one_more_room(player)
        if password is None:
            return
        if not (request and request.password):
            raise Refused(Code.WRONG_PASSWORD, f"a password is needed for room {code}")
        # Those who have the invitation are counted apart, so that no stranger can shut them out.
        target = f"{code} invited" if invitation_fits(request.code, invitation(room)) else code
        self.guesses.check(player.address, password_of=target)
        if not room_password_fits(request.password, password):
            self.guesses.count_wrong(player.address, password_of=target)
            raise Refused(Code.WRONG_PASSWORD, f"that is not the password of room {code}")


def _is_secret(room: Room, player: Player, typed: str) -> bool:
    """A rated room is not listed, but is no secret."""
    facts = room.facts
    return facts.private and not (
        facts.fixture or player.operator or invitation_fits(typed, invitation(room))
    )
