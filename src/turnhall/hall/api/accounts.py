"""What an account may do outside a connection: look after its token and, as an organiser, run things.

Each call returns only once what it changed is on disk.
"""

import asyncio
import hmac
import time
from typing import TypeVar

import msgspec

from turnhall.common.user_text import name_key
from turnhall.contest.ratings import Rating
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.enrolment import Enrolled, import_roster
from turnhall.hall.accounts.identity import Identities
from turnhall.hall.accounts.login_sessions import with_password
from turnhall.hall.accounts.registry import OPERATOR_ID, OPERATOR_NAME, hash_token, new_bot_token
from turnhall.hall.accounts.roster import parse_roster
from turnhall.hall.api.logins import Logins
from turnhall.hall.context import Context
from turnhall.hall.ids import new_player_id
from turnhall.hall.peers import at_office
from turnhall.hall.rated.tournaments.actions import perform
from turnhall.hall.rated.tournaments.registry import Tournaments
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.hall.rooms.lobby import Lobby
from turnhall.protocol.replies import TournamentState
from turnhall.protocol.tournament_terms import Action, Particulars, Terms
from turnhall.store.records import AccountRecord as Account
from turnhall.store.records import Store

__all__ = ["Account", "AccountInfo", "Enrolled", "Office", "may_see_names"]

T = TypeVar("T")

_OPERATOR = Account(OPERATOR_ID, OPERATOR_NAME, 0, organiser=True)


class AccountInfo(msgspec.Struct):
    """For the account's owner and for organisers."""

    id: str
    username: str
    firstname: str
    lastname: str
    pseudonym: str
    organiser: bool
    has_token: bool
    connected: bool
    ratings: dict[str, Rating]
    has_password: bool


class Office:
    def __init__(
        self,
        context: Context,
        lobby: Lobby,
        identities: Identities,
        logins: Logins,
        tournaments: Tournaments,
        store: Store,
    ) -> None:
        self.operator_token = new_bot_token()
        """An organiser's powers until the server stops, for whoever can read its data folder."""
        self.login_token = identities.login_token
        self.is_name_taken = tournaments.accounts.is_taken
        self.peers = context.peers
        self._context = context
        self._lobby = lobby
        self._identities = identities
        self._logins = logins
        self._tournaments = tournaments
        self._accounts = tournaments.accounts
        self._store = store
        self._recalling = asyncio.Lock()

    def authenticate(self, token: str) -> Account:
        if hmac.compare_digest(hash_token(token), hash_token(self.operator_token)):
            return _OPERATOR
        return self._identities.account(token)

    def account(self, account_id: str) -> Account | None:
        return self._accounts.by_id.get(account_id)

    def visible_account(self, name: str, asker: Account | None) -> Account | None:
        """Only its owner and organisers can look up an account by a username that a pseudonym hides."""
        account = self._accounts.named(name)
        if account and (name_key(name) == name_key(account.shown_name) or may_see_names(asker, account)):
            return account
        return None

    def describe(self, account: Account) -> AccountInfo:
        player = self._lobby.players.get(account.id)
        names = account.username, account.firstname, account.lastname, account.pseudonym
        connected = bool(player and player.session)
        flags = account.organiser, bool(account.token), connected
        return AccountInfo(account.id, *names, *flags, account.ratings, bool(account.password))

    @at_office
    async def accounts(self, asker: Account) -> list[AccountInfo]:
        self.check_organiser(asker)
        kept = (
            account
            for account in self._accounts.by_id.values()
            if not self._accounts.bans.is_erased(account.id)
        )
        return await self.saved([self.describe(account) for account in kept])

    @at_office
    async def make_organiser(self, asker: Account, name: str, password: str | None, existing: bool) -> str:
        """Returns the account's new token. Anyone may have registered the name, so `existing` must say so."""
        self.check_organiser(asker)
        hashed = await self._logins.hash(password) if password else None
        if existing:
            account = self._accounts.find(name)
        else:
            account = Account(new_player_id(), self._accounts.check_free(name), time.time())
        if hashed:
            account = with_password(account, hashed)
        # A link that was handed out for a plain account must not come to open an organiser's.
        account = msgspec.structs.replace(account, organiser=True, reset=None)
        return await self.saved(self._accounts.issue_token(account))

    @at_office
    async def import_roster(self, asker: Account, text: str, pseudonyms: bool) -> list[Enrolled]:
        self.check_organiser(asker)
        rows = await asyncio.to_thread(parse_roster, text)
        return await self.saved(import_roster(self._accounts, rows, pseudonyms))

    @at_office
    async def reissue_token(self, asker: Account, name: str) -> str:
        account = self._own_or_organised(asker, name)
        return await self.saved(self._accounts.issue_token(account))

    @at_office
    async def revoke_token(self, asker: Account, name: str) -> None:
        account = self._own_or_organised(asker, name)
        await self.saved(self._accounts.save(msgspec.structs.replace(account, token=None)))

    @at_office
    async def issue_reset(self, asker: Account, name: str) -> tuple[str, float]:
        self.check_organiser(asker)
        return await self._logins.issue_reset(self._accounts.find(name))

    @at_office
    async def create_tournament(self, asker: Account, terms: Terms) -> TournamentState:
        self._context.check_available()
        if terms.join and asker == _OPERATOR:
            raise Refused(Code.NOT_ALLOWED, "the operator has no account to join with")
        return await self.saved(self._tournaments.create(asker, terms).state())

    @at_office
    async def act(
        self, asker: Account, tournament_id: str, action: Action, given: Particulars
    ) -> TournamentState:
        # A finished one can still have a match voided or an entrant disqualified.
        tournament = (
            await self.recall(tournament_id) if asker.organiser else self._tournaments.find(tournament_id)
        )
        self._context.check_available()
        perform(self._tournaments, tournament, asker, action, given)
        return await self.saved(tournament.state())

    async def recall(self, tournament_id: str) -> Tournament:
        """Bring a tournament back into memory if it is over, to change it."""
        tournaments = self._tournaments
        if tournament_id in tournaments.by_id:
            return tournaments.by_id[tournament_id]
        async with self._recalling:  # or it could be changed and forgotten while an older copy is being read
            if tournament_id not in tournaments.by_id and (
                stored := await asyncio.to_thread(self._store.tournament, tournament_id)
            ):
                tournaments.add(await asyncio.to_thread(tournaments.rebuild, *stored))
        return tournaments.find(tournament_id)

    def check_organiser(self, asker: Account) -> None:
        """And that the hall can act for one just now."""
        if not asker.organiser:
            raise Refused(Code.NOT_ALLOWED, "only an organiser may do that")
        self._context.check_available()

    async def saved(self, answer: T) -> T:
        await self._context.barrier.passed()
        return answer

    def _own_or_organised(self, asker: Account, name: str) -> Account:
        self._context.check_available()
        named = self._accounts.named(name)
        if named is None or named.id != asker.id:
            self.check_organiser(asker)
        return self._accounts.find(name)


def may_see_names(asker: Account | None, account: Account) -> bool:
    return asker is not None and (asker.organiser or asker.id == account.id)
