"""What only organisers see of the people in a tournament: real names, and the roster's columns."""

from collections.abc import Iterable, Sequence

import msgspec

from turnhall.contest.reports import with_roster_columns
from turnhall.hall.accounts.registry import Accounts
from turnhall.store.records import AccountRecord, PlayerRecord


class RealName(msgspec.Struct):
    """Who is behind the name that others see."""

    username: str = ""
    firstname: str = ""
    lastname: str = ""


def real_names(accounts: Accounts, ids: Iterable[str], asker: AccountRecord | None) -> dict[str, RealName]:
    """By id, for those who have an account."""
    found = filter(None, map(accounts.by_id.get, ids if asker and asker.organiser else ()))
    return {one.id: RealName(one.username, one.firstname, one.lastname) for one in found}


def name_columns(asker: AccountRecord | None) -> tuple[str, ...]:
    return ("name", *RealName.__struct_fields__) if asker and asker.organiser else ("name",)


def own_columns(
    accounts: Accounts, entrants: Sequence[PlayerRecord], asker: AccountRecord | None
) -> list[dict[str, str]]:
    """Each entrant's cells under `name_columns`."""
    names = real_names(accounts, (entrant.id for entrant in entrants), asker)
    cells = ((one.name, *msgspec.structs.astuple(names.get(one.id, RealName()))) for one in entrants)
    return [dict(zip(name_columns(asker), own, strict=False)) for own in cells]


def roster_cells(
    accounts: Accounts, entrants: Sequence[PlayerRecord], asker: AccountRecord | None, columns: Sequence[str]
) -> list[dict[str, str]]:
    """What follows `columns` in each entrant's rows. It is made once, as an entrant may have thousands."""
    if not (asker and asker.organiser):
        return []
    samples = [dict.fromkeys(columns) | own for own in own_columns(accounts, entrants, asker)]
    rosters = [account.columns if (account := accounts.by_id.get(one.id)) else {} for one in entrants]
    return [
        {heading: cell for heading, cell in row.items() if heading not in columns}
        for row in with_roster_columns(samples, rosters)
    ]
