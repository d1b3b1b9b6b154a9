"""Works out whose files are whose in a download from a course's site."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from turnhall.engine.errors import Code, Refused
from turnhall.hall.assignments.teams import Team
from turnhall.store.records import AccountRecord


def _key(text: str) -> str:
    """Sites drop a name's spaces and accents from the names of files."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _names(account: AccountRecord) -> set[str]:
    first, last = account.firstname, account.lastname
    return {_key(name) for name in (first + last, last + first, account.username, account.group)} - {""}


def _numbers(account: AccountRecord) -> set[str]:
    """Moodle's grading worksheet has its number as `Participant 12345`."""
    return {
        cell.split()[-1].lstrip("#") for cell in (account.username, *account.columns.values()) if cell.split()
    }


class Senders:
    """The roster's accounts, by the names and numbers under which a site may deliver their files."""

    def __init__(self, teams: Iterable[Team]) -> None:
        self._by_name: defaultdict[str, list[AccountRecord]] = defaultdict(list)
        self._by_number: defaultdict[str, list[AccountRecord]] = defaultdict(list)
        for account in (member for team in teams for member in team):
            for name in _names(account):
                self._by_name[name].append(account)
            for number in _numbers(account):
                self._by_number[number].append(account)

    def find(self, names: Sequence[str], numbers: Sequence[str]) -> AccountRecord:
        """A number only tells namesakes apart. Alone it could be a mark, or another system's id."""
        named = {account.id: account for name in names for account in self._by_name.get(_key(name), ())}
        numbered = {account.id for number in numbers for account in self._by_number.get(number, ())}
        found = [account for key, account in named.items() if key in numbered] or list(named.values())
        if not found:
            raise Refused(Code.NO_SUCH_ACCOUNT, "nobody on the roster has this name", "sender_unknown")
        if len({account.group or account.id for account in found}) > 1:
            whose = ", ".join(account.username for account in found[:5])
            raise Refused(Code.BAD_MESSAGE, f"it could be from any of {whose}", "sender_ambiguous")
        return found[0]
