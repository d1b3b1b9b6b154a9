"""Names for wires whose clients tell players apart by name alone. The hall's names may repeat."""

from collections.abc import Callable, Mapping
from itertools import count

from turnhall.common.user_text import appearance

IsTaken = Callable[[str], bool]
"""Whether a name is an account's."""


def distinct_names(
    given: Mapping[str, str], is_taken: IsTaken, spell: Callable[[str], str] = str
) -> dict[str, str]:
    """By player id, like `given`. `spell` turns a name into one that the wire can carry.

    The first bearer of a name that needs no change keeps it. Any other gets a number, if it needs one,
    and is never made to look like an account.
    """
    bearers: dict[str, str] = {}  # by the appearance of the name
    for player, name in given.items():
        if name == spell(name):
            bearers.setdefault(appearance(name), player)
    names = {player: given[player] for player in bearers.values()}
    for player, name in given.items():
        if player not in names:
            spellings = (f"{spell(name)}{number if number > 1 else ''}" for number in count(1))
            names[player] = next(s for s in spellings if appearance(s) not in bearers and not is_taken(s))
            bearers[appearance(names[player])] = player
    return {player: names[player] for player in given}
