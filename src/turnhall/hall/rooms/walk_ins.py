"""Finds a seat for somebody who names only a game."""

from collections.abc import Callable
from dataclasses import dataclass

from turnhall.catalog import find_game
from turnhall.engine.errors import Code, Refused
from turnhall.hall.policy import Policy, WalkIn
from turnhall.hall.rooms.access import RoomAccess
from turnhall.hall.rooms.live_room import Asker, LiveRoom
from turnhall.hall.rooms.lobby import Lobby
from turnhall.hall.sessions.players import Player
from turnhall.protocol.requests import AddBot, Create, Enter
from turnhall.room import commands
from turnhall.room.names import numbered_name


@dataclass(eq=False)
class WalkIns:
    """Answers `enter` with the game's open table, or with a new one."""

    _policy: Policy
    _clock: Callable[[], float]
    _lobby: Lobby
    _access: RoomAccess
    _is_account_name: Callable[[str], bool]

    def enter(self, player: Player, request: Enter) -> None:
        game = find_game(self._policy.games, request.game).name
        plan = self._policy.walk_in(game)
        live = self._choose(player, game, plan)
        if request.numbered and not (live and player.id in live.room.members):
            name = player.name
            player.name = (
                live.room.numbered_name(name) if live else numbered_name(name, self._is_account_name)
            )
        if live:
            self._access.check_entry(live.room, player)
            live.apply(commands.Join(player.record()), Asker(player, request.ref))
            return
        auto_start = plan.auto_start and not plan.hosted
        opening = Create(game, plan.seats, dict(plan.options), auto_start=auto_start, ref=request.ref)
        live = self._lobby.create(player, opening, walk_in=True)
        for _ in range(min(plan.house_bots, live.room.capacity - 1)):
            live.apply(commands.Asked(player.id, AddBot(live.code)))

    def _choose(self, player: Player, game: str, plan: WalkIn) -> LiveRoom | None:
        """The player's own table if it is still in use, and otherwise the oldest that has a free seat."""
        candidates, now = self._lobby.search.taking_walk_ins[game], self._clock()
        for live in list(candidates.values()):
            room = live.room
            if room.phase is None and room.all_away_for(now) >= room.policy.seat_seconds:
                live.apply(commands.Close())  # It was kept only until somebody else wanted it.
            elif room.facts.played and not (plan.hosted or plan.only_one):
                del candidates[live.code]  # It can neither seat nor bar a newcomer any more.
        own = [live for live in self._lobby.rooms_of(player) if player.id in live.room.members]
        in_use = [live for live in (*own, *candidates.values()) if _is_in_use(live, game, plan)]
        for live in in_use:
            if player.id in live.room.members or not (
                live.room.full or (live.room.running and not plan.hosted)
            ):
                return live
        if in_use and plan.only_one:
            raise Refused(
                Code.ROOM_FULL, f"the {game} room is {'playing' if in_use[0].room.running else 'full'}"
            )
        return None


def _is_in_use(live: LiveRoom, game: str, plan: WalkIn) -> bool:
    """Unless it has a host, a walk-in room is done with strangers once its first match is over."""
    room, facts = live.room, live.room.facts
    is_usable = facts.walk_in and facts.game == game and not room.hold
    return is_usable and (plan.hosted or room.running is not None or not facts.played)
