"""From a token to who holds it: a guest's or a log-in's signed token, or an account's bot token."""

import time
from math import ceil
from typing import Any

import jwt

from turnhall import limits
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts import BOT_TOKEN_PREFIX, Accounts
from turnhall.hall.codes import new_player_id
from turnhall.hall.text import clean_line
from turnhall.store.records import AccountRecord, PlayerRecord

LOGIN_SECONDS = 86_400


class Identities:
    def __init__(self, secret: str, accounts: Accounts, guest_seconds: float) -> None:
        self.guest_seconds = guest_seconds
        self._secret = secret
        self._accounts = accounts

    def new_guest(self, name: str, chosen: bool) -> tuple[PlayerRecord, str]:
        """The token carries the id and name, so a guest costs no storage.

        A name that a gateway made up, and the player has not `chosen`, may be anyone's.
        """
        name = (
            self._accounts.check_free(name, "a name")
            if chosen
            else clean_line(name, "a name", limits.NAME_CHARACTERS)
        )
        guest = PlayerRecord(new_player_id(), name)
        return guest, self._guest_token(guest)

    def login_token(self, account: AccountRecord) -> str:
        return self._sign({"username": account.username, "userId": account.id}, LOGIN_SECONDS)

    def redeem(self, token: str) -> tuple[PlayerRecord, str]:
        """The player, and the token to use from now on: a guest's is renewed once it is half spent."""
        claims = {} if token.startswith(BOT_TOKEN_PREFIX) else self._verify(token)
        if "guest" not in claims:
            return self.account(token).player, token
        guest = PlayerRecord(claims["guest"], claims["name"])
        self._accounts.bans.check(guest.id)
        if self._accounts.named(guest.name):  # the name has been registered since
            guest.name = f"{guest.name[: limits.NAME_CHARACTERS - 8]} (guest)"
        half_spent = claims["exp"] - time.time() < self.guest_seconds / 2
        return guest, self._guest_token(guest) if half_spent else token

    def account(self, token: str) -> AccountRecord:
        if token.startswith(BOT_TOKEN_PREFIX):
            account = self._accounts.with_token(token)
        else:
            account = self._accounts.by_id.get(self._verify(token).get("userId", ""))
        if account is None:
            raise Refused(Code.BAD_TOKEN, "that token has been revoked, or is not an account's")
        self._accounts.bans.check(account.id)
        return account

    def _guest_token(self, guest: PlayerRecord) -> str:
        return self._sign({"guest": guest.id, "name": guest.name}, self.guest_seconds)

    def _sign(self, claims: dict[str, Any], seconds: float) -> str:
        now = int(time.time())
        return jwt.encode(claims | {"iat": now, "exp": now + ceil(seconds)}, self._secret, "HS256")

    def _verify(self, token: str) -> dict[str, Any]:
        try:
            # A clock that has been set back must not turn every new token away.
            return jwt.decode(token, self._secret, ["HS256"], options={"verify_iat": False})
        except jwt.ExpiredSignatureError:
            raise Refused(Code.BAD_TOKEN, "this token has expired") from None
        except jwt.InvalidTokenError:
            raise Refused(Code.BAD_TOKEN, "this server did not issue that token") from None
