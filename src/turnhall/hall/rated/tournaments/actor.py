"""Whoever creates a tournament or acts on one."""

from typing import NamedTuple, Self

from turnhall.engine.errors import Code, Refused
from turnhall.store.records import AccountRecord, PlayerRecord


class Actor(NamedTuple):
    """An account, the operator or a guest."""

    player: PlayerRecord
    organiser: bool = False
    is_guest: bool = False

    @classmethod
    def of(cls, account: AccountRecord) -> Self:
        return cls(account.player, account.organiser)

    def check_has_account(self) -> None:
        if self.is_guest:
            why = "rated play needs an account; say hello with an account's token"
            raise Refused(Code.NOT_ALLOWED, why, "needs_account")
