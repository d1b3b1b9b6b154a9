"""Accounts: who they are, how they prove it, and their ratings. All of them are held in memory."""

import hashlib
import secrets
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, count
from statistics import fmean
from typing import Any

import msgspec

from turnhall import limits
from turnhall.common.signals import Signal
from turnhall.common.user_text import clean_name, likeness, name_key, spelling
from turnhall.contest.model import Conduct
from turnhall.contest.ratings import Rating, rate
from turnhall.contest.score_ratings import RecentTables
from turnhall.engine.errors import Code, Refused
from turnhall.engine.result import Result
from turnhall.hall.accounts.bans import Bans
from turnhall.hall.durability.barrier import Barrier
from turnhall.store.records import AccountRecord, BanRecord, TableScore

BOT_TOKEN_PREFIX = "turnhall_"
# Who acts in a tournament's log, besides accounts.
OPERATOR_NAME = "the operator"
CLOCK_NAME = "the clock"
OPERATOR_ID = "operator"
CLOCK_ID = ""


def new_bot_token() -> str:
    return BOT_TOKEN_PREFIX + secrets.token_hex(24)


def is_reserved(name: str) -> bool:
    return likeness(name) in (OPERATOR_NAME, CLOCK_NAME)


def hash_token(token: str) -> str:
    """A token is 192 random bits, so a fast hash is enough."""
    return hashlib.sha256(token.encode()).hexdigest()


class Accounts:
    """Every account, in memory, found by its id, its names or its bot token."""

    def __init__(self, barrier: Barrier, records: Iterable[AccountRecord], bans: Iterable[BanRecord]) -> None:
        self.bans = Bans(bans)
        self.banned = Signal[[BanRecord]]()
        self.changed = Signal[[str]]()
        """Tells the id of an account that is saved anew, which may have ended some of its tokens."""
        self.by_id: dict[str, AccountRecord] = {}
        self.edits = 0
        """Saves of accounts and bans so far, apart from those of ratings."""
        self._barrier = barrier
        self._recent_tables = RecentTables()
        self._recalled_terms: set[str] = set()
        self._ids_by_name: dict[str, list[str]] = {}  # It has both usernames and pseudonyms.
        self._likenesses = Counter[str]()
        self._ids_by_token: dict[str, str] = {}
        for record in records:
            self.learn(record)

    def named(self, name: str) -> AccountRecord | None:
        """Where several names have one key, the exact spelling wins, and then the shortest username."""

        def distance(account: AccountRecord) -> tuple[bool, int, str]:
            spellings = spelling(account.username), spelling(account.shown_name)
            return spelling(name) not in spellings, len(account.username), account.id

        bearers = [self.by_id[account_id] for account_id in self._ids_by_name.get(name_key(name), ())]
        return min(bearers, key=distance, default=None)

    def is_taken(self, name: str) -> bool:
        """Whether a guest or a new account would pass for somebody else under this name."""
        return self._likenesses[likeness(name)] > 0 or is_reserved(name)

    def find(self, name: str) -> AccountRecord:
        if account := self.named(name):
            return account
        raise Refused(Code.NO_SUCH_ACCOUNT, f"there is no account {name!r:.40}")

    def with_token(self, token: str) -> AccountRecord | None:
        return self.by_id.get(self._ids_by_token.get(hash_token(token), ""))

    def check_free(self, name: str, what: str = "a username") -> str:
        if name_key(name) and self.is_taken(name):
            raise Refused(Code.NAME_TAKEN, f"the name {name.strip()!r:.60} belongs to an account")
        return clean_name(name, what)

    def check_not_erased(self, player_id: str) -> None:
        if self.bans.is_erased(player_id):
            raise Refused(Code.NOT_ALLOWED, "this player has been erased")

    def guest_name(self, name: str) -> str:
        """What a guest goes by, whose name an account may have taken since it was checked."""
        stem = name[: limits.NAME_CHARACTERS - len(" (guest)")]
        numbered = (f" (guest {number})" for number in count(2))
        others = (stem[: limits.NAME_CHARACTERS - len(suffix)] + suffix for suffix in numbered)
        choices = chain([name, f"{stem} (guest)"], others)
        return next(choice for choice in choices if name_key(choice) and not self.is_taken(choice))

    def save(self, account: AccountRecord) -> AccountRecord:
        """Records are never changed in place, since one may be on its way to the store."""
        self._barrier.changes().accounts[account.id] = account
        self.edits += 1
        self.learn(account)
        return account

    def save_ban(self, ban: BanRecord) -> None:
        self._barrier.changes().bans[ban.player.id] = ban
        self.edits += 1
        self.learn_ban(ban)

    def learn_ban(self, ban: BanRecord) -> None:
        self.bans.learn(ban)
        if not ban.lifted:
            self.banned(ban)

    def issue_token(self, account: AccountRecord, to_hand_out: bool = False) -> str:
        """A new bot token, in place of any other. This is the only time that it is known."""
        token = new_bot_token()
        self.save(msgspec.structs.replace(account, token=hash_token(token), token_used=not to_hand_out))
        return token

    def rating(self, account_id: str, game: str) -> Rating:
        """A house bot that stands in has no account, and always counts as a newcomer."""
        account = self.by_id.get(account_id)
        return (account.ratings.get(game) if account else None) or Rating()

    def rate(
        self,
        game: str,
        options: Mapping[str, Any],
        ids: Sequence[str],
        result: Result,
        conduct: Sequence[Conduct],
    ) -> list[tuple[float, float, float]]:
        """Rate one match. For each seat: the new mean, its uncertainty, and what the mean gained."""
        before = [self.rating(player_id, game) for player_id in ids]
        if result.cooperative:
            terms = msgspec.json.encode([game, len(ids), dict(options)], order="sorted").decode()
            table = TableScore(time.time(), terms, [*ids], fmean(result.scores))
            left = [player_id for player_id, own in zip(ids, conduct, strict=True) if own.forfeits]
            after = self._rate_table(game, table, left)
        else:
            after = rate(before, result.ranks, result.teams)
        for account_id, rating in zip(ids, after, strict=True):
            if account_id in self.by_id:
                self._set_rating(account_id, game, rating)
        return [(new.mu, new.sigma, new.mu - old.mu) for old, new in zip(before, after, strict=True)]

    def _rate_table(self, game: str, table: TableScore, left: Sequence[str]) -> list[Rating]:
        """The first match on some terms since the start is compared with the tables that accounts keep."""
        rating_of = partial(self.rating, game=game)
        if table.terms not in self._recalled_terms:
            self._recalled_terms.add(table.terms)
            stored = (account.last_tables.get(game) for account in self.by_id.values())
            alike = {(one.at, *one.players): one for one in stored if one and one.terms == table.terms}
            for _, one in sorted(alike.items()):
                self._recent_tables.remember(one.terms, one.players, one.score)
        for account in filter(None, map(self.by_id.get, () if left else table.players)):
            tables = account.last_tables | {game: table}  # They are saved with the new rating.
            self.by_id[account.id] = msgspec.structs.replace(account, last_tables=tables)
        return self._recent_tables.rate(table.terms, table.players, table.score, left, rating_of)

    def recount(self, game: str, account_id: str, gain: float, sign: int) -> None:
        """With a sign of -1, take back what a match gained; with 1, count it again."""
        old = self.rating(account_id, game)
        self._set_rating(account_id, game, Rating(old.mu + sign * gain, old.sigma, old.matches + sign))

    def _set_rating(self, account_id: str, game: str, rating: Rating) -> None:
        account = self.by_id[account_id]
        if self.bans.is_erased(account_id):
            return
        changed = msgspec.structs.replace(account, ratings={**account.ratings, game: rating})
        self.by_id[account_id] = self._barrier.changes().accounts[account_id] = changed

    def learn(self, account: AccountRecord) -> None:
        old, self.by_id[account.id] = self.by_id.get(account.id), account
        for key in _name_keys(old) if old else ():
            self._likenesses[likeness(key)] -= 1
            self._ids_by_name[key].remove(account.id)
            if not self._ids_by_name[key]:
                del self._ids_by_name[key]
        for key in _name_keys(account):
            self._likenesses[likeness(key)] += 1
            self._ids_by_name.setdefault(key, []).append(account.id)
        if old and old.token:
            del self._ids_by_token[old.token]
        if account.token:
            self._ids_by_token[account.token] = account.id
        if old:
            self.changed(account.id)


def _name_keys(account: AccountRecord) -> set[str]:
    return {name_key(account.username), name_key(account.shown_name)}
