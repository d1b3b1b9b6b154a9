"""From a roster to accounts with bot tokens: all of it, or none."""

import re
import secrets
import time
from collections import Counter
from collections.abc import Collection, Sequence

import msgspec
from msgspec.structs import replace

from turnhall import limits
from turnhall.common.user_text import name_key
from turnhall.contest.reports import with_roster_columns
from turnhall.hall.accounts.classes import class_of_roster, classes_of, listed
from turnhall.hall.accounts.registry import Accounts, is_reserved
from turnhall.hall.accounts.roster import Roster, RosterRow, is_official
from turnhall.hall.accounts.roster_headings import ID_KINDS, Field, kind_of
from turnhall.hall.accounts.roster_remarks import BadRoster, Remark, fault, remark
from turnhall.hall.ids import new_player_id
from turnhall.store.records import AccountRecord

TOKEN_COLUMNS = ("username", "firstname", "lastname", "pseudonym", "token", "link")

_COLOURS = (
    "Amber Azure Coral Golden Indigo Ivory Jade Lilac Olive Ruby Russet Sage Scarlet Silver Teal Violet"
)
_ANIMALS = "Badger Bison Crane Falcon Gecko Heron Ibex Lemur Lynx Marten Newt Otter Puffin Raven Tapir Wren"


class Enrolled(msgspec.Struct):
    """One person as an import leaves them."""

    line: int
    username: str
    firstname: str
    lastname: str
    pseudonym: str
    group: str
    known: bool
    """Whether an earlier roster brought them in, so that they keep their token."""
    gets_pseudonym: bool
    """Whether the import makes one up for them."""


class Preview(msgspec.Struct):
    """What an import would do. It is refused if there are faults."""

    sheets: list[str]
    sheet: str | None
    headings: list[str]
    columns: dict[Field, str]
    kept: list[str]
    """The headings of the columns that come back in exports."""
    people: list[Enrolled]
    notes: list[Remark]
    faults: list[Remark]
    class_name: str


def preview(
    accounts: Accounts, roster: Roster, pseudonyms: bool | None, given_class: str | None = None
) -> Preview:
    notes, faults, people = [*roster.notes], [*roster.faults], []
    classes, class_name = classes_of(accounts), ""
    owners = [_account_of(accounts, row) for row in roster.rows]
    try:
        class_name = class_of_roster(classes, given_class, roster, [one.id if one else "" for one in owners])
    except BadRoster as bad:
        faults += bad.faults
    classmates = classes.get(class_name, {})
    rostered = [account for account in accounts.by_id.values() if account.rostered]
    by_real_name = {name_key(_real_name(account)): account for account in rostered}
    teams = {name_key(team): team for team in classmates.values()}
    lines: dict[str, int] = {}
    still_public = 0
    for row, known in zip(roster.rows, owners, strict=True):
        try:
            _check(accounts, row, known)
            if known and (other := lines.setdefault(known.id, row.line)) != row.line:
                raise fault("which_namesake", row.line, name=known.username, other=other)
        except BadRoster as bad:
            faults += bad.faults
        person = _enrolled(row, known, pseudonyms, class_name)
        person.group = teams.setdefault(name_key(person.group), person.group)
        people.append(person)
        still_public += bool(known and row.revealing and not (person.pseudonym or person.gets_pseudonym))
        if known and not _names_agree(row, known):
            notes.append(remark("new_name", row.line, name=known.username, person=_real_name(known)))
        elif not known and _real_name(row) and (namesake := by_real_name.get(name_key(_real_name(row)))):
            notes.append(remark("known_name", row.line, name=namesake.username, person=_real_name(row)))
    if still_public and pseudonyms is None:
        notes.append(remark("still_public", count=still_public))
    if "group" in roster.columns:
        others = [team for one, team in classmates.items() if one not in lines]
        notes += _team_notes(roster.columns["group"], people, others)
    if classes and class_name and not given_class:
        if class_name not in classes:
            notes.append(remark("new_class", name=class_name, names=listed(classes)))
        elif len(classes) > 1 or not any(owners):
            notes.append(remark("known_class", name=class_name))
    kept = list(roster.rows[0].columns) if roster.rows else []
    return Preview(
        roster.sheets, roster.sheet, roster.headings, roster.columns, kept, people, notes, faults, class_name
    )


def import_roster(
    accounts: Accounts, roster: Roster, pseudonyms: bool | None, given_class: str | None = None
) -> list[tuple[AccountRecord, str]]:
    """Returns each row's account with its token, which is empty for someone who keeps theirs."""
    plan = preview(accounts, roster, pseudonyms, given_class)
    if plan.faults:
        raise BadRoster(plan.faults)
    reserved = {name_key(name) for person in plan.people for name in (person.username, person.pseudonym)}
    enrolled, now = {}, time.time()
    rows = list(zip(roster.rows, plan.people, strict=True))
    # Neither the order nor the time of making accounts may follow the class list.
    for row, person in secrets.SystemRandom().sample(rows, len(rows)):
        known = accounts.find(person.username) if person.known else None
        by_class = {name: known.columns_in(name) for name in known.teams_by_class} if known else {}
        by_class[plan.class_name] = by_class.get(plan.class_name, {}) | row.columns
        account = known or AccountRecord(new_player_id(), person.username, now, rostered=True)
        account = replace(
            account,
            firstname=person.firstname,
            lastname=person.lastname,
            pseudonym=new_pseudonym(accounts, reserved) if person.gets_pseudonym else person.pseudonym,
            group=person.group,
            classes=(known.teams_by_class if known else {}) | {plan.class_name: person.group},
            class_columns=by_class if len(by_class) > 1 else {},
            columns=account.columns | row.columns,
        )
        if known and account != known:
            accounts.save(account)
        enrolled[row.line] = account, "" if known else accounts.issue_token(account, to_hand_out=True)
    return [enrolled[row.line] for row in roster.rows]


def token_rows(issued: Sequence[tuple[AccountRecord, str]], root: str) -> list[dict[str, str]]:
    """The rows that are handed out. `root` is the server's address, for the links that log people in."""
    rows = []
    for account, token in issued:
        names = account.username, account.firstname, account.lastname, account.pseudonym
        link = token and f"{root}/account#token={token}"
        rows.append(dict(zip(TOKEN_COLUMNS, (*names, token, link), strict=True)))
    return with_roster_columns(rows, [account.columns for account, _ in issued])


def new_pseudonym(accounts: Accounts, reserved: Collection[str] = ()) -> str:
    while True:
        colour, animal = secrets.choice(_COLOURS.split()), secrets.choice(_ANIMALS.split())
        name = f"{colour} {animal} {secrets.randbelow(900) + 100}"
        if name_key(name) not in reserved and not accounts.is_taken(name):
            return name


def _account_of(accounts: Accounts, row: RosterRow) -> AccountRecord | None:
    """Anyone may have registered a student's name, so only a roster's own account is taken for theirs."""
    for name in (row.username, *row.other_usernames):
        account = accounts.named(name)
        if not (account and account.rostered and name_key(account.username) == name_key(name)):
            continue
        if name == row.username or not _has_other_ids(account, row):
            return account
    return None


def _has_other_ids(account: AccountRecord, row: RosterRow) -> bool:
    """Whether the account has ids and none is the row's, which shows that it is a namesake's."""
    agree = [
        cell == account.columns[heading]
        for heading, cell in row.columns.items()
        if cell and account.columns.get(heading) and (cell == row.username or kind_of(heading) in ID_KINDS)
    ]
    return bool(agree) and not any(agree)


def _check(accounts: Accounts, row: RosterRow, known: AccountRecord | None) -> None:
    for name in filter(None, (row.username, row.pseudonym)):
        if is_reserved(name) and not accounts.named(name):
            raise fault("reserved", row.line, name=name)
    if not known and accounts.named(row.username):
        raise fault("not_rostered", row.line, name=row.username)
    # Two classes may each have an `s1`, but under one address or student number, part of a name has changed.
    if known and not (
        _names_agree(row, known) or (is_official(row.username) and _words(row) & _words(known))
    ):
        raise fault("other_person", row.line, name=row.username, person=_real_name(known))
    if row.pseudonym and accounts.named(row.pseudonym) not in (None, known):
        raise fault("pseudonym_taken", row.line, name=row.pseudonym)


def _real_name(person: RosterRow | AccountRecord) -> str:
    return f"{person.firstname} {person.lastname}".strip()


def _words(person: RosterRow | AccountRecord) -> set[str]:
    return set(re.findall(r"[^\s,]+", name_key(_real_name(person))))


def _names_agree(row: RosterRow, account: AccountRecord) -> bool:
    """Exports differ in the order of a name's parts, and in how many of them they have."""
    return _words(row) <= _words(account) or _words(account) <= _words(row)


def _enrolled(
    row: RosterRow, known: AccountRecord | None, pseudonyms: bool | None, class_name: str
) -> Enrolled:
    """A public name changes only when that is asked for."""
    names = known if known and _words(row) <= _words(known) else row
    username = known.username if known else row.username
    pseudonym = row.pseudonym or (known.pseudonym if known else "")
    group = row.group if row.group is not None else known.teams_by_class.get(class_name, "") if known else ""
    hidden = (row.revealing and not known) if pseudonyms is None else pseudonyms
    made_up = not pseudonym and (hidden or len(username) > limits.NAME_CHARACTERS)
    return Enrolled(
        row.line, username, names.firstname, names.lastname, pseudonym, group, bool(known), made_up
    )


def _team_notes(heading: str, people: Sequence[Enrolled], others: Sequence[str]) -> list[Remark]:
    """`others` has the team of each classmate who is not in the roster."""
    sizes = Counter(person.group for person in people if person.group)
    outside = Counter(team for team in others if team in sizes)
    teams = [remark("teams", column=heading, count=len(sizes), most=max(sizes.values()))] if sizes else []
    return teams + [remark("joined_team", name=team, count=count) for team, count in outside.items()]
