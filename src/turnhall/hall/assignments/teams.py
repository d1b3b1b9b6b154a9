"""Who may hand in, and who shares a hand-in with whom."""

from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.registry import Accounts
from turnhall.store.records import AccountRecord

Team = tuple[AccountRecord, ...]
"""The accounts of one group, or one account that has none. Its matches are under the first one's name."""


class Teams:
    """One class's accounts by team. A student who changes teams takes their versions along."""

    def __init__(self, accounts: Accounts, class_name: str) -> None:
        self._class_name = class_name
        self._accounts = accounts
        self._by_member: dict[str, Team] = {}
        self._edits: int | None = None

    def of(self, account_id: str) -> Team:
        """It is empty for an account that is not in the class."""
        return self._current().get(account_id, ())

    def name_of(self, account: AccountRecord) -> str:
        """The name of the account's team, or nothing."""
        return account.teams_by_class.get(self._class_name, "")

    def columns_of(self, account: AccountRecord) -> dict[str, str]:
        return account.columns_in(self._class_name)

    def left_by(self, account: AccountRecord) -> Team:
        """The teammates of an account that has just been erased."""
        name = self.name_of(account)
        return next((team for team in self.all() if name and self.name_of(team[0]) == name), ())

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
        why = f"{account.shown_name} is not on the roster of this assignment's class{advice}"
        raise Refused(Code.NOT_ALLOWED, why, "not_on_roster")

    def _current(self) -> dict[str, Team]:
        accounts = self._accounts
        if self._edits != accounts.edits:
            groups: dict[tuple[bool, str], list[AccountRecord]] = {}
            for _, account in sorted(accounts.by_id.items()):
                name = account.teams_by_class.get(self._class_name)
                if name is not None and not accounts.bans.is_erased(account.id):
                    groups.setdefault((bool(name), name or account.id), []).append(account)
            self._by_member = {member.id: team for team in map(tuple, groups.values()) for member in team}
            self._edits = accounts.edits
        return self._by_member
