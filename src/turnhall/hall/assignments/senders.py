"""Works out whose files are whose in a download from a course's site."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import msgspec

from turnhall.engine.errors import Code, Refused
from turnhall.hall.assignments.teams import Teams
from turnhall.runner.course_downloads import Site
from turnhall.store.records import AccountRecord

_PARTICIPANT = re.compile(r"\D+ (\d+)")
_STUDENT_NUMBER = re.compile(r"#?(\d{5,})")
"""A shorter number could be a mark."""


class Sender(msgspec.Struct):
    """What the name of a download says about whose it is."""

    label: str
    site: Site
    names: list[str]
    numbers: list[str]
    sha256: str
    """The hash of the files."""


def _key(text: str) -> str:
    """Sites drop a name's spaces and accents from the names of files."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _names(account: AccountRecord, team: str) -> set[str]:
    first, last = account.firstname, account.lastname
    return {_key(name) for name in (first + last, last + first, account.username, team)} - {""}


def _numbers(columns: dict[str, str]) -> Iterator[tuple[Site, str]]:
    """Each site has its own. Moodle's is only in a grading worksheet, as `Participant 12345`."""
    for heading, cell in columns.items():
        if _key(heading) == "id":
            yield "canvas", cell
        if _key(heading) == "identifier" and (found := _PARTICIPANT.fullmatch(cell)):
            yield "moodle", found[1]
        if found := _STUDENT_NUMBER.fullmatch(cell):
            yield "plain", found[1]


class Senders:
    """A class's accounts, by the names and numbers under which a site may deliver their files."""

    def __init__(self, teams: Teams) -> None:
        self._teams = teams
        self._by_name: defaultdict[str, list[AccountRecord]] = defaultdict(list)
        self._by_number: defaultdict[tuple[Site, str], list[AccountRecord]] = defaultdict(list)
        for account in (member for team in teams.all() for member in team):
            for name in _names(account, teams.name_of(account)):
                self._by_name[name].append(account)
            for number in _numbers(teams.columns_of(account)):
                self._by_number[number].append(account)

    def find(self, sender: Sender) -> AccountRecord:
        """A number tells namesakes apart. Alone it counts only where it is all that the download gives."""
        named = {one.id: one for name in sender.names for one in self._by_name.get(_key(name), ())}
        numbered = {one.id: one for n in sender.numbers for one in self._by_number.get((sender.site, n), ())}
        found = [one for key, one in named.items() if key in numbered] or list(named.values())
        if not found and sender.site == "plain":
            found = list(numbered.values())
        if not found:
            raise Refused(Code.NO_SUCH_ACCOUNT, "nobody on the roster has this name", "sender_unknown")
        if len({self._teams.of(account.id)[0].id for account in found}) > 1:
            whose = ", ".join(account.username for account in found[:5])
            raise Refused(Code.BAD_MESSAGE, f"it could be from any of {whose}", "sender_ambiguous")
        return found[0]
