"""What an account may do without a session: look after its token and, as an organiser, after others."""

import hmac
import logging
import time

import msgspec

from turnhall.common.user_text import name_key
from turnhall.contest.ratings import Rating
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.identity import Identities
from turnhall.hall.accounts.login_sessions import with_password
from turnhall.hall.accounts.registry import OPERATOR_ID, OPERATOR_NAME, Accounts, hash_token, new_bot_token
from turnhall.hall.api.logins import Logins
from turnhall.hall.api.remote import Remote, on_coordinator
from turnhall.hall.ids import new_player_id
from turnhall.hall.sessions.registry import Players
from turnhall.store.records import AccountRecord as Account

__all__ = ["Account", "AccountInfo", "AccountsApi", "check_organiser", "log_act", "may_see_names"]

log = logging.getLogger(__name__)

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
    rostered: bool
    token_used: bool
    group: str
    columns: dict[str, str] = {}
    """The other cells of its row in the roster. They are only in an organiser's list."""


class AccountsApi:
    """Says whose a token is, and makes and lists accounts. Passwords are the business of `Logins`."""

    def __init__(
        self, remote: Remote, players: Players, accounts: Accounts, identities: Identities, logins: Logins
    ) -> None:
        self.remote = remote
        self.operator_token = new_bot_token()
        """An organiser's powers until the server stops, for whoever can read its data folder."""
        self.login_token = identities.login_token
        self.is_name_taken = accounts.is_taken
        self._players = players
        self._accounts = accounts
        self._identities = identities
        self._logins = logins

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
        names = account.username, account.firstname, account.lastname, account.pseudonym
        connected = self._players.session_of(account.id) is not None
        flags = account.organiser, bool(account.token), connected
        in_class = account.rostered, account.token_used, account.group
        return AccountInfo(account.id, *names, *flags, account.ratings, bool(account.password), *in_class)

    @on_coordinator("accounts.list")
    async def everyone(self, asker: Account) -> list[AccountInfo]:
        check_organiser(asker)
        kept = (
            account
            for account in self._accounts.by_id.values()
            if not self._accounts.bans.is_erased(account.id)
        )
        return [msgspec.structs.replace(self.describe(account), columns=account.columns) for account in kept]

    @on_coordinator("accounts.make_organiser")
    async def make_organiser(self, asker: Account, name: str, password: str | None, existing: bool) -> str:
        """Returns the account's new token. Anyone may have registered the name, so `existing` must say so."""
        check_organiser(asker)
        hashed = await self._logins.hash(password) if password else None
        if existing:
            account = self._accounts.find(name)
        else:
            account = Account(new_player_id(), self._accounts.check_free(name), time.time())
        if hashed:
            account = with_password(account, hashed)
        # A link that was handed out for a plain account must not come to open an organiser's.
        account = msgspec.structs.replace(account, organiser=True, reset=None)
        return self._accounts.issue_token(account)

    @on_coordinator("tokens.issue")
    async def reissue_token(self, asker: Account, name: str) -> str:
        account = self._own_or_organised(asker, name)
        for_a_student = account.rostered and not account.organiser and account.id != asker.id
        return self._accounts.issue_token(account, to_hand_out=for_a_student)

    @on_coordinator("tokens.revoke")
    async def revoke_token(self, asker: Account, name: str) -> None:
        account = self._own_or_organised(asker, name)
        self._accounts.save(msgspec.structs.replace(account, token=None))

    @on_coordinator("passwords.issue_reset")
    async def issue_reset(self, asker: Account, name: str) -> tuple[str, float]:
        check_organiser(asker)
        return self._logins.issue_reset(self._accounts.find(name))

    def _own_or_organised(self, asker: Account, name: str) -> Account:
        named = self._accounts.named(name)
        if named is None or named.id != asker.id:
            check_organiser(asker)
        return self._accounts.find(name)


def check_organiser(asker: Account) -> None:
    if not asker.organiser:
        raise Refused(Code.NOT_ALLOWED, "only an organiser may do that", "needs_organiser")


def log_act(asker: Account, act: str, player_id: str | None = None, detail: str = "") -> None:
    facts = {"by": asker.id, "act": act, "player": player_id}
    log.info("An organiser's act: %s, by %s", f"{act} {player_id or detail}".strip(), asker.id, extra=facts)


def may_see_names(asker: Account | None, account: Account) -> bool:
    return asker is not None and (asker.organiser or asker.id == account.id)
