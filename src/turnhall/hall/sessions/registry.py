"""The players that a hall has in memory."""

from collections.abc import Callable

from turnhall.hall.sessions.players import Player, Session
from turnhall.hall.sessions.quotas import Quotas
from turnhall.store.records import PlayerRecord


class Players(dict[str, Player]):
    """Everyone who is connected, in a room or in rated play, by id. House bots are not among them."""

    def __init__(self, clock: Callable[[], float], quotas: Quotas) -> None:
        self._clock = clock
        self._quotas = quotas

    def find_or_add(self, record: PlayerRecord) -> Player:
        if record.id not in self:
            self[record.id] = Player(record, self._clock())
        return self[record.id]

    def forget_if_idle(self, player: Player) -> None:
        if not (player.rooms or player.session or player.load or player.tournaments):
            self.pop(player.id, None)
            self._quotas.guests.discard(player.id)

    def session_of(self, player_id: str) -> Session | None:
        player = self.get(player_id)
        return player.session if player else None
