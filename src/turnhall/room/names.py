"""Tells players apart who have the same name."""

from collections.abc import Callable, Mapping
from itertools import count

from turnhall import limits
from turnhall.common.user_text import appearance

IsTaken = Callable[[str], bool]


def numbered_name(stem: str, is_taken: IsTaken, first: int = 1) -> str:
    """The stem with the lowest number that makes a free name."""
    names = (stem[: limits.NAME_CHARACTERS - len(str(number))] + str(number) for number in count(first))
    return next(name for name in names if not is_taken(name))


def distinct_names(
    given: Mapping[str, str], is_account_name: IsTaken, spell: Callable[[str], str] = str
) -> dict[str, str]:
    """By player id, like `given`. `spell` turns a name into one that a wire can carry.

    The first bearer of a name that needs no change keeps it. Any other gets a number, if it needs one,
    and is never made to look like an account. So the second Ann is Ann2.
    """

    def is_taken(name: str) -> bool:
        return appearance(name) in bearers or is_account_name(name)

    bearers: dict[str, str] = {}
    for player, name in given.items():
        if name == spell(name):
            bearers.setdefault(appearance(name), player)
    names, keepers = dict(given), set(bearers.values())
    for player in [player for player in given if player not in keepers]:
        spelt = spell(given[player])
        names[player] = numbered_name(spelt, is_taken, first=2) if is_taken(spelt) else spelt
        bearers[appearance(names[player])] = player
    return names
