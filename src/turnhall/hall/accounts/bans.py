"""Who is kept out. A guest has no record but this, so erasing one leaves a ban too."""

from collections.abc import Iterable

from turnhall.engine.errors import Code, Refused
from turnhall.store.records import BanRecord


class Bans:
    """The bans in force, by player and by address."""

    def __init__(self, records: Iterable[BanRecord]) -> None:
        self.by_id: dict[str, BanRecord] = {}
        self._addresses: dict[str, str] = {}  # The keys are players' ids.
        for ban in records:
            self.learn(ban)

    def learn(self, ban: BanRecord) -> None:
        self.by_id.pop(ban.player.id, None)
        self._addresses.pop(ban.player.id, None)
        if not ban.lifted:
            self.by_id[ban.player.id] = ban
            if ban.address:
                self._addresses[ban.player.id] = ban.address

    def is_erased(self, player_id: str) -> bool:
        return player_id in self.by_id and self.by_id[player_id].erased

    def check(self, player_id: str) -> None:
        if ban := self.by_id.get(player_id):
            raise refusal_for(ban)

    def check_newcomer(self, address: str) -> None:
        """Those who have a token already, such as the rest of a class, are not kept out."""
        if address in self._addresses.values():
            raise Refused(Code.NOT_ALLOWED, "an organiser has barred new players from this address")


def refusal_for(ban: BanRecord) -> Refused:
    if ban.erased:  # This code makes a browser start afresh.
        return Refused(Code.BAD_TOKEN, "this player has been erased")
    return Refused(Code.NOT_ALLOWED, "an organiser has banned you" + (ban.reason and f": {ban.reason}"))
