"""Rewriting the names in what has been played, for an erasure or a new pseudonym."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from turnhall.hall.accounts.erasure import erased_name, rename_in_match, rename_in_tournament
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.api.remote import Remote, on_every_node
from turnhall.hall.api.tournaments import TournamentsApi
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.rated.tournaments.prose_acts import rename_in_prose
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.hall.rooms.lobby import Lobby
from turnhall.hall.sessions.registry import Players
from turnhall.store.interface import Store
from turnhall.store.records import MatchRecord, PlayerRecord, TournamentEntry, TournamentRecord
from turnhall.store.webhook_events import rename_in_event

_EVENTS_AT_ONCE = 500

TournamentChange = tuple[TournamentRecord, Iterable[tuple[int, TournamentEntry]]]
"""A tournament's new record, and the entries of its log that change, with their positions."""


@dataclass(eq=False)
class History:
    """Changes one player's stored matches and tournaments. It runs on the coordinator."""

    remote: Remote
    _barrier: Barrier
    _players: Players
    _accounts: Accounts
    _lobby: Lobby
    _tournaments: TournamentsApi
    _store: Store
    _lock: asyncio.Lock
    """Without it, a match that has just been pruned could be stored again."""

    async def rewrite_matches(self, player_id: str, change: Callable[[MatchRecord], MatchRecord]) -> int:
        """Returns how many finished matches have changed. One that `change` hands back is left alone."""
        count, stored = 0, self._store.matches_of(player_id)
        pages = ([new for old in page if (new := change(old)) is not old] for page in stored)
        async with self._lock:
            while (page := await asyncio.to_thread(next, pages, None)) is not None:
                for record in page:
                    self._barrier.save_match(record)
                count += len(page)
                await self._barrier.passed()
        return count

    async def rewrite_tournaments(
        self, players: Sequence[PlayerRecord], change: Callable[[Tournament], TournamentChange]
    ) -> int:
        count = 0
        for tournament_id in await asyncio.to_thread(self._store.tournaments_naming, *players):
            tournament = await self._tournaments.recall(tournament_id)
            record, entries = change(tournament)
            if (entries := list(entries)) or record != tournament.record:
                tournament.rewrite(record, entries)
                count += 1
        return count

    async def rename_in_webhook_events(self, player_ids: Iterable[str]) -> None:
        """Events that have not been delivered yet get the names that these players have now."""
        after, ids = "", set(player_ids)
        async with self._lock:
            while page := await asyncio.to_thread(self._store.webhook_events, after, _EVENTS_AT_ONCE):
                players = {player_id: PlayerRecord(player_id, self._name(player_id)) for player_id in ids}
                if changed := [new for old in page if (new := rename_in_event(old, players))]:
                    self._barrier.changes().to_webhooks().rewritten += changed
                    await self._barrier.passed()
                after = page[-1].id

    def shown_names(self) -> dict[str, str]:
        return {account.id: account.shown_name for account in self._accounts.by_id.values()}

    async def rename(self, former: Mapping[str, str]) -> None:
        """Show these accounts everywhere by the names that they have now. `former` has the old ones, by id.

        Tournaments name the players of new rooms, and rooms those of finished matches, so that is the order.
        All of it may be done again, if a crash has cut it short.
        """
        await self._barrier.passed()
        await self.remote.spread_accounts()
        old_names = self.shown_names() | dict(former)
        players = [PlayerRecord(account_id, old) for account_id, old in former.items()]
        await self.rewrite_tournaments(players, partial(self._renamed_tournament, players, old_names))
        await self._rename_in_rooms({account_id: self._name(account_id) for account_id in former})

        def change(match: MatchRecord) -> MatchRecord:
            ids = (player.id for player in match.summary.players if player.id in former)
            return rename_in_match(match, {account_id: self._name(account_id) for account_id in ids})

        for account_id in former:
            await self.rewrite_matches(account_id, change)
        await self.rename_in_webhook_events(former)

    def _name(self, account_id: str) -> str:
        """It is looked up each time, since somebody may be erased while their class is being renamed."""
        erased = self._accounts.bans.is_erased(account_id)
        return erased_name(account_id) if erased else self._accounts.by_id[account_id].shown_name

    def _renamed_tournament(
        self, players: Sequence[PlayerRecord], old_names: Mapping[str, str], tournament: Tournament
    ) -> TournamentChange:
        record, new = tournament.record, {player.id: self._name(player.id) for player in players}
        old = {one.id: one for one in (*players, *record.people) if one.id in new}
        renamed = [(one, new[one.id]) for one in old.values() if one.name != new[one.id]]
        return rename_in_tournament(record, new), rename_in_prose(record, tournament.log, renamed, old_names)

    @on_every_node("rooms.rename")
    async def _rename_in_rooms(self, names: dict[str, str]) -> list[None]:
        for account_id, name in names.items():
            if player := self._players.get(account_id):
                player.name = name
        for live in list(self._lobby.rooms.values()):
            live.rename(names)
        return []
