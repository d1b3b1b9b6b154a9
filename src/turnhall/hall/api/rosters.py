"""What an organiser does with a class: import its roster, hide its names, and hand out its tokens."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from turnhall.common.tasks import Tasks
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.enrolment import (
    TOKEN_COLUMNS,
    Preview,
    import_roster,
    new_pseudonym,
    preview,
    token_rows,
)
from turnhall.hall.accounts.identity import Identities
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.accounts.roster import Roster, RosterSource, read_roster
from turnhall.hall.api.accounts import Account, check_organiser
from turnhall.hall.api.history import History
from turnhall.hall.api.remote import Remote, on_coordinator, on_every_node
from turnhall.hall.assignments.registry import Assignments

__all__ = ["TOKEN_COLUMNS", "Preview", "RosterSource", "Rosters"]


class Rosters:
    """Makes and renames the accounts of rosters, and knows which of their tokens have been used."""

    def __init__(
        self,
        remote: Remote,
        accounts: Accounts,
        identities: Identities,
        history: History,
        assignments: Assignments,
    ) -> None:
        self.remote = remote
        self._accounts = accounts
        self._history = history
        self._assignments = assignments
        self._unreported: dict[str, str] = {}
        """The hashes of tokens whose first use the coordinator has yet to hear of, by account."""
        self._reporting = Tasks()
        identities.first_used.subscribe(self._note_use)

    @on_coordinator("rosters.preview")
    async def preview(self, asker: Account, source: RosterSource) -> Preview:
        return preview(self._accounts, await _read(asker, source), source.pseudonyms, source.class_name)

    @on_coordinator("rosters.import")
    async def import_roster(self, asker: Account, source: RosterSource, root: str) -> list[dict[str, str]]:
        roster = await _read(asker, source)
        before = self._history.shown_names()
        issued = import_roster(self._accounts, roster, source.pseudonyms, source.class_name)
        self._assignments.give_to_first_class()
        known = [account for account, token in issued if not token]
        renamed = {a.id: before[a.id] for a in known if source.pseudonyms or a.shown_name != before[a.id]}
        if renamed:
            await self._history.rename(renamed)
        return token_rows(issued, root)

    @on_coordinator("rosters.give_pseudonyms")
    async def give_pseudonyms(self, asker: Account, usernames: Sequence[str]) -> dict[str, str]:
        """Without `usernames`, it is for all students. Returns the new pseudonyms, by username."""
        check_organiser(asker)
        named = {account.id: account for account in map(self._accounts.find, usernames)}
        chosen = [a for a in named.values() or self._students() if not self._accounts.bans.is_erased(a.id)]
        given = {
            account.username: self._accounts.save(
                replace(account, pseudonym=new_pseudonym(self._accounts))
            ).pseudonym
            for account in chosen
            if not account.pseudonym
        }
        await self._history.rename({account.id: account.shown_name for account in chosen})
        return given

    @on_coordinator("rosters.replace_unused")
    async def replace_unused_tokens(self, asker: Account, root: str) -> list[dict[str, str]]:
        check_organiser(asker)
        self._mark_used(dict(await self._unreported_uses()))
        unused = [
            account
            for account in sorted(self._students(), key=lambda account: account.username)
            if account.token and not account.token_used and account.id not in self._accounts.bans.by_id
        ]
        return token_rows([(a, self._accounts.issue_token(a, to_hand_out=True)) for a in unused], root)

    def _students(self) -> list[Account]:
        return [
            account for account in self._accounts.by_id.values() if account.rostered and not account.organiser
        ]

    def _note_use(self, account_id: str, token_hash: str) -> None:
        """Nobody waits for the coordinator to log in. If that is away, the next use tries again."""
        self._unreported[account_id] = token_hash
        if not self._reporting:
            self._reporting.spawn(self._report())

    async def _report(self) -> None:
        with suppress(Refused):
            while uses := dict(self._unreported):
                await self._record_uses(uses)
                self._unreported = dict(self._unreported.items() - uses.items())

    @on_coordinator("rosters.record_uses")
    async def _record_uses(self, uses: dict[str, str]) -> None:
        self._mark_used(uses)

    @on_every_node("rosters.unreported_uses")
    async def _unreported_uses(self) -> list[tuple[str, str]]:
        return list(self._unreported.items())

    def _mark_used(self, uses: dict[str, str]) -> None:
        for account_id, token_hash in uses.items():
            account = self._accounts.by_id.get(account_id)
            if account and account.token == token_hash and not account.token_used:
                self._accounts.save(replace(account, token_used=True))


async def _read(asker: Account, source: RosterSource) -> Roster:
    check_organiser(asker)
    if (source.csv is None) == (source.file is None):
        raise Refused(Code.BAD_MESSAGE, "give the roster either as `csv` or as `file`")
    return await asyncio.to_thread(read_roster, source)
