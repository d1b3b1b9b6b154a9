"""Who may hand in, and who shares a hand-in with whom."""

from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.registry import Accounts
from turnhall.store.records import AccountRecord

Team = tuple[AccountRecord, ...]
"""The accounts of one group, or one account that has none. The first plays for them all."""


class Teams:
    """The roster's accounts by team. A student who changes teams takes their versions along."""

    def __init__(self, accounts: Accounts) -> None:
        self._accounts = accounts
        self._by_member: dict[str, Team] = {}
        self._edits: int | None = None

    def of(self, account_id: str) -> Team:
        """It is empty for an account that no roster made."""
        return self._current().get(account_id, ())

    def all(self) -> list[Team]:
        return [team for member, team in self._current().items() if team[0].id == member]

    def students(self) -> list[tuple[AccountRecord, Team]]:
        """They are in the order of their usernames."""
        pairs = [(member, team) for team in self.all() for member in team]
        return sorted(pairs, key=lambda pair: pair[0].username.casefold())

    def acted_for(self, asker: AccountRecord, student: str | None) -> tuple[AccountRecord, Team]:
        """A student acts for themselves, and an organiser for the student whom they name."""
        if student is not None and not asker.organiser:
            raise Refused(Code.NOT_ALLOWED, "only an organiser may name a student", "needs_organiser")
        account = asker if student is None else self._accounts.find(student)
        if team := self.of(account.id):
            return account, team
        advice = "; name a student" if asker.organiser and student is None else ""
        why = f"assignments are for the roster's accounts, and {account.shown_name} is not one{advice}"
        raise Refused(Code.NOT_ALLOWED, why, "not_on_roster")

    def _current(self) -> dict[str, Team]:
        accounts = self._accounts
        if self._edits != accounts.edits:
            groups: dict[tuple[bool, str], list[AccountRecord]] = {}
            for _, account in sorted(accounts.by_id.items()):
                if account.rostered and not accounts.bans.is_erased(account.id):
                    groups.setdefault((bool(account.group), account.group or account.id), []).append(account)
            self._by_member = {member.id: team for team in map(tuple, groups.values()) for member in team}
            self._edits = accounts.edits
        return self._by_member
