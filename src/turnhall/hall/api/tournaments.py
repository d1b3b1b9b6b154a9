"""Creating tournaments and acting on them, without a session."""

import asyncio

from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.registry import OPERATOR_ID
from turnhall.hall.api.remote import Remote, on_coordinator
from turnhall.hall.rated.tournaments.actions import perform
from turnhall.hall.rated.tournaments.actor import Actor
from turnhall.hall.rated.tournaments.registry import Tournaments
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.protocol.replies import TournamentState
from turnhall.protocol.tournament_terms import Action, Particulars, Terms
from turnhall.store.interface import Store
from turnhall.store.records import AccountRecord


class TournamentsApi:
    """Changes tournaments. `TournamentReports` reads them."""

    def __init__(self, remote: Remote, tournaments: Tournaments, store: Store) -> None:
        self.remote = remote
        self._tournaments = tournaments
        self._store = store
        self._recalling = asyncio.Lock()

    @on_coordinator("tournaments.create")
    async def create(self, asker: AccountRecord, terms: Terms) -> TournamentState:
        if terms.join and asker.id == OPERATOR_ID:
            raise Refused(Code.NOT_ALLOWED, "the operator has no account to join with")
        return self._tournaments.create(Actor.of(asker), terms).state()

    @on_coordinator("tournaments.act")
    async def act(
        self, asker: AccountRecord, tournament_id: str, action: Action, given: Particulars
    ) -> TournamentState:
        """An organiser can still void a match or disqualify an entrant of one that is over."""
        tournaments = self._tournaments
        tournament = await self.recall(tournament_id) if asker.organiser else tournaments.find(tournament_id)
        perform(tournaments, tournament, Actor.of(asker), action, given)
        return tournament.state()

    async def recall(self, tournament_id: str) -> Tournament:
        """Bring a tournament back into memory if it is over, to change it."""
        tournaments = self._tournaments
        if tournament_id in tournaments.by_id:
            return tournaments.by_id[tournament_id]
        # Without the lock, it could be changed and forgotten while an older copy is being read.
        async with self._recalling:
            if tournament_id not in tournaments.by_id and (
                stored := await asyncio.to_thread(self._store.tournament, tournament_id)
            ):
                tournaments.add(await asyncio.to_thread(tournaments.rebuild, *stored))
        return tournaments.find(tournament_id)
