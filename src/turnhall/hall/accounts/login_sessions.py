"""Which of an account's log-ins still count.

A log-in costs no storage, as its token says all about it. An account keeps only the sessions that were logged
out, until they expire anyway, and a generation, which is raised to end them all. No clocks are compared.
"""

import time
from dataclasses import dataclass

from msgspec.structs import replace

from turnhall import limits
from turnhall.store.records import AccountRecord


@dataclass(frozen=True)
class LoginSession:
    """What a log-in token says about itself."""

    id: str
    account_id: str
    expires: int
    generation: int
    bot_token: str
    """The start of the hash of the bot token that opened it, if one did. It ends with that token."""

    def has_ended(self, account: AccountRecord) -> bool:
        superseded = self.generation != account.login_generation and self.id != account.kept_session
        return (
            superseded
            or self.id in account.logged_out
            or not (account.token or "").startswith(self.bot_token)
        )


def without_session(account: AccountRecord, session: LoginSession) -> AccountRecord:
    now = time.time()
    unexpired = {key: expires for key, expires in account.logged_out.items() if expires >= now}
    if len(unexpired) >= limits.LOGGED_OUT_SESSIONS:  # To forget a logged-out session would bring it back.
        return without_sessions(account)
    return replace(account, logged_out=unexpired | {session.id: session.expires})


def without_sessions(account: AccountRecord, but: LoginSession | None = None) -> AccountRecord:
    kept = but.id if but else ""
    return replace(account, login_generation=account.login_generation + 1, kept_session=kept, logged_out={})


def with_password(account: AccountRecord, hashed: str, keep: LoginSession | None = None) -> AccountRecord:
    """However a password is set, it ends the sessions and the reset link that came before it."""
    return replace(without_sessions(account, keep), password=hashed, reset=None)
