"""Classes: the people of one course. An assignment is for one class, and a team is within one."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, count

from turnhall.common.user_text import clean_name, name_key
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.accounts.roster import Roster
from turnhall.hall.accounts.roster_remarks import fault
from turnhall.store.coursework import FIRST_CLASS

Classes = Mapping[str, Mapping[str, str]]
"""By a class's name, the id of each of its accounts with their team, which may be empty."""


def classes_of(accounts: Accounts) -> Classes:
    classes = defaultdict[str, dict[str, str]](dict)
    for account in accounts.by_id.values():
        for name, team in () if accounts.bans.is_erased(account.id) else account.teams_by_class.items():
            classes[name][account.id] = team
    return dict(sorted(classes.items()))


def class_of_roster(classes: Classes, given: str | None, roster: Roster, ids: Sequence[str]) -> str:
    """`ids` has each row's account, or "" for a newcomer. Raises BadRoster or Refused.

    Two courses that were taken for one would share the code of teams with the same name.
    So unless a class is given, a roster joins one only if it lists most of it, or leaves its teams alone.
    """
    if given:
        return _named(classes, given) or clean_name(given, "a class's name")
    overlaps, people = {}, len(roster.rows)
    for name, members in classes.items():
        shared = len(members.keys() & ids)
        fits = len(classes) == 1 or shared == people > 0
        if 2 * shared > len(members) or (fits and not _changes_teams(roster, ids, members)):
            overlaps[name] = shared / (len(members) + people - shared)
    best = [name for name, overlap in overlaps.items() if overlap == max(overlaps.values())]
    if len(best) > 1:
        raise fault("which_class", names=listed(best))
    numbered = chain([FIRST_CLASS], (f"Class {number}" for number in count(2)))
    return best[0] if best else next(name for name in numbered if not _named(classes, name))


def class_of_assignment(classes: Classes, given: str | None) -> str:
    if not given and len(classes) <= 1:
        return next(iter(classes), FIRST_CLASS)
    if found := _named(classes, given or ""):
        return found
    problem = f"there is no class {given!r:.40}" if given else "say which class it is for, with --class"
    raise Refused(Code.BAD_OPTIONS, f"{problem}; the classes are: {listed(classes) or 'none'}", "which_class")


def listed(names: Collection[str]) -> str:
    return ", ".join(map(repr, names))


def _changes_teams(roster: Roster, ids: Sequence[str], members: Mapping[str, str]) -> bool:
    """Whether it would move one of the `members` to another team, or add an outsider to one of theirs."""
    teams = {name_key(team) for team in members.values() if team}
    return any(
        name_key(row.group) != name_key(members[one]) if one in members else name_key(row.group) in teams
        for row, one in zip(roster.rows, ids, strict=True)
        if row.group is not None
    )


def _named(classes: Classes, name: str) -> str | None:
    return next((known for known in classes if name_key(known) == name_key(name)), None)
