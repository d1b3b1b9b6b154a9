"""Registering and logging in with a password. Hashing runs off the event loop, and guessing is throttled."""

import asyncio
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from turnhall import limits
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts import Accounts
from turnhall.hall.codes import new_player_id
from turnhall.hall.context import Context
from turnhall.hall.peers import at_office
from turnhall.hall.text import clean_line, name_key
from turnhall.store.records import AccountRecord

_GUESSES = parse(limits.GUESSES_AT_ONE_NAME)
_FAILURES = parse(limits.FAILED_LOGINS_FROM_ONE_ADDRESS)
_REGISTRATIONS = parse(limits.REGISTRATIONS_FROM_ONE_ADDRESS)


class Logins:
    def __init__(self, context: Context, accounts: Accounts) -> None:
        self.peers = context.peers
        self._context = context
        self._accounts = accounts
        # OWASP's first argon2id profile: a class that logs in at once waits seconds, not minutes.
        self._hasher = PasswordHasher(time_cost=2, memory_cost=19_456, parallelism=1)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="passwords")
        self._one_at_a_time = asyncio.Lock()
        self._throttle = FixedWindowRateLimiter(MemoryStorage())

    @at_office
    async def register(
        self, username: str, password: str, firstname: str, lastname: str, address: str
    ) -> AccountRecord:
        if not self._context.policy.registration:
            raise Refused(Code.NOT_ALLOWED, "registration is closed; ask the organiser for an account")
        self._accounts.bans.check_newcomer(address)
        if len(self._accounts.by_id) >= limits.ACCOUNTS:
            raise Refused(Code.NOT_ALLOWED, "the server has no room for more accounts; ask the organiser")
        self._accounts.check_free(username)
        first, last = (
            clean_line(name, "a name", limits.REAL_NAME_CHARACTERS) for name in (firstname, lastname)
        )
        self._refuse_unless(self._throttle.hit(_REGISTRATIONS, address))
        hashed = await self.hash(password)
        self._context.check_available()
        name = self._accounts.check_free(username)  # again, as it may have gone meanwhile
        account = self._accounts.save(AccountRecord(new_player_id(), name, time.time(), first, last, hashed))
        await self._context.barrier.passed()
        return account

    async def hash(self, password: str) -> str:
        if not limits.SHORTEST_PASSWORD <= len(password) <= limits.PASSWORD_CHARACTERS:
            allowed = f"from {limits.SHORTEST_PASSWORD} up to {limits.PASSWORD_CHARACTERS}"
            raise Refused(Code.BAD_MESSAGE, f"a password must have {allowed} characters")
        return await asyncio.wrap_future(self._thread.submit(self._hasher.hash, _normal(password)))

    @at_office
    async def log_in(self, username: str, password: str, address: str) -> AccountRecord:
        name = name_key(username)
        account = self._accounts.named(username)
        stored = account.password if account and name_key(account.username) == name else None
        async with self._one_at_a_time:  # so that guesses sent at once all count
            left = self._throttle.get_window_stats(_GUESSES, address, name).remaining
            # A noisy address gets one try for each name, which still lets the rest of its class in.
            noisy = left < _GUESSES.amount and not self._throttle.test(_FAILURES, address)
            self._refuse_unless(left > 0 and not noisy)
            fits = await asyncio.wrap_future(self._thread.submit(self._fits, stored, password))
            if not (account and fits):
                self._throttle.hit(_FAILURES, address)
                self._throttle.hit(_GUESSES, address, name)
                raise Refused(Code.WRONG_PASSWORD, "wrong username or password")
            self._throttle.clear(_GUESSES, address, name)
            self._accounts.bans.check(account.id)
            return account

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
        if self._context.policy.rate_limits and not allowed:
            raise Refused(Code.RATE_LIMITED, "too many attempts from this address; try again later")


def _normal(password: str) -> str:
    return unicodedata.normalize("NFC", password)
