"""What an organiser may do to rooms and players."""

import time
from functools import partial
from itertools import islice

import msgspec

from turnhall import limits
from turnhall.common.user_text import clean_line, name_key
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.erasure import (
    erase_from_acts,
    erase_from_match,
    erase_from_tournament,
    erased_name,
)
from turnhall.hall.accounts.identity import Identities
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.api.accounts import Account, check_organiser, log_act
from turnhall.hall.api.history import History, TournamentChange
from turnhall.hall.api.remote import Remote, on_coordinator, on_every_node
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.ids import as_code, is_player_id
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.hall.rooms.lobby import Lobby
from turnhall.hall.sessions.registry import Players
from turnhall.protocol.replies import RoomState
from turnhall.room.messages import room_state
from turnhall.store.interface import Store
from turnhall.store.records import BanRecord as BanRecord
from turnhall.store.records import PlayerRecord


class Erased(msgspec.Struct):
    """How many records an erasure has changed."""

    matches: int
    tournaments: int
    remains: str | None = None
    """Where the old text still is, if the store could not overwrite it yet."""


class Moderation:
    """An organiser's powers over rooms and players."""

    def __init__(
        self,
        remote: Remote,
        barrier: Barrier,
        players: Players,
        accounts: Accounts,
        identities: Identities,
        lobby: Lobby,
        store: Store,
        history: History,
    ) -> None:
        self.remote = remote
        self._barrier = barrier
        self._players = players
        self._accounts = accounts
        self._identities = identities
        self._lobby = lobby
        self._store = store
        self._history = history

    async def rooms(self, asker: Account, game: str | None, offset: int, limit: int) -> list[RoomState]:
        """Lists the rooms of all nodes, private ones too, the oldest first."""
        check_organiser(asker)
        return await self.remote.oldest_first(partial(self._rooms, game), offset, limit)

    @on_every_node("rooms.list_all")
    async def _rooms(self, game: str | None, start: int, stop: int) -> list[tuple[float, RoomState]]:
        rooms = (live.room for live in self._lobby.rooms.values() if game in (None, live.room.facts.game))
        return [(room.facts.created, room_state(room)) for room in islice(rooms, start, stop)]

    async def close_room(self, asker: Account, code: str) -> None:
        check_organiser(asker)
        existed = await self.remote.peers.has_room(as_code(code))
        if not await self._shut(as_code(code)):
            if existed:
                raise Refused(Code.UNAVAILABLE, "that room's node does not answer; see whether it was done")
            raise Refused(Code.NO_SUCH_ROOM, f"there is no room {code!r:.20}")
        log_act(asker, "close a room")

    @on_every_node("rooms.close")
    async def _shut(self, code: str) -> list[str]:
        if code not in self._lobby.rooms:
            return []
        self._lobby.shut(self._lobby.rooms[code])
        return [code]

    @on_coordinator("bans.list")
    async def bans(self, asker: Account) -> list[BanRecord]:
        check_organiser(asker)
        return [ban for ban in self._accounts.bans.by_id.values() if not ban.erased]

    @on_coordinator("bans.add")
    async def ban(self, asker: Account, who: str, reason: str, with_address: bool) -> BanRecord:
        check_organiser(asker)
        player = self._find(who, asker)
        self._accounts.check_not_erased(player.id)
        earlier = self._accounts.bans.by_id.get(player.id)
        address = earlier.address if earlier else ""  # Only lifting the ban lets that address in again.
        if with_address and not address:
            present = self._players.get(player.id)
            address = present.session.address if present and present.session else ""
            if not address:
                raise Refused(
                    Code.NOT_ALLOWED, f"{player.name} is not connected, so their address is not known"
                )
        reason = reason and clean_line(reason, "a reason", limits.NOTE_CHARACTERS)
        ban = BanRecord(player, time.time(), reason, address)
        self._accounts.save_ban(ban)
        log_act(asker, "ban", player.id)
        return ban

    @on_coordinator("bans.lift")
    async def lift_ban(self, asker: Account, who: str) -> None:
        check_organiser(asker)
        player = self._find(who, asker)
        self._accounts.check_not_erased(player.id)
        if player.id not in self._accounts.bans.by_id:
            raise Refused(Code.NOT_ALLOWED, f"{player.name} is not banned")
        self._accounts.save_ban(BanRecord(PlayerRecord(player.id, ""), time.time(), lifted=True))
        log_act(asker, "lift a ban", player.id)

    @on_coordinator("players.erase")
    async def erase(self, asker: Account, who: str) -> Erased:
        """An erasure that a crash has cut short can be asked for again, so a user's earlier ids count too."""
        check_organiser(asker)
        each = [await self._erase(asker, self._find(one, asker)) for one in self._site_ids(who) or [who]]
        matches, tournaments = sum(one.matches for one in each), sum(one.tournaments for one in each)
        return Erased(matches, tournaments, self._store.old_copies())

    async def _erase(self, asker: Account, player: PlayerRecord) -> Erased:
        """The account goes last, so that it can still be found by its name after a crash."""
        nameless = PlayerRecord(player.id, erased_name(player.id))
        self._accounts.save_ban(BanRecord(nameless, time.time(), erased=True))
        await self._barrier.passed()
        # Once every node knows of the erasure, every match that still has the name has been stored.
        await self.remote.spread_accounts()
        await self._history.rename_in_webhook_events([player.id])
        change = partial(erase_from_match, player_id=player.id)
        erased = Erased(await self._history.rewrite_matches(player.id, change), 0)
        erased.tournaments = await self._erase_from_tournaments(player)
        if player.id in self._accounts.by_id:
            self._accounts.save(Account(player.id, nameless.name, 0))
        self._barrier.changes().scrub = True
        await self._barrier.passed()
        log_act(asker, "erase", player.id)
        return erased

    async def _erase_from_tournaments(self, player: PlayerRecord) -> int:
        names = self._history.shown_names()

        def change(tournament: Tournament) -> TournamentChange:
            record, log = tournament.record, tournament.log
            return erase_from_tournament(record, player.id), erase_from_acts(record, log, player, names)

        return await self._history.rewrite_tournaments([player], change)

    def _site_ids(self, who: str) -> list[str]:
        """The ids that `site:SUB` stands for. Without a ticket key, a player of that name comes first."""
        if not who.startswith("site:") or who == "site:":
            return []
        here = (name_key(player.name) for player in self._players.values())
        if not self._identities.tickets and (self._accounts.named(who) or name_key(who) in here):
            return []
        return self._identities.ids_of_site_user(who.removeprefix("site:"))

    def _find(self, who: str, asker: Account) -> PlayerRecord:
        """Finds anyone by their id. An account, or a guest who is here or banned, is also found by name.

        A site's user is also found as `site:` and the site's own id for them.
        """
        if site_ids := self._site_ids(who):
            who = site_ids[-1]
        account = self._accounts.by_id.get(who) or self._accounts.named(who)
        if account and account.id == asker.id:
            raise Refused(Code.NOT_ALLOWED, "that is your own account; ask another organiser")
        if account:
            return account.player
        known = {ban.player.id: ban.player for ban in self._accounts.bans.by_id.values()}
        known |= {player.id: player.record().public() for player in self._players.values()}
        if is_player_id(who):
            return known.get(who) or PlayerRecord(who, who)
        key = name_key(who)
        named = [player for player in known.values() if name_key(player.name) == key]
        if len(named) > 1:
            ids = ", ".join(player.id for player in named[:10])
            raise Refused(Code.BAD_MESSAGE, f"several guests are called {who!r:.40}; give an id: {ids}")
        if not named:
            raise Refused(
                Code.NO_SUCH_ACCOUNT, f"no account, and no guest who is here, is called {who!r:.40}"
            )
        return named[0]
