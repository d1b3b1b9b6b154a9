"""From a roster to accounts with bot tokens: all of it, or none."""

import secrets
import time
from collections.abc import Sequence

import msgspec

from turnhall import limits
from turnhall.common.user_text import name_key
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.accounts.roster import RosterRow
from turnhall.hall.ids import new_player_id
from turnhall.store.records import AccountRecord

_COLOURS = (
    "Amber Azure Coral Golden Indigo Ivory Jade Lilac Olive Ruby Russet Sage Scarlet Silver Teal Violet"
)
_ANIMALS = "Badger Bison Crane Falcon Gecko Heron Ibex Lemur Lynx Marten Newt Otter Puffin Raven Tapir Wren"


class Enrolled(msgspec.Struct):
    """One row of a roster after its import."""

    username: str
    firstname: str
    lastname: str
    pseudonym: str
    token: str
    """Empty for someone whom an earlier roster brought in, and who keeps their token."""
    link: str = ""
    """This link logs its holder in."""


def import_roster(accounts: Accounts, rows: Sequence[RosterRow], pseudonyms: bool) -> list[Enrolled]:
    """With `pseudonyms`, whoever has none in the roster is given one."""
    if len(rows) > limits.ENTRANTS:
        raise Refused(Code.BAD_MESSAGE, f"a roster has at most {limits.ENTRANTS} rows")
    clashes = [f"line {row.line}: {clash}" for row in rows if (clash := _clash(accounts, row, pseudonyms))]
    if clashes:
        raise Refused(Code.NAME_TAKEN, "; ".join(clashes[:5]))
    reserved = {name_key(name) for row in rows for name in (row.username, row.pseudonym)}
    enrolled, now = {}, time.time()
    # Neither the order nor the time of making accounts may follow the class list.
    for row in secrets.SystemRandom().sample(rows, len(rows)):
        account, token = accounts.named(row.username), ""
        if account is None:
            alias = row.pseudonym or (_new_pseudonym(accounts, reserved) if pseudonyms else "")
            account = AccountRecord(
                new_player_id(),
                row.username,
                now,
                row.firstname,
                row.lastname,
                pseudonym=alias,
                rostered=True,
            )
            token = accounts.issue_token(account)
        names = account.username, account.firstname, account.lastname, account.pseudonym
        enrolled[row.line] = Enrolled(*names, token)
    return [enrolled[row.line] for row in rows]


def _clash(accounts: Accounts, row: RosterRow, pseudonyms: bool) -> str | None:
    """Anyone may have registered a student's name, so only a roster's own account is taken for theirs."""
    for name in filter(None, (row.username, row.pseudonym)):
        if accounts.is_taken(name) and not accounts.named(name):
            return f"the name {name!r} is kept for the server"
    known = accounts.named(row.username)
    if known and not (known.rostered and name_key(known.username) == name_key(row.username)):
        return f"the name {row.username!r} belongs to an account that no roster made"
    if known and any(
        given and name_key(given) != name_key(held)
        for given, held in ((row.firstname, known.firstname), (row.lastname, known.lastname))
    ):
        return f"an earlier roster gave {row.username!r} to {known.firstname} {known.lastname}"
    if known and (
        name_key(row.pseudonym) not in ("", name_key(known.pseudonym)) or (pseudonyms and not known.pseudonym)
    ):
        return f"{row.username!r} already goes by {known.shown_name!r} in public, and that cannot be changed"
    if row.pseudonym and accounts.named(row.pseudonym) not in (None, known):
        return f"the pseudonym {row.pseudonym!r} belongs to another account"
    return None


def _new_pseudonym(accounts: Accounts, reserved: set[str]) -> str:
    while True:
        colour, animal = secrets.choice(_COLOURS.split()), secrets.choice(_ANIMALS.split())
        name = f"{colour} {animal} {secrets.randbelow(900) + 100}"
        if name_key(name) not in reserved and not accounts.is_taken(name):
            return name
