"""From a token to who holds it: the signed token of a guest, a site's user or a log-in, or a bot token."""

import secrets
import time
from math import ceil
from typing import Any

import jwt

from turnhall import limits
from turnhall.common.signals import Signal
from turnhall.common.user_text import clean_name
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.login_sessions import LoginSession
from turnhall.hall.accounts.registry import BOT_TOKEN_PREFIX, Accounts
from turnhall.hall.accounts.tickets import Tickets, hs256_key, site_user_id
from turnhall.hall.ids import new_player_id
from turnhall.store.records import AccountRecord, PlayerRecord

LOGIN_SECONDS = 86_400
BOT_TOKEN_LOGIN_SECONDS = 90 * 86_400
"""Longer, since whoever came by a roster's link has no password to log in with again."""


class Identities:
    """Signs tokens, and says whose a token is."""

    def __init__(self, secret: str, accounts: Accounts, guest_seconds: float, ticket_key: str | None) -> None:
        self.tickets = Tickets(ticket_key, secret) if ticket_key else None
        self.guest_seconds = guest_seconds
        self.first_used = Signal[[str, str]]()
        """Tells an account's id and its token's hash, whenever a token that counts as unused is used."""
        self._secret = secret
        self._key = hs256_key(secret)
        self._accounts = accounts

    def new_guest(self, name: str, chosen: bool) -> tuple[PlayerRecord, str]:
        """The token carries the id and name, so a guest costs no storage.

        A name that a gateway made up, and the player has not `chosen`, is settled when they enter a room.
        """
        name = self._accounts.check_free(name, "a name") if chosen else clean_name(name, "a name")
        guest = PlayerRecord(new_player_id(), name)
        return guest, self._guest_token(guest)

    def redeem_ticket(self, ticket: str) -> tuple[PlayerRecord, str]:
        """The site's user, and a token for them. That is never renewed, so the site has the last word."""
        if self.tickets is None:
            raise Refused(Code.BAD_TOKEN, "this server takes no tickets, since it has no --ticket-key")
        said = self.tickets.read(ticket)
        erasures = len(self.ids_of_site_user(said.sub)) - 1
        claims = {"site_user": said.sub, "name": said.name, "key": self.tickets.key_id, "erasures": erasures}
        return self._site_user(claims), self._sign(claims, limits.SITE_TOKEN_SECONDS)

    def ids_of_site_user(self, site_user: str) -> list[str]:
        """The ids under which a site's user has been erased, and last the one that they have now."""
        ids: list[str] = []
        while not ids or self._accounts.bans.is_erased(ids[-1]):
            ids.append(site_user_id(self._secret, site_user, len(ids)))
        return ids

    def login_token(self, account: AccountRecord, by_bot_token: bool = False) -> str:
        """Nope's protocol fixes the claims, so what tells one session from another is in the header."""
        session: dict[str, Any] = {"sid": secrets.token_hex(8), "gen": account.login_generation}
        if by_bot_token:
            assert account.token is not None
            session["bot"] = account.token[:16]
        seconds = BOT_TOKEN_LOGIN_SECONDS if by_bot_token else LOGIN_SECONDS
        return self._sign({"username": account.username, "userId": account.id}, seconds, session)

    def redeem(self, token: str, new_name: str | None = None) -> tuple[PlayerRecord, str]:
        """The player, and the token to use from now on: a guest's is renewed once it is half spent.

        Only a guest can take a new name.
        """
        claims = {} if token.startswith(BOT_TOKEN_PREFIX) else self._verify(token)["payload"]
        if "site_user" in claims:
            return self._site_user(claims), token
        if "guest" not in claims:
            return self.account(token).player, token
        self._accounts.bans.check(claims["guest"])
        if new_name is not None:
            guest = PlayerRecord(claims["guest"], self._accounts.check_free(new_name, "a name"))
            return guest, self._guest_token(guest)
        guest = PlayerRecord(claims["guest"], self._accounts.guest_name(claims["name"]))
        half_spent = claims["exp"] - time.time() < self.guest_seconds / 2
        return guest, self._guest_token(guest) if half_spent else token

    def account(self, token: str) -> AccountRecord:
        """Every wire and every route learns here whose a token is."""
        account, session = self.holder(token)
        self._accounts.bans.check(account.id)
        if account.token and not account.token_used and (session is None or session.bot_token):
            self.first_used(account.id, account.token)
        return account

    def holder(self, token: str, even_expired: bool = False) -> tuple[AccountRecord, LoginSession | None]:
        """The account, banned or not, and the session unless it is a bot token."""
        session = None if token.startswith(BOT_TOKEN_PREFIX) else self._session(token, even_expired)
        account = (
            self._accounts.by_id.get(session.account_id) if session else self._accounts.with_token(token)
        )
        if account is None:
            raise Refused(Code.BAD_TOKEN, "that token has been revoked, or is not an account's")
        if session and session.has_ended(account):
            raise Refused(Code.BAD_TOKEN, "that session has ended; log in again")
        return account, session

    def is_revoked(self, token: str) -> bool:
        """Expiry does not count here, since an open connection may outlast its token."""
        try:
            self.holder(token, even_expired=True)
        except Refused:
            return True
        return False

    def _session(self, token: str, even_expired: bool) -> LoginSession:
        """A session is known by what is signed and not by the token, as base64 has several spellings."""
        parts = self._verify(token, even_expired)
        header, claims = parts["header"], parts["payload"]
        # A token that is older than session ids is told from its account's others by its expiry.
        key = header.get("sid", str(claims["exp"]))
        return LoginSession(
            key, claims.get("userId", ""), int(claims["exp"]), header.get("gen", 0), header.get("bot", "")
        )

    def _site_user(self, claims: dict[str, Any]) -> PlayerRecord:
        if self.tickets is None or claims["key"] != self.tickets.key_id:
            raise Refused(Code.BAD_TOKEN, "this token was given for a ticket whose key is no longer in use")
        player_id = site_user_id(self._secret, claims["site_user"], claims.get("erasures", 0))
        self._accounts.bans.check(player_id)
        name = self._accounts.guest_name(claims["name"])
        return PlayerRecord(player_id, name, site_user=claims["site_user"])

    def _guest_token(self, guest: PlayerRecord) -> str:
        return self._sign({"guest": guest.id, "name": guest.name}, self.guest_seconds)

    def _sign(self, claims: dict[str, Any], seconds: float, header: dict[str, Any] | None = None) -> str:
        now = int(time.time())
        return jwt.encode(claims | {"iat": now, "exp": now + ceil(seconds)}, self._key, "HS256", header)

    def _verify(self, token: str, even_expired: bool = False) -> dict[str, Any]:
        """Returns the token's `header` and `payload`."""
        try:
            # A clock that has been set back must not turn every new token away.
            return jwt.decode_complete(
                token, self._key, ["HS256"], options={"verify_iat": False, "verify_exp": not even_expired}
            )
        except jwt.ExpiredSignatureError:
            raise Refused(Code.BAD_TOKEN, "this token has expired") from None
        except jwt.InvalidTokenError:
            raise Refused(Code.BAD_TOKEN, "this server did not issue that token") from None
