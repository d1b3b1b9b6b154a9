"""Registering, logging in and out, and passwords."""

import asyncio
import hmac
import secrets
import time
import unicodedata
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property

import msgspec
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from turnhall import limits
from turnhall.common.user_text import clean_name, name_key
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.identity import Identities
from turnhall.hall.accounts.login_sessions import with_password, without_session
from turnhall.hall.accounts.registry import BOT_TOKEN_PREFIX, Accounts, hash_token
from turnhall.hall.api.remote import Remote, on_coordinator
from turnhall.hall.ids import new_player_id
from turnhall.hall.policy import Policy
from turnhall.store.records import AccountRecord, ResetRecord

_GUESSES = parse(limits.GUESSES_AT_ONE_NAME)
_FAILURES = parse(limits.FAILED_LOGINS_FROM_ONE_ADDRESS)
_REGISTRATIONS = parse(limits.REGISTRATIONS_FROM_ONE_ADDRESS)


class Logins:
    """Looks after passwords. Hashing runs off the event loop, and guessing is throttled."""

    def __init__(self, remote: Remote, policy: Policy, accounts: Accounts, identities: Identities) -> None:
        self.remote = remote
        self._policy = policy
        self._accounts = accounts
        self._identities = identities
        # OWASP's first argon2id profile: a class that logs in at once waits seconds, not minutes.
        self._hasher = PasswordHasher(time_cost=2, memory_cost=19_456, parallelism=1)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="passwords")
        self._one_at_a_time = asyncio.Lock()
        self._throttle = FixedWindowRateLimiter(MemoryStorage())

    @property
    def registration_closed(self) -> bool:
        return not self._policy.registration

    @on_coordinator("accounts.register")
    async def register(
        self, username: str, password: str, firstname: str, lastname: str, address: str
    ) -> AccountRecord:
        if self.registration_closed:
            raise Refused(Code.NOT_ALLOWED, "registration is closed; ask the organiser for an account")
        self._accounts.bans.check_newcomer(address)
        if len(self._accounts.by_id) >= limits.ACCOUNTS:
            raise Refused(Code.NOT_ALLOWED, "the server has no room for more accounts; ask the organiser")
        with _about("username"):
            self._accounts.check_free(username)
        with _about("firstname"):
            first = clean_name(firstname, "a first name", limits.REAL_NAME_CHARACTERS)
        with _about("lastname"):
            last = clean_name(lastname, "a last name", limits.REAL_NAME_CHARACTERS)
        self._refuse_unless(self._throttle.hit(_REGISTRATIONS, address))
        hashed = await self.hash(password)
        name = self._accounts.check_free(username)  # Somebody may have taken it during the hashing.
        return self._accounts.save(AccountRecord(new_player_id(), name, time.time(), first, last, hashed))

    async def hash(self, password: str) -> str:
        if not limits.SHORTEST_PASSWORD <= len(password) <= limits.PASSWORD_CHARACTERS:
            allowed = f"from {limits.SHORTEST_PASSWORD} up to {limits.PASSWORD_CHARACTERS}"
            raise Refused(Code.BAD_MESSAGE, f"a password must have {allowed} characters")
        return await asyncio.wrap_future(self._thread.submit(self._hasher.hash, _normal(password)))

    @on_coordinator("sessions.log_in")
    async def log_in(self, username: str, password: str, address: str) -> AccountRecord:
        account = self._accounts.named(username)
        # A pseudonym is no name to log in with.
        if account and name_key(account.username) != name_key(username):
            account = None
        if not (await self._try_password(account, username, password, address) and account):
            raise Refused(Code.WRONG_PASSWORD, "wrong username or password")
        self._accounts.bans.check(account.id)
        return account

    def open_session(self, bot_token: str) -> str:
        """A log-in token, so that a browser need not keep a bot's, and can log out without stopping it."""
        if not bot_token.startswith(BOT_TOKEN_PREFIX):  # Otherwise a session could prolong itself for ever.
            self._identities.account(bot_token)
            raise Refused(Code.NOT_ALLOWED, "only a bot token opens a session, and this is a session already")
        return self._identities.login_token(self._identities.account(bot_token), by_bot_token=True)

    @on_coordinator("sessions.log_out")
    async def log_out(self, token: str) -> None:
        """It works during a ban too, or lifting the ban would bring the session back."""
        account, session = self._identities.holder(token)
        if session is None:
            raise Refused(Code.NOT_ALLOWED, "a bot token is not a session; revoke or replace it instead")
        self._accounts.save(without_session(account, session))

    @on_coordinator("passwords.change")
    async def change_password(self, token: str, old_password: str, password: str, address: str) -> None:
        """Only the session that asks goes on. An account that has no password needs no old one."""
        before = self._identities.account(token)
        hashed = await self.hash(password)
        if before.password and not await self._try_password(before, before.username, old_password, address):
            raise Refused(Code.WRONG_PASSWORD, "the old password is wrong")
        account, session = self._identities.holder(token)  # The account may have changed during the hashing.
        self._accounts.bans.check(account.id)
        if account.password != before.password:
            raise Refused(Code.WRONG_PASSWORD, "the password has just been changed")
        self._accounts.save(with_password(account, hashed, keep=session))

    def issue_reset(self, account: AccountRecord) -> tuple[str, float]:
        """The secret of a reset link, in place of any other, and its expiry. The old password still works."""
        self._accounts.check_not_erased(account.id)
        if account.id in self._accounts.bans.by_id:
            raise Refused(Code.NOT_ALLOWED, f"{account.username} is banned; lift the ban first")
        secret = f"{account.id}-{secrets.token_hex(24)}"
        reset = ResetRecord(hash_token(secret), time.time() + limits.RESET_LINK_SECONDS)
        self._accounts.save(msgspec.structs.replace(account, reset=reset))
        return secret, reset.expires

    def account_to_reset(self, secret: str) -> AccountRecord:
        account = self._accounts.by_id.get(secret.partition("-")[0])
        if not (account and account.reset and hmac.compare_digest(account.reset.hash, hash_token(secret))):
            raise Refused(Code.BAD_TOKEN, "that reset link has been used or replaced, or is not whole")
        if account.reset.expires < time.time():
            raise Refused(Code.BAD_TOKEN, "that reset link has expired; ask an organiser for another")
        self._accounts.bans.check(account.id)
        return account

    @on_coordinator("passwords.reset")
    async def reset_password(self, secret: str, password: str, address: str) -> AccountRecord:
        self.account_to_reset(secret)
        hashed = await self.hash(password)
        # The link is checked again, since it may have been used during the hashing.
        account = self._accounts.save(with_password(self.account_to_reset(secret), hashed))
        # Whoever forgets a password has tried a few wrong ones first.
        self._throttle.clear(_GUESSES, address, account.id)
        return account

    async def _try_password(
        self, account: AccountRecord | None, name: str, password: str, address: str
    ) -> bool:
        """A guess counts against the account, or against the name if it is nobody's."""
        target, stored = (account.id, account.password) if account else (f"?{name_key(name)}", None)
        async with self._one_at_a_time:  # Guesses that are sent at once must all count.
            left = self._throttle.get_window_stats(_GUESSES, address, target).remaining
            # A noisy address gets one try for each name, which still lets the rest of its class in.
            noisy = left < _GUESSES.amount and not self._throttle.test(_FAILURES, address)
            self._refuse_unless(left > 0 and not noisy)
            fits = await asyncio.wrap_future(self._thread.submit(self._fits, stored, password))
            if fits:
                self._throttle.clear(_GUESSES, address, target)
            else:
                self._throttle.hit(_FAILURES, address)
                self._throttle.hit(_GUESSES, address, target)
            return fits

    def _fits(self, stored: str | None, password: str) -> bool:
        """An unknown name costs the same hash as a wrong password."""
        decoy = self._decoy
        try:
            self._hasher.verify(stored or decoy, _normal(password[: limits.PASSWORD_CHARACTERS + 1]))
        except VerificationError:
            return False
        return stored is not None

    @cached_property
    def _decoy(self) -> str:
        return self._hasher.hash("")

    def _refuse_unless(self, allowed: bool) -> None:
        if self._policy.rate_limits and not allowed:
            raise Refused(Code.RATE_LIMITED, "too many attempts from this address; try again later")


@contextmanager
def _about(field: str) -> Iterator[None]:
    """A form has several texts, so the cause of a refusal says which of them has the wrong length."""
    try:
        yield
    except Refused as refusal:
        if refusal.cause == "text_length":
            raise Refused(refusal.code, refusal.message, f"{field}_length") from None
        raise


def _normal(password: str) -> str:
    return unicodedata.normalize("NFC", password)
